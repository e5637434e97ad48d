package replica

import (
	"fmt"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica/timeline"
	"github.com/retick/retick/internal/state/history"
)

// A lockstepCore is the core of a client in the input-only modes. It decides how far the timeline is to run in each frame, and has
// that drawn. It takes the place of the interpolator and of the predictor's simulation, and drives their clocks, inputs, events
// and cues, so that all which reads those works in every mode.
type lockstepCore struct {
	*parts
	simulated *game.Game
	rate      history.Rate
	timeline  *timeline.Timeline
	presenter presenter
	render    *renderClock

	// at is the time that is drawn.
	at history.Instant
	// lag is this client's clock minus the time that it would draw without an input clock.
	lag time.Duration
	// skipped is the last tick that the server ran before the client had made an input for it.
	skipped history.Tick
	// told is the last tick whose events have been queued.
	told history.Tick
	// asked is set while the server waits to hear what the last repair found.
	asked bool
	// streamed is when a datagram of the stream last came.
	streamed time.Duration
	// playing is set once the picture has caught up.
	playing bool

	now                time.Duration
	stalls, lateInputs uint64
	words              []int32 // room for a cue
}

func newLockstepCore(p *parts) *lockstepCore {
	l := &lockstepCore{parts: p}
	l.begin()
	l.timeline = timeline.New(l.simulated, l)
	return l
}

func (l *lockstepCore) restart(*predictor) {
	*l = lockstepCore{parts: l.parts, timeline: l.timeline, stalls: l.stalls, lateInputs: l.lateInputs}
	l.begin()
	l.timeline.Restart()
}

// begin takes over newly assembled parts.
func (l *lockstepCore) begin() {
	g := l.predictor.game
	l.simulated, l.rate, l.render = g, g.Terms().Rate, &l.interpolator.clock
	l.presenter = presenter{game: g, picture: l.interpolator.mirror, report: &l.predictor.report}
	l.conn.preface, l.predictor.clock.lockstep = nil, true
	g.SimulateAll()
	g.OnCue(nil) // they are events here, as on the server
}

func (l *lockstepCore) receive(u *update) {
	if u.streamed {
		r := bitio.NewReader(u.turns)
		r.Skip(1)
		if err := l.timeline.ReceiveStream(&r); err != nil {
			l.conn.fail(fmt.Errorf("reading the server's stream: %w", err))
		}
		l.streamed = u.arrival
	}
	if u.outcome == refused {
		return
	}
	if err := l.timeline.Receive(u.turns, u.head.Tick); err != nil {
		l.conn.fail(err)
	}
	if !u.repeated {
		l.render.timeArrival(u)
	}
	if u.outcome != accepted {
		return
	}
	p := l.predictor
	// The server has stalled, or is waiting for a player. Stretching would leave this client ahead of it for seconds.
	if paused := u.head.Skew - l.render.skew; paused > 0 {
		l.render.skew, l.lag = u.head.Skew, l.lag+paused
		p.clock.postpone(u.arrival, paused)
	}
	if p.clock.hear(u.arrival, u.head.Echo); p.inputs.confirm(&u.head) {
		l.skipped = u.head.Tick
	}
	l.asked, l.timeline.Self = u.asked, l.conn.updates.player
}

func (l *lockstepCore) draw(f frame) bool {
	l.advance(f, l.linkTiming(f.now))
	l.predictor.aim(l.render.RenderTime, 0)
	l.interpolator.arrival.done = l.playing
	return l.playing
}

// deliver has nothing to hold back, since an event is queued only once its tick is drawn.
func (l *lockstepCore) deliver() { l.interpolator.events.deliver(0, true) }

func (l *lockstepCore) confirmed() history.Tick        { return l.timeline.Confirmed() }
func (l *lockstepCore) predictedTime() history.Instant { return l.at }

