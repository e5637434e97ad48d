package benchmark

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/netsim"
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
}

// SystemTime is the cost of one system.
type SystemTime struct {
	Name   string  `json:"name"`
	MeanMS float64 `json:"mean_ms"`
	P99MS  float64 `json:"p99_ms"`
}

const (
	// tickWarmUp lets the bots spread out and the buffers reach their sizes.
	tickWarmUp = 10 * time.Second
	oldestAck  = 5
)

// Tick times a session's ticks. The bots are full clients, which decode and draw every update between two
// timed ticks, and so also leave the processor's caches cold.
func Tick(ctx context.Context, w Workload, ticks int) (*TickReport, error) {
	began := time.Now()
	clock := func() time.Duration { return time.Since(began) }
	heapBefore := liveHeap()
	s, err := w.start(session.Config{Clock: clock})
	if err != nil {
		return nil, err
	}
	rate := s.Session.Game().Terms().Rate
	for i := range w.Players + w.Spectators {
		// One frame a tick, just after the update has come, makes the acknowledgement 1 to 5 ticks old.
		rtt := rate.Period()/5 + time.Duration(i%oldestAck)*rate.Period()
		config := sim.ClientConfig{Link: netsim.Config{RTT: rtt}, FPS: rate.Hz, Phase: rtt/2 + time.Millisecond}
		if i >= w.Players {
			config.Role = link.Spectator
		}
		c, err := w.join(s, config)
		if err != nil {
			return nil, err
		}
		if i >= w.Players && i%2 == 0 {
			c.Follow(wire.PlayerID(1 + i/2%w.Players))
		}
	}
	warmUp := int(rate.Ticks(tickWarmUp))
	var m tickMeter
	for tick := -warmUp; tick < ticks; tick++ {
		if tick == 0 {
			if n := playing(s); n < len(s.Clients) {
				return nil, cmp.Or(firstFailure(s), fmt.Errorf("only %d of %d bots joined", n, len(s.Clients)))
			}
			m.start(s, clock)
		}
		s.RunTicks(1)
		if err := w.advance(ctx, float64(tick+warmUp+1)/float64(warmUp+ticks)); err != nil {
			return nil, err
		}
	}
	r, err := m.report(), firstFailure(s)
	m, s.AroundTick, s.OnSend = tickMeter{}, nil, nil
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

type tickMeter struct {
	sim                           *sim.Sim
	clock                         func() time.Duration
	before                        session.Stats
	tick, bytes, relevance, ages  measure.Series
	systems                       []measure.Series
	allocs                        uint64
	memoryBefore, memoryAfterward runtime.MemStats
}

func (m *tickMeter) start(s *sim.Sim, clock func() time.Duration) {
	m.sim, m.clock, m.before = s, clock, s.Session.Status().Stats
	m.systems = make([]measure.Series, len(s.Session.Laps()))
	s.AroundTick = m.measure
	s.OnSend = func(c *sim.Client, datagram []byte) {
		m.bytes.Add(float64(len(datagram)))
		m.ages.Add(float64(c.BaselineAge()))
	}
}

func (m *tickMeter) measure(tick func()) {
	runtime.ReadMemStats(&m.memoryBefore)
	start := m.clock()
	tick()
	spent := m.clock() - start
	runtime.ReadMemStats(&m.memoryAfterward)

	m.allocs += m.memoryAfterward.Mallocs - m.memoryBefore.Mallocs
	m.tick.Add(milliseconds(spent))
	m.relevance.Add(relevant(m.sim.Session.Game()))
	// Opening the packets comes before the session's own stopwatch starts, and belongs to the first system.
	laps := m.sim.Session.Laps()
	for i := len(laps) - 1; i > 0; i-- {
		m.systems[i].Add(milliseconds(laps[i].Spent))
		spent -= laps[i].Spent
	}
	m.systems[0].Add(milliseconds(spent))
}

func (m *tickMeter) report() *TickReport {
	s, ticks := m.sim.Session, m.tick.Count()
	after, g := s.Status().Stats, s.Game()
	r := &TickReport{
		Players: len(g.Players()), Entities: g.World().Len(), Ticks: int(ticks),
		RelevantPerClient: m.relevance.Summary().Mean, TickMS: m.tick.Summary(), AllocsPerTick: measure.Share(m.allocs, ticks),
		DatagramBytes: m.bytes.Summary(), DeferredShare: measure.Share(after.Deferred-m.before.Deferred, after.Due-m.before.Due),
		BaselineAge: m.ages.Summary(),
	}
	if pairs := r.RelevantPerClient * float64(r.Players); pairs > 0 {
		r.PairNS = 1e6 * r.TickMS.Mean / pairs
	}
	r.ShotsPerPlayer = measure.Share(after.Shots-m.before.Shots, ticks*uint64(r.Players)) * float64(g.Terms().Rate.Hz)
	for i, lap := range s.Laps() {
		summary := m.systems[i].Summary()
		r.Systems = append(r.Systems, SystemTime{lap.Name, summary.Mean, summary.P99})
	}
	for _, c := range m.sim.Clients {
		r.Mismatches += c.Stats().ChecksumMismatches
	}
	return r
}
