package game

import (
	"slices"
	"time"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/store"
)

// A Turn is everything that enters the simulation in one tick.
type Turn struct {
	Changes []Change
	// Moves holds each player's inputs in order.
	Moves []Move
	// Commands holds each player's in order, and Messages what was posted from outside.
	Commands, Messages []Message
}

// Set makes the turn a copy of another, with all its words appended to room, which it returns.
func (t *Turn) Set(other *Turn, room []int32) []int32 {
	t.Changes, t.Moves = append(t.Changes[:0], other.Changes...), append(t.Moves[:0], other.Moves...)
	for i := range t.Moves {
		start := len(room)
		room = append(room, t.Moves[i].Input...)
		t.Moves[i].Input = room[start:]
	}
	t.Commands, room = copyMessages(t.Commands, other.Commands, room)
	t.Messages, room = copyMessages(t.Messages, other.Messages, room)
	return room
}

// A Move is one input to apply.
type Move struct {
	Player wire.PlayerID
	Number int64
	Input  []int32
	// MadeUp marks a move for an input that did not come.
	MadeUp bool
	// Unforeseen marks a move that the client cannot have predicted from its last: it is made up or
	// was refused, or inputs before it were lost.
	Unforeseen bool
	Aim        Aim
}

// An Aim is the moment and the place that an input was aimed from.
type Aim struct {
	// View is what the server lets the input use, and Requested what the client asked for.
	View      history.View
	Requested history.Instant
	Clamp     rewind.Clamp
	// Origin is where the client drew its entity, if Placed. Only an input with a trigger down says.
	Origin geom.Vec3
	Placed bool

	// These go into shot records, and do not affect the simulation.
	Arrival, RTT time.Duration
	Loss         float32
}

// The engine's own systems, as they are named in timings.
const (
	InputLap     = "input"
	movementLap  = "movement"
	relevanceLap = "relevance"
	historyLap   = "history record"
	SerializeLap = "delta serialize"
)

// Advance simulates and records one tick. The caller has gathered the inputs, and serializes afterwards.
func (g *Game) Advance(turn *Turn, watch *Stopwatch) {
	g.begin()
	g.turn = *turn
	g.run(hooksPart, turn)
	watch.Lap(InputLap)
	g.run(stepsPart, turn)
	watch.Lap(movementLap)
	for i := range g.systems {
		g.run(firstSystemPart+i, turn)
		watch.Lap(g.systems[i].name)
	}
	g.judgeRemainingShots()
	g.updateRelevance()
	g.settleWitnesses()
	watch.Lap(relevanceLap)
	g.record()
	g.sent, g.turn = true, Turn{}
	watch.Lap(historyLap)
}

func (g *Game) begin() {
	g.tick++
	g.records = g.records[:0]
	g.clearSentEvents()
}

// The parts of a tick in which a game's own code runs.
const (
	hooksPart = iota
	stepsPart
	firstSystemPart
)

func (g *Game) run(part int, turn *Turn) {
	if g.audit != nil {
		g.runAudited(part, turn)
	} else {
		g.runPart(part, turn)
	}
}

// runPart gives each part a random source of its own. The engine so keeps no random state, and one system's
// draws never shift another's.
func (g *Game) runPart(part int, turn *Turn) {
	g.rand = geom.NewRand(g.config.Secret, uint64(g.tick), uint64(part))
	g.level.current = false
	switch part {
	case hooksPart:
		g.runHooks(turn)
	case stepsPart:
		g.move(turn)
	default:
		if !g.over() {
			g.systems[part-firstSystemPart].run()
		}
	}
}

func (g *Game) runHooks(turn *Turn) {
	if !g.started {
		g.started = true
		for _, hook := range g.onStart {
			hook()
		}
	}
	for i := range turn.Changes {
		g.change(&turn.Changes[i])
	}
}

// move runs the predicted steps. The world is locked, so what they spawn moves no row under them.
func (g *Game) move(turn *Turn) {
	g.BeginSteps()
	g.world.Lock()
	g.movers = g.movers[:0]
	for i := range turn.Moves {
		g.movers = append(g.movers, g.byID[turn.Moves[i].Player])
	}
	for i, p := range prefetch.Ahead(g.movers, (*Player).prefetchExact) {
		move := &turn.Moves[i]
		if p == nil || !g.world.Alive(store.Entity(p.controlled)) {
			continue
		}
		if p.tick != g.tick {
			p.noticeOutsideChanges()
		}
		if g.apply(p, move, p.controlled, false) || move.Unforeseen {
			p.disturbed = true
		}
		p.noteStep(move)
	}
	g.world.Unlock()
	clear(g.movers)
}

// Rand is the random source of the running system or hook.
func (g *Game) Rand() *geom.Rand { return &g.rand }

// A Stopwatch times the parts of a tick. With no Clock it does nothing.
type Stopwatch struct {
	Clock func() time.Duration
	Laps  []Lap
	last  time.Duration
}

// A Lap is the time that one system took.
type Lap struct {
	Name  string
	Spent time.Duration
}

// Start begins a tick.
func (s *Stopwatch) Start() {
	if s.Clock != nil {
		s.Laps, s.last = slices.Delete(s.Laps, 0, len(s.Laps)), s.Clock()
	}
}

// Lap ends a system.
func (s *Stopwatch) Lap(name string) {
	if s.Clock != nil {
		now := s.Clock()
		s.Laps, s.last = append(s.Laps, Lap{name, now - s.last}), now
	}
}
