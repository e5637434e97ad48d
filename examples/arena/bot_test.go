package arena_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/components"
	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/server/servertest"
)

// A habit counts how often a bot does something, and how often it lets more than a second pass.
type habit struct{ times, lapses int }

func (h *habit) note(done bool, idle *int) {
	if *idle++; done {
		h.times, *idle = h.times+1, 0
	} else if *idle%21 == 0 {
		h.lapses++
	}
}

type botLog struct {
	course, yaw            geom.Angle
	steered, turned, fired int
	flags                  components.Flags
}

// A census is what the bots of a session do while they are alive, as the server sees it.
type census struct {
	ticks, upright, atFullSpeed, jumps, crouches int
	distance                                     float64
	steers, turns, shots                         habit
	// blocks counts the ticks spent in each block of the map.
	blocks [64]int
}

func (c *census) note(log *botLog, body *components.Transform, velocity geom.Vec3, flags components.Flags, fired bool) {
	differs := func(a, b geom.Angle) bool { return math.Abs(float64((a - b).Degrees())) >= 10 }
	velocity.Y = 0
	c.ticks++
	c.blocks[int(body.Position.X+64)/16*8+int(body.Position.Z+64)/16]++
	if !flags.Has(components.Crouching) {
		c.upright, c.distance = c.upright+1, c.distance+float64(velocity.Length())
		if velocity.Length() > 5.99 {
			c.atFullSpeed++
		}
	} else if !log.flags.Has(components.Crouching) {
		c.crouches++
	}
	if log.flags.Has(components.Grounded) && !flags.Has(components.Grounded) {
		c.jumps++
	}
	course, _ := velocity.Angles()
	if c.steers.note(differs(course, log.course), &log.steered); log.steered == 0 {
		log.course = course
	}
	if c.turns.note(differs(body.Yaw, log.yaw), &log.turned); log.turned == 0 {
		log.yaw = body.Yaw
	}
	c.shots.note(fired, &log.fired)
	log.flags = flags
}

func TestBotsPlayTheWorkloadThatTheBenchmarksState(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: arena.Setup})
	for range 64 {
		s.Connect(servertest.ClientConfig{Bot: arena.Bot, FPS: 30, Link: servertest.Link{RTT: 100 * ms}})
	}
	s.Run(2 * time.Second)
	ticks := 600
	if !workload.Full() {
		ticks = 100
	}

	var c census
	var logs [65]botLog
	var before [65]arena.Gear
	for range ticks {
		s.RunTicks(1)
		for p := range s.Game().Players() {
			e, w := p.Controlled(), s.World()
			gear, flags := *of[arena.Gear](w, e), *of[components.Flags](w, e)
			if flags.Has(components.Alive) {
				c.note(&logs[p.ID()], of[components.Transform](w, e), of[components.Velocity](w, e).Linear, flags, gear.Cooldown > before[p.ID()].Cooldown)
			} else {
				logs[p.ID()] = botLog{}
			}
			before[p.ID()] = gear
		}
	}

	seconds := float64(c.ticks) / 20
	rate := func(n int) float64 { return float64(n) / seconds }
	t.Logf("alive %.2f; upright at %.2f m/s, at full speed %.2f of that time; blocks hold %.2f to %.2f bots",
		float64(c.ticks)/float64(64*ticks), c.distance/float64(c.upright), float64(c.atFullSpeed)/float64(c.upright),
		float64(slices.Min(c.blocks[:]))/float64(ticks), float64(slices.Max(c.blocks[:]))/float64(ticks))
	t.Logf("a second: %.2f jumps, %.2f crouches, %.2f shots; lapses in steering %.3f, turning %.3f, firing %.3f",
		rate(c.jumps), rate(c.crouches), rate(c.shots.times), rate(c.steers.lapses), rate(c.turns.lapses), rate(c.shots.lapses))
	assert.Greater(t, c.distance/float64(c.upright), 5.4, "a change of direction takes some speed")
	assert.Greater(t, rate(c.shots.times), 1.0)
	assert.Greater(t, rate(c.jumps), 0.2)
	assert.Greater(t, rate(c.crouches), 0.1)
	assert.Less(t, rate(c.steers.lapses), 0.02)
	assert.Less(t, rate(c.turns.lapses), 0.02)
	assert.Less(t, rate(c.shots.lapses), 0.02)
	if workload.Full() {
		assert.Positive(t, slices.Min(c.blocks[:]))
		assert.Less(t, slices.Max(c.blocks[:]), 3*ticks)
	}
}
