package leaderboard

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFullMemoryForgetsTheLowest(t *testing.T) {
	var m Memory
	rows := make([]Row, inMemory+1)
	for i := range rows {
		rows[i] = Row{Account: strconv.Itoa(i), Score: int64(i)}
	}
	m.Add(rows)
	top, _ := m.Top()
	assert.Len(t, top, Shown)
	assert.Equal(t, rows[inMemory], top[0])
	assert.LessOrEqual(t, len(m.totals), inMemory)
	assert.NotContains(t, m.totals, "0")
}
