package v1

import (
	"time"

	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// maxTargets is the most bodies that the record of a shot holds.
const maxTargets = 4

func (c *inputCoder) shot(r *shots.Record) {
	k := &c.codec
	number(k, &r.ID, c.lastShot+1)
	c.lastShot = r.ID
	number(k, &r.Tick, c.tick)
	number(k, &r.Player, 0)
	text(k, &r.Account)
	text(k, &r.Weapon)
	number(k, &r.Input, 0)
	k.flag(&r.Projectile)
	number(k, &r.Launch, 0)

	tick, hz := time.Duration(c.tick), time.Duration(c.rate.Hz)
	number(k, &r.Applied, tick/hz*time.Second+tick%hz*time.Second/hz)
	for _, t := range []*time.Duration{&r.Arrival, &r.Used} {
		number(k, t, r.Applied)
	}
	number(k, &r.Requested, r.Used)
	text(k, &r.Clamp)
	c.renderTime(&r.RenderTime)
	number(k, &r.RTT, 0)
	k.float(&r.Loss)

	k.vector(&r.Path.From)
	k.vector(&r.Path.Move)
	k.float(&r.Path.Radius)
	k.float(&r.OriginError)
	k.flag(&r.Excused)
	k.vector(&r.Heading)

	number(k, &r.Outcome, 0)
	text(k, &r.Refusal)
	k.flag(&r.Met)
	c.hit(&r.Hit)
	number(k, &r.TargetCount, 0)
	k.refuse(r.TargetCount >= 0 && r.TargetCount <= maxTargets)
	for i := range min(r.TargetCount, maxTargets) {
		c.body(&r.Targets[i].Past)
		c.body(&r.Targets[i].Present)
		k.flag(&r.Targets[i].Exists)
		if c.version >= 2 {
			k.flag(&r.Targets[i].Predicted)
		}
	}
}

func (c *inputCoder) hit(h *rewind.Hit) {
	number(&c.codec, &h.Entity, 0)
	text(&c.codec, &h.Part)
	c.vector(&h.Point)
	c.vector(&h.Normal)
	c.float(&h.Distance)
	c.flag(&h.Gone)
}

func (c *inputCoder) body(b *rewind.Body) {
	number(&c.codec, &b.Entity, 0)
	c.vector(&b.Pose.Position)
	number(&c.codec, &b.Pose.Yaw, 0)
	for _, part := range []*float32{&b.Pose.Rotation.X, &b.Pose.Rotation.Y, &b.Pose.Rotation.Z, &b.Pose.Rotation.W} {
		c.float(part)
	}
	number(&c.codec, &b.Set, 0)
	c.vector(&b.Solid)
}