func (l *lockstepCore) advance(f frame, link linkTiming) {
	p := l.predictor
	p.report.reset()
	p.stepper.Predicted.Shots, l.now = p.stepper.Predicted.Shots[:0], f.now
	// A turn must have come when the picture sets out toward its tick, as a snapshot must.
	delay := l.render.wantedDelay(l.conn.loss.Share())
	if wanted := l.render.offset() + delay; l.playing && (wanted-l.lag).Abs() < renderJump {
		l.lag += stretch(wanted-l.lag, f.dt)
	} else {
		l.lag = wanted
	}
	silent := l.rate.Instants(f.now-l.conn.heard) > l.rate.Reckoning()
	if link.down, link.buffer = l.conn.closed || l.conn.redialing || silent, delay-l.rate.Period(); !l.conn.welcome.Spectator {
		p.makeInputs(f, link)
	}
	err := l.timeline.Load()
	if err == nil && l.timeline.Begun() {
		err = l.simulate(f, link.down)
	}
	if err != nil {
		l.conn.fail(err)
	}
	l.writeReport(f.now)
}

// receiptTime is how long a receipt is repeated. If all those are lost, the server sends the same again.
const receiptTime = 500 * time.Millisecond

// writeReport leaves out what the server has no more use for.
func (l *lockstepCore) writeReport(now time.Duration) {
	report := l.timeline.Report()
	if !l.asked && report.Diverged == 0 {
		report.Finding = ""
	}
	if now-l.streamed > max(receiptTime, 3*l.rate.Period()) {
		report.Receipt = 0
	}
	l.conn.preface = report.Append(l.conn.preface[:0])
}

// target is the time that the frame should draw.
func (l *lockstepCore) target(now time.Duration) history.Instant {
	switch clock := &l.predictor.clock; {
	case l.conn.closed:
		return max(l.at, l.timeline.Held().Instant()) // this may be the program's last frame
	case clock.started:
		return l.rate.Instants(clock.elapsed(now, 1))
	}
	return l.rate.Instants(now - l.lag)
}

const (
	// A frame runs at most spareTicks more than those of its own time and a quarter, which is how a client catches up.
	spareTicks = 3
	// longestFrame is that of a hidden tab.
	longestFrame = time.Second
)

func (l *lockstepCore) simulate(f frame, down bool) error {
	target, limit := l.target(f.now), l.timeline.Limit().Instant()
	at := min(target, limit, (l.simulated.Now() + spareTicks + l.rate.Ticks(min(f.dt, longestFrame)*5/4)).Instant())
	if l.playing && !l.conn.closed && target-l.at <= l.rate.Reckoning() {
		// A short wait is made up for at twice the speed, and not in one jump.
		at = min(at, l.at+2*l.rate.Instants(f.dt)+1)
	}
	report := &l.predictor.report
	if report.Stalled = l.playing && !l.conn.closed && (target > limit || target < l.at); report.Stalled {
		l.stalls++
	}
	l.presenter.pass(f.dt)
	if err := l.timeline.Advance(max((at + history.PerTick - 1).Tick(), l.simulated.Now())); err != nil {
		return err
	}
	l.cues.settle(int64(l.timeline.Confirmed()))
	shown := l.presenter.tick
	l.at = min(max(at, l.at, (shown-1).Instant()), shown.Instant())
	l.presenter.draw(float32(l.at-(shown-1).Instant())/float32(history.PerTick), l.predicts())

	behind := target-l.at > l.rate.Reckoning()
	l.render.RenderTime, l.render.time, l.render.exhausted = history.RenderTimeAt(l.at, shown), l.rate.Duration(l.at), down || behind
	l.predictor.inputs.present = int64(shown)
	l.predictor.corrections += uint64(len(report.Corrections))
	joined := l.describePlayer() && l.predictor.clock.started || l.conn.welcome.Spectator
	l.playing = l.playing || joined && !down && target-l.at <= history.PerTick
	return nil
}

// describePlayer fills in what an update's exact state says in the other modes, and reports whether there is such a player.
func (l *lockstepCore) describePlayer() bool {
	header, state := l.conn.updates.header[:], l.simulated.State()
	if state.Tick != l.presenter.tick {
		return false // a repair has yet to catch up with the picture
	}
	clear(header)
	if followed := state.Player(l.conn.packets.follows); l.conn.welcome.Spectator && followed != nil {
		game.SetExactEntity(header, followed.Viewpoint())
	}
	own := state.Player(l.timeline.Self)
	if own != nil {
		game.SetExactEntity(header, own.Controlled())
		game.SetExactPlayer(header, own.Team(), own.Viewpoint())
	}
	return own != nil
}

