package replica

import (
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// predictedSpawns holds the entities that predicted steps have spawned. Each flies on this client alone until
// the server's own entity is drawn and takes over, from the very place where the predicted one is.
// A correction never replays it, so its path has no break.
type predictedSpawns struct {
	// They move in the game and are drawn in the picture, which may be the same.
	game, picture *game.Game
	rate          history.Rate
	changes       *changes
	list          []predictedSpawn
	// fraction is how far between their two poses they were last drawn.
	fraction float32
	exact    []int32
}

type predictedSpawn struct {
	game.PredictedSpawn
	// from and to are its poses before and after the newest input.
	from, to schema.Pose
	// spent is set once it has met its end here.
	spent bool
	// answer is the tick of the first update that had applied its input, or zero.
	answer  history.Tick
	spawned time.Duration
}

// maxHandover bounds the time over which the server's entity drifts onto its true path, and the time
// that a predicted spawn waits for an answer.
const maxHandover = 2 * time.Second

// advance follows one input: it adds what that spawned, and moves them all by a tick.
func (p *predictedSpawns) advance(now time.Duration, launches []game.PredictedSpawn) {
	for _, launch := range launches {
		pose, _ := p.game.Space().Pose(launch.Entity)
		p.list = append(p.list, predictedSpawn{PredictedSpawn: launch, to: pose, spawned: now})
		p.changes.appeared = append(p.changes.appeared, launch.Entity)
	}
	for i := range p.list {
		s := &p.list[i]
		if s.spent {
			continue
		}
		p.game.Space().SetPose(s.Entity, &s.to)
		lives := s.Spawner.Advance(s.Entity)
		s.from = s.to
		if s.to, _ = p.game.Space().Pose(s.Entity); !lives {
			p.retire(s)
		} else if p.picture != p.game {
			p.show(s.Entity)
		}
	}
}

// show copies an entity into the picture.
func (p *predictedSpawns) show(e ecs.Entity) {
	t, rows, row := p.game.Space().Locate(e)
	world := p.picture.State().World
	if !world.Alive(store.Entity(e)) {
		world.SpawnAt(store.Entity(e), p.picture.Space().TableOf(t.Layout))
	}
	for _, c := range t.Columns {
		if value := world.Pointer(store.Entity(e), c.ID); value != nil {
			p.exact = slices.Grow(p.exact[:0], c.ExactWords)[:c.ExactWords]
			c.Save(rows.Pointer(c.ID, row), p.exact)
			if c.Load(value, p.exact); c.IsBulk() {
				c.Decode(value, c.Encode(rows.Pointer(c.ID, row), nil))
			}
		}
	}
}

func (p *predictedSpawns) retire(s *predictedSpawn) {
	if !s.spent {
		s.spent = true
		p.game.State().World.Despawn(store.Entity(s.Entity))
		p.picture.State().World.Despawn(store.Entity(s.Entity))
		p.changes.retract(s.Entity)
	}
}

func (p *predictedSpawns) confirm(head *wire.UpdateHead) {
	for i := range p.list {
		if s := &p.list[i]; s.answer == 0 && head.Started && head.Applied >= s.Input {
			s.answer = head.Tick
		}
	}
}

// draw also drops those that the server did not spawn, or that ended before they could be sent.
func (p *predictedSpawns) draw(now time.Duration, snapshot history.Tick, fraction float32) {
	kept := p.list[:0]
	for _, s := range p.list {
		if s.answer != 0 && snapshot >= s.answer || now-s.spawned > maxHandover+4*p.rate.Interval() {
			p.retire(&s)
			continue
		}
		pose := s.from.Lerp(s.to, fraction)
		p.picture.Space().SetPose(s.Entity, &pose)
		kept = append(kept, s)
	}
	p.list, p.fraction = kept, fraction
}

// handOver is a handOverFunc.
func (p *predictedSpawns) handOver(e ecs.Entity, key int32, at geom.Vec3, dt time.Duration) (errorSmoothing, bool) {
	i := slices.IndexFunc(p.list, func(s predictedSpawn) bool { return s.Key == key })
	if i < 0 {
		return errorSmoothing{}, true
	}
	s := p.list[i]
	if p.list = slices.Delete(p.list, i, i+1); s.spent {
		return errorSmoothing{}, false
	}
	// The difference is given up at half the entity's speed, so it slows or hurries but never turns back.
	ahead := p.fraction + float32(min(dt, maxFrame))/float32(p.rate.Period())
	offset, over := s.from.Position.Lerp(s.to.Position, ahead).Sub(at), recovery
	if speed := s.from.Position.Distance(s.to.Position) / p.rate.Dt(); speed > 0 {
		over = max(over, time.Duration(min(float64(2*offset.Length()/speed), maxHandover.Seconds())*float64(time.Second)))
	}
	p.retire(&s)
	p.changes.replaced = append(p.changes.replaced, Replacement{s.Entity, e})
	return errorSmoothing{offset, over}, true
}

func (p *predictedSpawns) retireAll() {
	for i := range p.list {
		p.retire(&p.list[i])
	}
}

func (p *predictedSpawns) appendEntities(list []ecs.Entity) []ecs.Entity {
	for i := range p.list {
		list = append(list, p.list[i].Entity)
	}
	return list
}
