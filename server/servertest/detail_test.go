package servertest_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func withDetail(g *netsys.Game) { g.SetDetail(netsys.Detail{}) }

func TestAFarTargetIsHitWhereItWasDrawn(t *testing.T) {
	r := rangeOpen(t, rangeConfig{Config: servertest.Config{Setup: withDetail}})
	shooter := r.join(servertest.ClientConfig{Link: servertest.Link{RTT: 150 * ms, Jitter: 10 * ms, Loss: 0.1}})
	target := r.place(rangeAt(-4, 0.03, -22), geom.Vec3{X: 1.3, Z: -7})
	r.script = func(netsys.Tick) { // It runs to and fro across the border.
		if body := r.target(target); body.Body.Position.Z < -31 || body.Body.Position.Z > -21 {
			body.Velocity.Linear = body.Velocity.Linear.Scale(-1)
		}
	}
	heights := map[float32]int{}
	for range 60 {
		shot := shooter.await(shooter.press(func() (geom.Vec3, bool) { return shooter.sees(target).Add(rangeEye), true }))
		require.Less(t, shot.poseError(t, target), float32(0.0001))
		heights[shot.Targets[0].Past.Pose.Position.Y]++
	}
	assert.Greater(t, heights[0], 10, "it was coarse")
	assert.Greater(t, heights[0.03], 10, "and it was fine")
}

func TestOnlyWhatMovesFarFromAPlayerIsCoarse(t *testing.T) {
	m := newMeadow(t, servertest.Config{SpectatorDelay: 100 * ms, Setup: func(g *netsys.Game) {
		withDetail(g)
		netsys.Replicate[components.Solid](g)
	}})
	ann, watcher := m.enter(servertest.Link{RTT: 100 * ms}), m.Join(servertest.ClientConfig{Spectate: true})
	launch := func(z float32) ecs.Entity { return m.launch(geom.Vec3{Y: 0.03, Z: z}, geom.Vec3{X: 1}) }
	near, far, owned, solid, still := launch(20), launch(40), launch(41), launch(42), m.place(geom.Vec3{Y: 0.03, Z: 43}, 0)
	m.Game().SetOwner(owned, m.Player(ann))
	give(m.World(), solid, components.Solid{Half: geom.Vec3{X: 1, Y: 1, Z: 1}})
	m.Run(2 * time.Second)
	for e, want := range map[ecs.Entity]float32{near: 0.03, far: 0, owned: 0.03, solid: 0.03, still: 0.03} {
		assert.Equal(t, want, part[components.Transform](ann.World(), e).Position.Y, "entity %v", e)
	}
	assert.Equal(t, float32(0.03), part[components.Transform](watcher.World(), far).Position.Y)

	part[components.Velocity](m.World(), far).Linear = geom.Vec3{}
	m.Run(time.Second)
	part[components.Transform](m.World(), ann.Controlled()).Position.Z = 30
	m.Run(time.Second)
	assert.Equal(t, float32(0.03), part[components.Transform](ann.World(), far).Position.Y, "at rest it is refined once the player comes near")
	assert.Zero(t, ann.Stats().ChecksumMismatches)
}

func TestASlowKindCostsLessAndIsDrawnSmoothly(t *testing.T) {
	play := func(setup func(*netsys.Game)) (bytes uint64, longest float32) {
		m := newMeadow(t, servertest.Config{Setup: setup})
		ann := m.enter(servertest.Link{RTT: 100 * ms})
		var birds []ecs.Entity
		for i := range 80 {
			birds = append(birds, m.launch(geom.Vec3{X: float32(i) / 4}, geom.Vec3{}))
		}
		fly := func(ticks int) {
			for range ticks {
				for i, e := range birds {
					sin, cos := math.Sincos(m.Now().Seconds() + float64(i))
					part[components.Velocity](m.World(), e).Linear = geom.Vec3{X: float32(sin), Z: float32(cos)}.Scale(3)
				}
				m.RunTicks(1)
			}
		}
		fly(60)
		before, path := ann.Stats().BytesDown, watch(ann, func() geom.Vec2 {
			at := part[components.Transform](ann.World(), birds[5]).Position
			return geom.Vec2{X: at.X, Y: at.Z}
		})
		deferred := m.counts().Deferred
		fly(100)
		bytes, longest = ann.Stats().BytesDown-before, longestStep(*path)
		for _, e := range birds {
			part[components.Velocity](m.World(), e).Linear = geom.Vec3{}
		}
		m.Run(2 * time.Second)
		for _, e := range birds {
			require.Less(t, part[components.Transform](ann.World(), e).Position.Distance(part[components.Transform](m.World(), e).Position), float32(0.01))
		}
		assert.Equal(t, deferred, m.counts().Deferred, "waiting for a turn is no lack of room")
		return bytes, longest
	}
	all, _ := play(nil)
	slow, longest := play(func(g *netsys.Game) { netsys.SendEvery[label](g, 400*ms) })
	t.Logf("%d bytes in place of %d; the longest step was %.3f", slow, all, longest)
	assert.Less(t, slow, all*6/10)
	assert.Less(t, longest, float32(2*3.0/60))
}

func TestMistakesInDeclaringDetailAreExplained(t *testing.T) {
	for want, declare := range map[string]func(*netsys.Game){
		"a distance above zero":   func(g *netsys.Game) { g.SetDetail(netsys.Detail{Beyond: -1}) },
		"a step of up to 100 m":   func(g *netsys.Game) { g.SetDetail(netsys.Detail{Step: float32(math.NaN())}) },
		"can be up to 1s, not 2s": func(g *netsys.Game) { netsys.SendEvery[label](g, 2*time.Second) },
		"label is not replicated": func(g *netsys.Game) { netsys.SendEvery[label](g, time.Second) },
	} {
		_, err := game.New(game.Config{Terms: wire.Terms{Rate: history.Rate{Hz: 20, Every: 1}}}, func(g *game.Game) { declare((*netsys.Game)(g)) })
		assert.ErrorContains(t, err, want)
	}
}
