package inspector

import (
	"cmp"
	"slices"
	"time"

	"github.com/retick/retick/internal/tick"
)

const (
	// tickBudget is the time that a whole tick should take at most.
	tickBudget = 8 * time.Millisecond
	keptTicks  = 100
)

// meters hold a session's latest timings, as a ring.
type meters struct {
	// systems names the laps, which are the same in every tick.
	systems []string
	spent   []time.Duration // for each tick, for each system
	ticks   int
}

func (m *meters) addLaps(laps []tick.Lap) {
	if len(laps) != len(m.systems) {
		m.systems, m.spent, m.ticks = make([]string, len(laps)), make([]time.Duration, keptTicks*len(laps)), 0
		for i, lap := range laps {
			m.systems[i] = lap.Name
		}
	}
	row := m.row(m.ticks)
	for i, lap := range laps {
		row[i] = lap.Spent
	}
	m.ticks++
}

func (m *meters) row(tick int) []time.Duration {
	return m.spent[tick%keptTicks*len(m.systems):][:len(m.systems)]
}

// set makes m a copy. The names are shared, since they are replaced and never changed.
func (m *meters) set(other *meters) {
	m.systems, m.spent, m.ticks = other.systems, append(m.spent[:0], other.spent...), other.ticks
}

type timing struct {
	BudgetMS float64 `json:"budget_ms"`
	// TicksMS is the whole of each recent tick, oldest first.
	TicksMS []float64 `json:"ticks_ms"`
	// Systems has the slowest first.
	Systems []systemTime `json:"systems"`
}

type systemTime struct {
	Name    string  `json:"name"`
	MeanMS  float64 `json:"mean_ms"`
	WorstMS float64 `json:"worst_ms"`
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// timing is nil for a session that has no clock.
func (m *meters) timing() *timing {
	if len(m.systems) == 0 {
		return nil
	}
	t, kept := &timing{BudgetMS: millis(tickBudget)}, min(m.ticks, keptTicks)
	for _, name := range m.systems {
		t.Systems = append(t.Systems, systemTime{Name: name})
	}
	for tick := m.ticks - kept; tick < m.ticks; tick++ {
		var total time.Duration
		for i, spent := range m.row(tick) {
			s := &t.Systems[i]
			s.MeanMS, s.WorstMS = s.MeanMS+millis(spent)/float64(kept), max(s.WorstMS, millis(spent))
			total += spent
		}
		t.TicksMS = append(t.TicksMS, millis(total))
	}
	slices.SortStableFunc(t.Systems, func(a, b systemTime) int { return cmp.Compare(b.MeanMS, a.MeanMS) })
	return t
}
