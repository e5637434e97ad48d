package leaderboard

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

const (
	// Shown is how many rows a board gives.
	Shown = 100
	// MaxScore bounds a total either way. Beyond it Redis and JavaScript would round.
	MaxScore = 1 << 53
	// inMemory is how many accounts a Memory keeps. The lowest go first.
	inMemory = 100_000
)

// A Row is an account's score: in one session, or in all.
type Row struct {
	Account string `json:"account"`
	// Name is what a guest typed.
	Name  string `json:"name,omitempty"`
	Score int64  `json:"score"`
}

// A Board is safe for concurrent use.
type Board interface {
	// Add counts one session's scores, and does not wait for a network.
	Add([]Row)
	// Top returns the best rows in order, which the caller must not change.
	Top() ([]Row, error)
}

// Clamp keeps a score within MaxScore.
func Clamp(score int64) int64 { return min(max(score, -MaxScore), MaxScore) }

// Memory is a board that ends with the process. The zero value is empty.
type Memory struct {
	mu     sync.Mutex
	totals map[string]Row
	// top is nil when it is out of date.
	top []Row
}

// Add counts one session's scores.
func (m *Memory) Add(rows []Row) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.top = nil; m.totals == nil {
		m.totals = map[string]Row{}
	}
	for _, row := range rows {
		before := m.totals[row.Account]
		m.totals[row.Account] = Row{row.Account, cmp.Or(row.Name, before.Name), Clamp(before.Score + Clamp(row.Score))}
	}
	if len(m.totals) > inMemory {
		// A tenth goes at once, or else every later session would pay for a sort.
		for _, row := range m.sorted()[inMemory*9/10:] {
			delete(m.totals, row.Account)
		}
	}
}

// Top returns the best rows in order.
func (m *Memory) Top() ([]Row, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.top == nil {
		all := m.sorted()
		m.top = append([]Row{}, all[:min(len(all), Shown)]...)
	}
	return m.top, nil
}

// sorted breaks ties as Redis does.
func (m *Memory) sorted() []Row {
	return slices.SortedFunc(maps.Values(m.totals), func(a, b Row) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Account, a.Account))
	})
}
