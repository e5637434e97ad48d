package shots_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/internal/state/shots"
)

func numbered(ids ...uint64) (records []shots.Record) {
	for _, id := range ids {
		records = append(records, shots.Record{ID: id})
	}
	return records
}

func TestLogKeepsTheLatestOldestFirst(t *testing.T) {
	log := shots.NewLog(3)
	assert.Empty(t, log.All())
	log.Add(numbered(1, 2))
	assert.Equal(t, numbered(1, 2), log.All())
	log.Add(numbered(3, 4))
	assert.Equal(t, numbered(2, 3, 4), log.All())
	log.Add(numbered(5, 6, 7, 8, 9))
	assert.Equal(t, numbered(7, 8, 9), log.All())
}

func TestLogHandsOutCopies(t *testing.T) {
	log := shots.NewLog(2)
	log.Add(numbered(1))
	log.All()[0].ID = 9
	assert.Equal(t, numbered(1), log.All())
}

func TestLogAddsWithoutAllocating(t *testing.T) {
	log, records := shots.NewLog(4), numbered(1, 2, 3)
	assert.Zero(t, testing.AllocsPerRun(10, func() { log.Add(records) }))
}

func TestLogIsInOrderWhileItIsWritten(t *testing.T) {
	log := shots.NewLog(8)
	var writer sync.WaitGroup
	writer.Go(func() {
		for id := range uint64(500) {
			log.Add(numbered(id))
		}
	})
	for range 500 {
		records := log.All()
		for i, r := range records {
			assert.Equal(t, records[0].ID+uint64(i), r.ID)
		}
	}
	writer.Wait()
}
