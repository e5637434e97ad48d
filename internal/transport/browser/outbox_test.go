package browser

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestStaleDatagramsGoButTheNewestStays(t *testing.T) {
	box, start := newOutbox(&atomic.Uint64{}), time.Now()
	for i := range 100 {
		box.put(start, []byte{byte(i)})
	}
	var datagram []byte
	assert.True(t, box.take(start, &datagram))
	assert.Equal(t, []byte{100 - outboxSize}, datagram)
	assert.True(t, box.take(start.Add(time.Minute), &datagram))
	assert.Equal(t, []byte{99}, datagram)
	assert.False(t, box.take(start.Add(time.Minute), &datagram))
	assert.Equal(t, uint64(98), box.dropped.Load())
}
