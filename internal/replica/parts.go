package replica

import (
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/store"
)

// parts are what a client has in every mode. Its core fills them in each frame, and the program reads the frame from them.
type parts struct {
	conn *connection
	core core
	// game is nil before the server's welcome. Its world is the picture.
	game         *game.Game
	predictor    *predictor
	interpolator interpolator
	links        links
	cues         cues
	changes      changes
}

// assemble makes the parts that simulate in a game and draw in a picture.
func (p *parts) assemble(g *game.Game, picture *mirror) {
	welcome, decoder, switches := &p.conn.welcome, p.conn.updates.decoder, p.conn.Switches()
	p.cues, picture.blobs = cues{rate: welcome.Rate}, p.conn.updates.blobs
	p.predictor = newPredictor(g, decoder, picture, &p.cues, switches)
	p.interpolator = newInterpolator(picture, decoder, &p.cues, switches, p.predictor.spawns.handOver)
	// A spectator has nothing to gain from a shorter delay.
	p.interpolator.clock.low = g.Rules().LowLatency && !welcome.Spectator
	p.links = links{interpolator: &p.interpolator, picture: picture}
}

func (p *parts) linkTiming(now time.Duration) linkTiming {
	conn, render := p.conn, &p.interpolator.clock
	return linkTiming{
		down: conn.closed || conn.redialing || render.exhausted, measured: conn.measured(now), repeats: conn.repeats(),
		rtt: conn.rtt.mean, arrival: render.offset(), jitter: render.arrival.spread(),
	}
}

// Game is the client's world and declarations. It is nil before the server's welcome.
func (p *parts) Game() *game.Game { return p.game }

// Confirmed is the last tick that no rollback can change.
func (p *parts) Confirmed() history.Tick { return p.core.confirmed() }

// RenderTime says at what time, and from which snapshots, the present frame was drawn.
func (p *parts) RenderTime() history.RenderTime { return p.interpolator.clock.RenderTime }

// PredictedTime is when the present frame shows the predicted entities. Without shared prediction it is a guess.
func (p *parts) PredictedTime() history.Instant {
	return p.core.predictedTime()
}

// ViewTime is the render time on the session's clock.
func (p *parts) ViewTime() time.Duration { return p.conn.welcome.Rate.Duration(p.RenderTime().At) }

// Appeared lists the entities that this frame added to the world.
func (p *parts) Appeared() []ecs.Entity { return p.changes.appeared }

// Vanished lists the entities that this frame took out of the world.
func (p *parts) Vanished() []ecs.Entity { return p.changes.vanished }

// Replaced lists the predicted spawns that gave way to the server's entities in this frame.
func (p *parts) Replaced() []Replacement { return p.changes.replaced }

// Fired lists the shots that this frame predicted.
func (p *parts) Fired() []game.Fired { return p.predictor.stepper.Predicted.Shots }

// Prediction says what the predictor did in this frame.
func (p *parts) Prediction() *PredictionReport { return &p.predictor.report }

// Predicted reports whether an entity is drawn ahead of the server, by prediction.
func (p *parts) Predicted(e ecs.Entity) bool {
	return p.core.predictsEntity(e) || p.isPredictedSpawn(e)
}

// Cues lists the cues that this frame plays, and those that it takes back. Each is a game.Cue.
func (p *parts) Cues() (played, cancelled []Event) { return p.cues.due, p.cues.cancelled }

// Events lists this frame's events in order.
func (p *parts) Events() []Event { return p.interpolator.events.waiting[:p.interpolator.events.due] }

// Owner is the player who owns an entity, or zero.
func (p *parts) Owner(e ecs.Entity) wire.PlayerID {
	if p.isPredictedSpawn(e) {
		return p.conn.Player()
	}
	return p.interpolator.mirror.find(e).owner
}

// TeamOf is an entity's team, as drawn.
func (p *parts) TeamOf(e ecs.Entity) game.Team {
	if p.isPredictedSpawn(e) {
		return p.conn.Team()
	}
	return p.interpolator.mirror.find(e).team
}

func (p *parts) isPredictedSpawn(e ecs.Entity) bool {
	return p.game != nil && e.Index() < game.LocalIndexes && p.game.State().World.Alive(store.Entity(e))
}

// Extrapolated reports whether an entity is drawn past its last known state.
func (p *parts) Extrapolated(e ecs.Entity) bool {
	return p.interpolator.mirror.find(e).flags.has(isWaiting|isAwake) || extrapolates(p.RenderTime())
}

// Stale reports whether an entity's last known state is too old to be carried further.
func (p *parts) Stale(e ecs.Entity) bool {
	return p.interpolator.clock.exhausted || p.interpolator.mirror.find(e).flags.has(isStale)
}

// Ray finds the first thing in this frame on a path, other than the player's entity.
func (p *parts) Ray(from, move geom.Vec3) (rewind.Hit, bool) {
	return p.game.Space().CastLive(rewind.Path{From: from, Move: move}, p.conn.Controlled())
}

// AppendEntities appends every entity of the world.
func (p *parts) AppendEntities(list []ecs.Entity) []ecs.Entity {
	for _, table := range p.game.State().World.Tables() {
		for _, e := range table.Entities() {
			list = append(list, ecs.Entity(e))
		}
	}
	return list
}

// AppendAwake appends the entities that the next frame may change, for a program that keeps a copy of
// the world and cannot afford to look at the idle ones. Call it after the last Receive before that frame.
func (p *parts) AppendAwake(list []ecs.Entity) []ecs.Entity {
	if p.game == nil {
		return list
	}
	return p.predictor.spawns.appendEntities(p.interpolator.mirror.appendAwake(list))
}

// LevelName is that of the level being shown, or empty.
func (p *parts) LevelName() string {
	if p.game == nil {
		return ""
	}
	return p.game.LevelName()
}

// NextLevel is the name of the level that is announced, or empty.
func (p *parts) NextLevel() string {
	if p.game == nil {
		return ""
	}
	return p.game.Rules().Levels.Name(p.game.State().Level.Next - 1)
}
