package physics

import (
	"math"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/checksum"
	"github.com/retick/retick/internal/game"
)

const (
	asleep = math.MaxUint8
	// An island sleeps once no point of it has gone faster than restSpeed for restSeconds.
	restSpeed, restSeconds = 0.05, 0.5
	// twitchSpeed is the most that a body at rest may reach now and then.
	twitchSpeed = 0.25
)

func (b *Body) wake() { b.rest, b.surroundings = 0, 0 }

// wakeDisturbed wakes the sleepers whose surroundings have changed. A game can despawn the crate under a stack, open a door or
// move a body, and nothing would collide to say so.
func wakeDisturbed(bodies []body, pairs []pair, level *game.Level) {
	for _, p := range pairs {
		if a, b := &bodies[p.first()], &bodies[p.second()]; a.role != trigger && b.role != trigger {
			a.notice(b)
			b.notice(a)
		}
	}
	for i := range bodies {
		b := &bodies[i]
		if b.role != dynamic || b.active {
			continue
		}
		b.surroundings += digest(b.bounds)
		for _, solid := range level.SolidsIn(b.bounds.Center(), b.bounds.Half()) {
			b.surroundings += digest(solid)
		}
		// The first tick of sleep notes them, since the last of waking did not know where all would end up.
		if now := uint16(b.surroundings%math.MaxUint16) + 1; b.Body.surroundings == 0 {
			b.Body.surroundings = now
		} else if b.Body.surroundings != now {
			b.Body.wake()
			b.active = true
		}
	}
}

func (b *body) notice(other *body) {
	if b.role == dynamic && !b.active {
		b.surroundings += digest(other.bounds)
	}
}

func digest(box geom.Box) uint32 {
	var sum checksum.Sum
	sum.AddFloats(box.Min.X, box.Min.Y, box.Min.Z, box.Max.X, box.Max.Y, box.Max.Z)
	return uint32(sum)
}

// settle ends a tick in which a body went and turned that far, and reports whether it has rested for long enough to sleep. It
// goes by the move and not the velocity, and forgives a twitch, since a heap is never solved exactly.
func (b *body) settle(move, turn geom.Vec3, dt float32) bool {
	_, outer := b.Body.radii()
	rest, needed := int(b.Body.rest), int(max(restSeconds/dt, 2))
	switch speed := (move.Length() + geom.Mul(turn.Length(), outer)) / dt; {
	case speed > twitchSpeed:
		rest = 0
	case speed > restSpeed:
		rest = max(min(rest, 2*needed)-2, 0)
	default:
		rest = min(rest+1, 2*needed)
	}
	b.Body.rest, b.Body.surroundings = uint8(rest), 0
	return rest >= needed
}

func (b *body) sleep() {
	b.Body.rest, b.Velocity.Linear, b.Spin.Angular = asleep, geom.Vec3{}, geom.Vec3{}
}
