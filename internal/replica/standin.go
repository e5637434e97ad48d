package replica

import (
	"slices"
	"time"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A standIn is an entity that a predicted step spawned. It flies on this client alone until the
// server's own entity comes into view and takes over, from the very place where the stand-in is.
// A correction never replays it, so its path has no break.
type standIn struct {
	game.Launch
	// from and to are its poses before and after the newest input.
	from, to schema.Pose
	// spent is set once it has met its end here.
	spent bool
	// answer is the tick of the first update that had applied its input, or zero.
	answer history.Tick
	// sent is when it was spawned.
	sent time.Duration
}

// maxHandover bounds the time over which the server's entity drifts onto its true path, and the time
// that a stand-in waits for an answer.
const maxHandover = 2 * time.Second

// stepStandIns follows one input: it adds what that spawned, and moves them all by a tick.
func (c *Client) stepStandIns(launches []game.Launch) {
	for _, launch := range launches {
		pose, _ := c.game.Pose(launch.Entity)
		c.standIns = append(c.standIns, standIn{Launch: launch, to: pose, sent: c.now})
		c.mirror.appeared = append(c.mirror.appeared, launch.Entity)
	}
	for i := range c.standIns {
		s := &c.standIns[i]
		if s.spent {
			continue
		}
		c.game.SetPose(s.Entity, &s.to)
		lives := s.Spawner.Advance(s.Entity)
		s.from = s.to
		if s.to, _ = c.game.Pose(s.Entity); !lives {
			c.retire(s)
		}
	}
}

func (c *Client) retire(s *standIn) {
	if s.spent {
		return
	}
	m := &c.mirror
	s.spent = true
	m.world.Despawn(store.Entity(s.Entity))
	if i := slices.Index(m.appeared, s.Entity); i >= 0 {
		m.appeared = slices.Delete(m.appeared, i, i+1)
	} else {
		m.vanished = append(m.vanished, s.Entity)
	}
}

func (c *Client) confirmStandIns(head *wire.UpdateHead) {
	for i := range c.standIns {
		if s := &c.standIns[i]; s.answer == 0 && head.Started && head.Applied >= s.Input {
			s.answer = head.Tick
		}
	}
}

// drawStandIns also drops those that the server did not spawn, or that ended before they could be sent.
func (c *Client) drawStandIns() {
	kept := c.standIns[:0]
	for _, s := range c.standIns {
		if s.answer != 0 && c.view.From >= s.answer || c.now-s.sent > maxHandover+4*c.rate.Interval() {
			c.retire(&s)
			continue
		}
		pose := s.from.Lerp(s.to, c.predict.fraction)
		c.game.SetPose(s.Entity, &pose)
		kept = append(kept, s)
	}
	c.standIns = kept
}

// stopAtLevel keeps a launched entity where it is drawn, if a guess would take it through a wall. One
// that has taken over is drawn ahead of its true place, and any is carried on through its last tick.
func (c *Client) stopAtLevel(e store.Entity, sample *history.Sample) {
	if sample.From.Words()[schema.LaunchWord] == 0 || c.game.Shootable(sample.Layout) {
		return
	}
	if was, ok := c.game.Pose(entity(e)); ok {
		if _, blocked := c.game.Level().Sweep(was.Position, sample.Pose.Position.Sub(was.Position), geom.Vec3{}); blocked {
			sample.Pose.Position = was.Position
		}
	}
}

// takeOver lets an entity that is about to appear replace its stand-in, if it has one. It reports
// whether the entity is to be shown: not if the player has already seen it end.
func (c *Client) takeOver(e store.Entity, sample *history.Sample) bool {
	words := sample.From.Words()
	i := slices.IndexFunc(c.standIns, func(s standIn) bool { return s.Key == words[schema.LaunchWord] })
	if i < 0 || wire.PlayerID(words[schema.OwnerWord]) != c.player {
		return true
	}
	s := c.standIns[i]
	c.standIns = slices.Delete(c.standIns, i, i+1)
	if s.spent {
		return false
	}
	// The difference is given up at half the entity's speed, so it slows or hurries but never turns back.
	ahead := c.predict.fraction + float32(min(c.dt, maxFrame))/float32(c.rate.Period())
	offset := s.from.Position.Lerp(s.to.Position, ahead).Sub(sample.Pose.Position)
	over := recovery
	if speed := s.from.Position.Distance(s.to.Position) / c.rate.Dt(); speed > 0 {
		over = max(over, time.Duration(min(float64(2*offset.Length()/speed), maxHandover.Seconds())*float64(time.Second)))
	}
	c.mirror.startNudge(e.Index(), offset, over)
	c.retire(&s)
	c.mirror.replaced = append(c.mirror.replaced, Replacement{s.Entity, entity(e)})
	return true
}
