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
	players                      int
	// At most one of these is set.
	saver    *captureWriter
	replayer *captureReader
}

// NewTickMeter starts a session for the workload, on top of the caller's settings, and has the bots join it.
func NewTickMeter(w Workload, config session.Config, timer Timer) (*TickMeter, error) {
	began := time.Now()
	config.Clock = func() time.Duration { return time.Since(began) }
	s, err := w.start(config)
	if err != nil {
		return nil, err
	}
	m, g := &TickMeter{sim: s, timer: timer, players: w.Players}, s.Session.Game()
	match := fmt.Sprintf("%d players, %d spectators, %d props, seed %d, %d ticks a second, a snapshot every %d, schema %x",
		w.Players, w.Spectators, w.Props, w.Seed, g.Terms().Rate.Hz, g.Terms().Rate.Every, g.Schema().Hash())
	if w.Capture.Replay != nil {
		m.replayer, err = newCaptureReader(w.Capture.Replay, s, match)
		return m, err
	}
	if w.Capture.Save != nil {
		if m.saver, err = newCaptureWriter(w.Capture.Save, s, match); err != nil {
			return nil, err
		}
	}
	return m, w.joinAll(s)
}

func (w *Workload) joinAll(s *sim.Sim) error {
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
			return err
		}
		if i >= w.Players && i%2 == 0 {
			c.Follow(wire.PlayerID(1 + i/2%w.Players))
		}
	}
	return nil
}

func (m *TickMeter) warmUpTicks() int {
	return int(m.sim.Session.Game().Terms().Rate.Ticks(tickWarmUp))
}

// WarmUp plays the ticks that are not measured, and stops early at an error from afterTick. It fails unless
// every bot has joined by the end.
func (m *TickMeter) WarmUp(afterTick func() error) error {
	s := m.sim
	for range m.warmUpTicks() {
		if err := cmp.Or(m.Play(), afterTick()); err != nil {
			return err
		}
	}
	if n := playing(s); n < len(s.Clients) {
		return cmp.Or(firstFailure(s), fmt.Errorf("only %d of %d bots joined", n, len(s.Clients)))
	}
	if n := len(s.Session.Game().State().Players); m.replayer != nil && n < m.players {
		return fmt.Errorf("only %d of the %d saved players joined; save the inputs again with this build", n, m.players)
	}
	m.before, m.systems = s.Session.Status().Stats, make([]measure.Series, len(s.Session.Laps()))
	s.AroundTick = m.measure
	s.OnSend = func(c *sim.Client, _ []byte) { m.ages.Add(float64(c.BaselineAge())) }
	return nil
}

// Play runs the bots' frames and then one tick. Only a capture can make it fail.
func (m *TickMeter) Play() error {
	if m.replayer != nil {
		if err := m.replayer.beginTick(); err != nil {
			return err
		}
	}
	if m.sim.RunTicks(1); m.saver != nil {
		return m.saver.endTick()
	}
	return nil
}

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
	for i := range m.sim.Sent().Len() {
		_, datagram := m.sim.Sent().At(i)
		m.bytes.Add(float64(len(datagram)))
	}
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
		BaselineAge: m.ages.Summary(), Replayed: m.replayer != nil,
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
