package udp

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// trickle plays datagrams that come evenly to an event loop, on a virtual clock. It returns how many of them
// gnet read, how many were fetched, the pauses, and the longest that gnet was kept waiting.
func trickle(perSecond int, length time.Duration) (read, fetched, pauses int, longest time.Duration) {
	start, gap := time.Unix(1e9, 0), time.Second/time.Duration(perSecond)
	var now time.Duration
	r := coalescer{
		flood: 200,
		now:   func() time.Time { return start.Add(now) },
		sleep: func(d time.Duration) { now, pauses = now+d, pauses+1 },
		fetch: func() (int, bool) {
			n := min(int(min(now, length)/gap)-read-fetched, 64)
			now, fetched = now+time.Duration(n)*time.Microsecond, fetched+n
			return n, n == 64
		},
	}
	for now < length {
		read++
		now = max(now, time.Duration(read+fetched)*gap)
		before := now
		r.arrived()
		longest = max(longest, now-before)
	}
	return read, fetched, pauses, longest
}

func TestQuietSocketNeverPauses(t *testing.T) {
	_, fetched, pauses, _ := trickle(64*20, time.Second)
	assert.Zero(t, fetched+pauses)
}

func TestBusySocketIsReadInBatchesAndCanStillStop(t *testing.T) {
	read, fetched, pauses, longest := trickle(1024*20, time.Second)
	assert.Less(t, read, fetched/50)
	assert.Less(t, pauses, fetched/8)
	assert.Less(t, longest, coalesceLength+2*coalescePause)
}

func TestFloodIsNotLeftToFillTheBuffer(t *testing.T) {
	_, _, pauses, longest := trickle(2_000_000, floodTime/2)
	assert.Equal(t, 1, pauses)
	assert.Less(t, longest, coalesceLength+2*coalescePause)
}

func TestBurstArrivesInOrderPastAPanic(t *testing.T) {
	const burst = 10 * coalesceCount
	client := newClient(t, "127.0.0.1")
	socket, arrivals := listen(t, Config{})
	for i := range burst {
		if client.send(socket, strconv.Itoa(i)); i == burst/2 {
			client.send(socket, "panic")
		}
	}
	for i := range burst {
		require.Equal(t, arrival{client.addr.AddrPort, strconv.Itoa(i)}, await(t, arrivals))
	}
}
