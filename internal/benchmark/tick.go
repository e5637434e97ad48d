package benchmark

import (
	"cmp"
	"context"
	"runtime"

	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/session"
)

// TickReport is the result of Tick.
type TickReport struct {
	Players           int             `json:"players"`
	Entities          int             `json:"entities"`
	Ticks             int             `json:"ticks"`
	RelevantPerClient float64         `json:"relevant_per_client"`
	TickMS            measure.Summary `json:"tick_ms"`
	Systems           []SystemTime    `json:"systems"`
	AllocsPerTick     float64         `json:"allocs_per_tick"`
	DatagramBytes     measure.Summary `json:"datagram_bytes"`
	DeferredShare     float64         `json:"deferred_share"`
	BaselineAge       measure.Summary `json:"baseline_age_ticks"`
	ShotsPerPlayer    float64         `json:"shots_per_player_s"`
	// PairNS is the mean tick over the number of (client, relevant entity) pairs.
	PairNS float64 `json:"pair_ns"`
	// BytesPerPlayer is all that the session keeps in memory, over its players.
	BytesPerPlayer float64 `json:"memory_bytes_per_player"`
	Mismatches     uint64  `json:"checksum_mismatches"`
	// Replayed is set for a run with no clients, which has no baseline ages and cannot find a mismatch.
	Replayed bool `json:"replayed"`
}

// SystemTime is the cost of one system.
type SystemTime struct {
	Name   string  `json:"name"`
	MeanMS float64 `json:"mean_ms"`
	P99MS  float64 `json:"p99_ms"`
}

// Tick times that many ticks of a session with the caller's settings, and measures its memory.
func Tick(ctx context.Context, w Workload, config session.Config, ticks int) (*TickReport, error) {
	heapBefore := liveHeap()
	var allocs allocCounter
	m, err := NewTickMeter(w, config, &allocs)
	if err != nil {
		return nil, err
	}
	played := 0
	advance := func() error {
		played++
		return w.advance(ctx, float64(played)/float64(m.warmUpTicks()+ticks))
	}
	if err := m.WarmUp(advance); err != nil {
		return nil, err
	}
	for range ticks {
		if err := cmp.Or(m.Play(), advance()); err != nil {
			return nil, err
		}
	}
	r, err := m.Report()
	r.AllocsPerTick = measure.Share(allocs.total, uint64(r.Ticks))

	// Once the meter and the bots are gone, the heap that is left is the session's.
	s := m.sim
	*m, s.AroundTick, s.OnArrive, s.OnSend = TickMeter{}, nil, nil, nil
	for len(s.Clients) > 0 {
		s.Remove(s.Clients[len(s.Clients)-1])
	}
	r.BytesPerPlayer = (liveHeap() - heapBefore) / float64(max(r.Players, 1))
	runtime.KeepAlive(s)
	return r, err
}

func liveHeap() float64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc)
}

// allocCounter is a Timer that counts allocations.
type allocCounter struct {
	before, after runtime.MemStats
	total         uint64
}

func (c *allocCounter) StartTimer() { runtime.ReadMemStats(&c.before) }

func (c *allocCounter) StopTimer() {
	runtime.ReadMemStats(&c.after)
	c.total += c.after.Mallocs - c.before.Mallocs
}
