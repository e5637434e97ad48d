package benchmark

import (
	"cmp"
	"fmt"
	"time"

	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/netsim"
)

const (
	// tickWarmUp lets the bots spread out and the buffers reach their sizes.
	tickWarmUp = 10 * time.Second
	oldestAck  = 5
)

// A Timer runs during the server's part of each measured tick, and never during the bots'. A *testing.B is one.
type Timer interface {
	StartTimer()
	StopTimer()
}

// A TickMeter plays a match and times the session's ticks. The bots are full clients, which decode and draw every
// update between two timed ticks, and so also leave the processor's caches cold.
type TickMeter struct {
	sim                          *sim.Sim
	timer                        Timer
	before                       session.Stats
	tick, bytes, relevance, ages measure.Series
	systems                      []measure.Series
}

// NewTickMeter starts a session for the workload, on top of the caller's settings, and has the bots join it.
func NewTickMeter(w Workload, config session.Config, timer Timer) (*TickMeter, error) {
	began := time.Now()
	config.Clock = func() time.Duration { return time.Since(began) }
	s, err := w.start(config)
	if err != nil {
		return nil, err
	}
	rate := s.Session.Game().Terms().Rate
	// At the slowest rates, a round trip of so many ticks would be too long to connect over.
	ages := min(oldestAck, rate.Hz)
	for i := range w.Players + w.Spectators {
		// One frame a tick, just after the update has come, makes the acknowledgement 1 to 5 ticks old.
		rtt := rate.Period()/5 + time.Duration(i%ages)*rate.Period()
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
	return &TickMeter{sim: s, timer: timer}, nil
}

func (m *TickMeter) warmUpTicks() int {
	return int(m.sim.Session.Game().Terms().Rate.Ticks(tickWarmUp))
}

// WarmUp plays the ticks that are not measured, and stops early at an error from afterTick. It fails unless
// every bot has joined by the end.
func (m *TickMeter) WarmUp(afterTick func() error) error {
	s := m.sim
	for range m.warmUpTicks() {
		m.Play()
		if err := afterTick(); err != nil {
			return err
		}
	}
	if n := playing(s); n < len(s.Clients) {
		return cmp.Or(firstFailure(s), fmt.Errorf("only %d of %d bots joined", n, len(s.Clients)))
	}
	m.before, m.systems = s.Session.Status().Stats, make([]measure.Series, len(s.Session.Laps()))
	s.AroundTick = m.measure
	s.OnSend = func(c *sim.Client, datagram []byte) {
		m.bytes.Add(float64(len(datagram)))
		m.ages.Add(float64(c.BaselineAge()))
	}
	return nil
}

// Play runs the bots' frames and then one tick.
func (m *TickMeter) Play() { m.sim.RunTicks(1) }

// Ended reports whether the game has ended, after which its systems no longer run.
func (m *TickMeter) Ended() bool {
	_, _, ended := m.sim.Session.Game().Ended()
	return ended
}

func (m *TickMeter) measure(tick func()) {
	m.timer.StartTimer()
	start := time.Now()
	tick()
	spent := time.Since(start)
	m.timer.StopTimer()

	m.tick.Add(milliseconds(spent))
	m.relevance.Add(relevant(m.sim.Session))
	// Opening the packets comes before the session's own stopwatch starts, and belongs to the first system.
	laps := m.sim.Session.Laps()
	for i := len(laps) - 1; i > 0; i-- {
		m.systems[i].Add(milliseconds(laps[i].Spent))
		spent -= laps[i].Spent
	}
	m.systems[0].Add(milliseconds(spent))
}

// Report sums up the ticks since the warm-up, leaving out allocations and memory. The error is that of the first
// bot that has failed.
func (m *TickMeter) Report() (*TickReport, error) {
	s, ticks := m.sim.Session, m.tick.Count()
	after, g := s.Status().Stats, s.Game()
	r := &TickReport{
		Players: len(g.State().Players), Entities: g.World().Len(), Ticks: int(ticks),
		RelevantPerClient: m.relevance.Summary().Mean, TickMS: m.tick.Summary(),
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
	return r, firstFailure(m.sim)
}