// predicts reports whether the picture can be ahead of the server's turns.
func (l *lockstepCore) predicts() bool { return l.timeline.Limit() > l.timeline.Held() }

func (l *lockstepCore) predictsEntity(e ecs.Entity) bool {
	return l.predicts() && l.presenter.picture.find(e).generation != 0
}

// dueInputs leaves out the newest after a wait, when the clock has been set back and the server would refuse them.
func (l *lockstepCore) dueInputs() inputHistory {
	inputs, clock := l.predictor.inputs, &l.predictor.clock
	inputs.newest = min(inputs.newest, max(inputs.applied, int64(l.rate.Instants(l.now-clock.origin).Tick())))
	return inputs
}

func (l *lockstepCore) complete(s Stats) Stats {
	s.ChecksumMismatches, s.StalledFrames, s.LateInputs = l.timeline.Desyncs, l.stalls, l.lateInputs
	s.ViewDelay = max(l.render.arriving(l.now)-l.render.time, 0)
	s.BufferDepth, s.BufferSpan = int(max(l.timeline.Held()-l.at.Tick(), 0)), max(l.rate.Time(l.timeline.Held())-l.render.time, 0)
	if l.predicts() {
		s.PredictedEntities = len(l.presenter.picture.awake)
	}
	return s
}

// Input implements timeline.Player, as do the methods below.
func (l *lockstepCore) Input(tick history.Tick) []int32 {
	if inputs := &l.predictor.inputs; tick > l.skipped && int64(tick) <= inputs.newest && inputs.newest-int64(tick) < int64(len(inputs.ring)) {
		return inputs.at(int64(tick)).input.Words
	}
	return nil
}

func (l *lockstepCore) Rewinding() {
	if l.cues.settle(int64(l.timeline.Confirmed())); l.playing {
		l.predictor.rollbacks++
		l.predictor.report.RolledBack, l.predictor.report.Mispredicted = true, true
	}
	l.cues.rollBack()
}

func (l *lockstepCore) Loaded() {
	l.conn.stats.FullSnapshots += min(uint64(l.timeline.Report().Loads-1), 1)
	l.presenter.capture()
}

func (l *lockstepCore) Simulated() {
	state, report := l.simulated.State(), &l.predictor.report
	if state.Tick <= l.presenter.tick {
		report.Replayed++
	} else if l.playing {
		l.noteFirstRun()
	}
	if l.presenter.capture(); !l.playing || state.Tick <= l.told {
		return
	}
	for _, event := range state.Events.All {
		kind, _, words, _ := game.ReadEvent(l.simulated.Schema(), state.Events.Message(event), state.Tick, l.words[:0])
		if l.words = words; l.simulated.Schema().Events[kind].Predicted {
			l.cues.predict(kind, words, int64(state.Tick))
		}
	}
}

// noteFirstRun reports the player's input and its shots.
func (l *lockstepCore) noteFirstRun() {
	state, p := l.simulated.State(), l.predictor
	if l.Input(state.Tick) != nil {
		p.report.InputDelays = append(p.report.InputDelays, l.now-p.inputs.at(int64(state.Tick)).made)
	}
	for weapon, shots := range state.Shots.Pending {
		for i := range shots {
			if shot := &shots[i]; shot.Shooter.ID() == l.timeline.Self && shot.Record.Refusal == "" {
				fired := game.Fired{Weapon: &l.simulated.Rules().Weapons[weapon], Input: int64(state.Tick), Path: shot.Record.Path, RenderTime: l.render.RenderTime}
				p.stepper.Predicted.Shots = append(p.stepper.Predicted.Shots, fired)
			}
		}
	}
}

func (l *lockstepCore) Confirmed(tick history.Tick, turn *game.Turn, events *game.Events) {
	if tick <= l.told {
		return
	}
	l.told, l.predictor.report.Compared = tick, l.predicts()
	// A player hears nothing from before it came, and has a move in every tick that it is there for.
	present := l.playing || l.conn.welcome.Spectator
	for i := range turn.Moves {
		if move := &turn.Moves[i]; move.Player == l.timeline.Self {
			if present = true; move.MadeUp && l.playing {
				l.lateInputs++
			}
		}
	}
	for _, event := range events.All {
		if present && events.Reaches(event, l.timeline.Self) {
			l.interpolator.events.add(events.Message(event), tick)
		}
	}
}
