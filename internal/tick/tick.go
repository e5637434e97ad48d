package tick

import (
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/tick/changes"
	"github.com/retick/retick/internal/tick/clock"
	"github.com/retick/retick/internal/tick/input"
	"github.com/retick/retick/internal/tick/lagcomp"
	"github.com/retick/retick/internal/tick/lockstep"
	"github.com/retick/retick/internal/tick/movement"
	"github.com/retick/retick/internal/tick/record"
	"github.com/retick/retick/internal/tick/relevance"
	"github.com/retick/retick/internal/tick/rollback"
	"github.com/retick/retick/internal/tick/serialize"
	"github.com/retick/retick/internal/transport/link"
)

// A Pipeline is the systems of one game on a server.
type Pipeline struct {
	Input      *input.System
	Relevance  *relevance.System
	Serializer *serialize.System
	// Lockstep takes the serializer's place in the input-only mode, and is nil otherwise.
	Lockstep *lockstep.System
	// Watch times the systems, if it is given a clock.
	Watch Stopwatch

	game     *game.Game
	movement *movement.System
	lagcomp  *lagcomp.System
	changes  *changes.System
	record   *record.System
	stager   stager
	audit    *audit // nil outside tests

	gather, simulate, replicate phase
}

// schedule is the order of a tick, from top to bottom. A new system is a line here.
func (p *Pipeline) schedule() {
	// Make this tick's turn from what the clients sent.
	p.gather.add(game.InputSystem, p.Input.Gather)

	// Apply the turn to the State.
	p.scheduleSimulation()

	// Decide who gets what of the new State, remember it, and send it.
	p.replicate.add(game.RelevanceSystem, p.changes.Detect)
	p.replicate.add(game.RelevanceSystem, p.Relevance.Update)
	p.replicate.add(game.HistorySystem, p.record.Record)
	p.replicate.add(game.HistorySystem, p.lagcomp.IndexBodies)
	p.replicate.add(game.HistorySystem, p.movement.SaveExactStates)
	p.replicate.add(game.SerializeSystem, p.sender())
}

// scheduleSimulation is the part that knows nothing of clients. In the input-only mode they run it too.
func (p *Pipeline) scheduleSimulation() {
	p.simulate.addGameCode(game.InputSystem, p.game.RunHooks)
	p.simulate.addGameCode(game.MovementSystem, p.movement.Run)
	p.stager.addStages(&p.simulate)
	p.simulate.addIf(p.game.Rules().Rollback.Input != nil, p.round)
	p.simulate.addIf(p.game.Rules().Rollback.Input != nil, rollback.NewSharer(p.game).Share)
	p.simulate.add(game.RelevanceSystem, p.lagcomp.RegisterRemainingShots)
}

func (p *Pipeline) sender() func() {
	if p.Lockstep == nil {
		return p.Serializer.Send
	}
	return func() { p.Lockstep.Send(p.Input.Turn(), p.Serializer.Out) }
}

func (p *Pipeline) round() {
	p.audit.checkPrecision()
	rollback.Round(p.game)
}

// Config is what the systems need to serve clients. A pipeline that has none, as in a replay, can leave it zero.
type Config struct {
	Clock  *clock.Clock
	Gate   *link.Gate
	Rewind rewind.Limits
	// Lockstep is for a game in the input-only mode. Without it such a game's clients are sent snapshots.
	Lockstep *lockstep.Config
}

// New makes the systems of a game that has not yet run.
func New(g *game.Game, config Config) *Pipeline {
	p := &Pipeline{game: g, Input: input.New(g, config.Clock, config.Rewind), changes: changes.New(g), stager: stager{game: g}}
	p.Relevance = relevance.New(g, p.changes)
	p.record = record.New(g, p.changes, p.Relevance.Scene())
	p.lagcomp = lagcomp.New(g, p.Relevance.Scene())
	p.movement = movement.New(g, p.Relevance)
	p.Serializer = serialize.New(g, config.Clock, config.Gate, p.Relevance, p.record)
	if config.Lockstep != nil {
		p.Lockstep = lockstep.New(g, config.Clock, *config.Lockstep)
	}
	p.schedule()
	return p
}

// Run runs a whole tick for the clients, and adds their datagrams to out.
func (p *Pipeline) Run(out *link.Batch) {
	p.run(p.gather)
	p.Simulate(p.Input.Turn())
	p.Replicate(out)
}

// Simulate advances the State by one tick.
func (p *Pipeline) Simulate(turn *game.Turn) {
	p.audit.noteTick(turn)
	p.game.BeginTick(turn)
	p.run(p.simulate)
	p.audit.checkRollback(p.simulate)
}

// Replicate follows Simulate, and ends the tick. With a nil out it records the tick, but sends nothing.
func (p *Pipeline) Replicate(out *link.Batch) {
	p.Serializer.Out = out
	p.run(p.replicate)
	p.game.EndTick()
}

// Advance simulates and records one tick for no clients, as a replay does.
func (p *Pipeline) Advance(turn *game.Turn) {
	p.Simulate(turn)
	p.Replicate(nil)
}
