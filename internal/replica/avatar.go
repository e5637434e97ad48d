package replica

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/tick/movement"
)

// An avatar is the controlled entity in the client's world. The predictor runs the game's steps, and saves and
// restores their state, through this type alone.
type avatar struct {
	game    *game.Game
	stepper *movement.Stepper
	entity  ecs.Entity
	move    game.Move
}

// beginFrame forgets what the last frame's steps emitted.
func (a *avatar) beginFrame(e ecs.Entity, player wire.PlayerID) {
	a.entity, a.move.Player = e, player
	a.stepper.Begin()
}

// apply runs one input's steps on the entity as the world holds it, and saves the result beside the input.
// It returns what they spawned.
func (a *avatar) apply(number int64, p *prediction, replay bool) []game.PredictedSpawn {
	earlier := len(a.stepper.Predicted.Spawns)
	p.unsure = true
	if in := &p.input; a.game.State().World.Alive(store.Entity(a.entity)) {
		a.move = game.Move{Player: a.move.Player, Number: number, Input: in.Words, Aim: game.Aim{RenderTime: in.RenderTime, Origin: in.Origin, Placed: in.Placed}}
		p.unsure = a.stepper.Predict(&a.move, a.entity, replay)
	}
	a.save(p)
	return a.stepper.Predicted.Spawns[earlier:]
}

func (a *avatar) save(p *prediction) {
	a.game.Rules().Exact.Save(a.entity, p.exact)
	p.position, _ = a.position()
}

func (a *avatar) load(exact []int32) { a.game.Rules().Exact.Load(a.entity, exact) }

func (a *avatar) blend(from, to *prediction, fraction float32) {
	a.game.Rules().Exact.Blend(a.entity, from.exact, to.exact, fraction)
}

func (a *avatar) position() (at geom.Vec3, placed bool) {
	pose, placed := a.game.Space().Pose(a.entity)
	return pose.Position, placed
}

func (a *avatar) predictsPosition() bool { return a.game.Space().PredictsPosition(a.entity) }

func (a *avatar) shift(offset geom.Vec3) {
	if pose, ok := a.game.Space().Pose(a.entity); ok {
		pose.Position = pose.Position.Add(offset)
		a.game.Space().SetPose(a.entity, &pose)
	}
}
