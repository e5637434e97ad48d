package fleet

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"time"

	"github.com/retick/retick/internal/cluster/leaderboard"
)

const (
	// maxResults is how many wait for Redis. One beyond that goes to the log.
	maxResults = 1024
	// maxAccounts is how many the board keeps. The lowest go first.
	maxAccounts = 1_000_000
	// receiptLife is how long Redis knows a result again. None is tried for more than half of that.
	receiptLife = 24 * time.Hour
)

type board struct {
	// key leaves out the game's version, so that scores outlast a release.
	key     string
	results chan result
	top     cached[[]leaderboard.Row]
}

// A result keeps its id through every try. A try whose answer was lost may have counted.
type result struct {
	id   string
	at   time.Time
	rows []leaderboard.Row
}

func (b *board) init(config Config) {
	b.key, b.results = "retick:"+config.Game+":leaderboard", make(chan result, maxResults)
	if config.Guests {
		b.key += ":guests"
	}
}

// Add queues one session's scores.
func (f *Fleet) Add(rows []leaderboard.Row) {
	select {
	case f.board.results <- result{rand.Text(), time.Now(), rows}:
	default:
		f.loseResult(rows)
	}
}

func (f *Fleet) loseResult(rows []leaderboard.Row) {
	f.metrics.resultsLost.Inc()
	f.log.Error("a result may not have reached the leaderboard", "scores", rows)
}

// sendResults goes on until none waits. Once the fleet is closing, the first failure gives up on the rest.
func (f *Fleet) sendResults() {
	givenUp := false
	for f.running.Err() == nil || len(f.board.results) > 0 {
		select {
		case r := <-f.board.results:
			if givenUp || !f.insist(r) {
				givenUp = f.running.Err() != nil
				f.loseResult(r.rows)
			}
		case <-f.running.Done():
		}
	}
}

func (f *Fleet) insist(r result) bool {
	for tries := 0; time.Since(r.at) < receiptLife/2; tries++ {
		last := f.running.Err() != nil
		err := f.sendResult(r)
		if err == nil || last {
			return err == nil
		}
		if f.failed(err); tries == 0 {
			f.log.Warn("a result waits for the leaderboard", "error", f.redis.describe(err))
		}
		pause(f.running, f.config.lease/5)
	}
	return false
}

func (f *Fleet) sendResult(r result) error {
	key := f.board.key
	args := []any{receiptLife.Milliseconds(), maxAccounts, int64(leaderboard.MaxScore)}
	for _, row := range r.rows {
		args = append(args, row.Account, row.Name, leaderboard.Clamp(row.Score))
	}
	return addScript.Run(context.Background(), f.redis, []string{key, key + ":names", key + ":receipt:" + r.id}, args...).Err()
}

// Top gives the rows that it last read while Redis is away, and fails only if it has none.
func (f *Fleet) Top() ([]leaderboard.Row, error) {
	rows, err := f.board.top.get(f.readTop)
	if rows != nil {
		return rows, nil
	}
	return nil, err
}

func (f *Fleet) readTop() ([]leaderboard.Row, error) {
	if !f.up.Load() {
		return nil, errOutage
	}
	key := f.board.key
	fields, err := topScript.Run(context.Background(), f.redis, []string{key, key + ":names"}, leaderboard.Shown).StringSlice()
	if err != nil {
		f.failed(err)
		return nil, err
	}
	rows := []leaderboard.Row{}
	for row := range slices.Chunk(fields[:len(fields)/3*3], 3) {
		score, _ := strconv.ParseFloat(row[2], 64) // a sorted set holds nothing else
		rows = append(rows, leaderboard.Row{Account: row[0], Name: row[1], Score: int64(min(max(score, -leaderboard.MaxScore), leaderboard.MaxScore))})
	}
	return rows, nil
}
