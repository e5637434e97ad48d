package servertest_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// These tests are of an entity's way between the render time and the predicted time.

func TestAnEntityPassesThroughPredictionWithNoJump(t *testing.T) {
	inEveryRink(t, func(t *testing.T, r *rink) {
		passer, ann := put[puck](r, -50, 5), r.drive(0, 0)
		r.push(passer, 20, 0)
		r.Run(500 * ms)
		path, predicted := watchDisc(ann, passer), watch(ann, func() bool { return ann.Predicted(passer) })
		r.Run(5 * time.Second)

		assert.Equal(t, []bool{false, true, false}, slices.Compact(*predicted))
		least, most := stepsOf(*path)
		assert.Greater(t, least, float32(0.45*20/60), "it leaves at half its speed")
		assert.Less(t, most, float32(1.55*20/60))
		assert.Zero(t, ann.Stats().Corrections)
	})
}

// declareKarts is a game with no shared prediction, in which a kart goes on by itself when nobody drives it.
func declareKarts(g *netsys.Game) {
	netsys.Replicate[discBody](g)
	netsys.Replicate[discMotion](g)
	netsys.Replicate[engine](g)
	netsys.Replicate[pillar](g)
	netsys.Replicate[components.Health](g)
	g.SetRelevance(netsys.Relevance{Radius: 2000})
	run := func(dt float32, d driver2D) {
		d.Body.At = d.Body.At.AddScaled(d.Motion.Velocity, dt)
		d.Engine.Fuel, d.Engine.Dashes = d.Engine.Fuel-dt, d.Engine.Dashes+1
	}
	netsys.Predict(g, func(s netsys.Step, _ pedals, d struct {
		Body   *discBody
		Motion *discMotion
		Engine *engine
		_      *pillar `ecs:"without"`
	}) {
		run(s.Dt, driver2D{d.Body, d.Motion, d.Engine})
	})
	karts := ecs.NewView[driver2D](g.World())
	g.AddSystem(netsys.Movement, "coast", func(t netsys.Tick) {
		for e, d := range karts.All() {
			if g.Owner(e) == nil {
				run(t.Dt, d)
			}
		}
	})
}

func startKart(t *testing.T, config servertest.Config, over servertest.Link) (s *servertest.Server, ann *servertest.Client, kart ecs.Entity) {
	config.Setup = declareKarts
	s = servertest.New(t, config)
	ann = s.Join(servertest.ClientConfig{Link: over})
	kart, _ = ecs.NewView[driver2D](s.World()).Spawn()
	give(s.World(), kart, components.Health{Points: 100})
	s.Run(time.Second)
	return s, ann, kart
}

func TestNoFieldJumpsBackWhenAPlayerLeavesItsEntity(t *testing.T) {
	onEveryLink(t, func(t *testing.T, config servertest.Config, over servertest.Link) {
		s, ann, kart := startKart(t, config, over)
		part[discMotion](s.World(), kart).Velocity.X = 20
		s.Run(time.Second)
		path, engines := watchDisc(ann, kart), watch(ann, func() engine { return *part[engine](ann.World(), kart) })
		s.Player(ann).Control(kart)
		s.Run(2 * time.Second)
		left := len(*path)
		s.Game().SetOwner(kart, nil)
		confirmed := part[engine](s.World(), kart).Dashes
		s.Run(2 * time.Second)

		least, _ := stepsOf((*path)[left-1:])
		assert.Greater(t, least, float32(0.3*20/60))
		assert.Less(t, longestStep(*path), float32(1.6*20/60))
		for i := left; i < len(*engines); i++ {
			require.LessOrEqual(t, (*engines)[i].Fuel, (*engines)[i-1].Fuel)
			require.GreaterOrEqual(t, (*engines)[i].Dashes, confirmed-1, "a count goes back at most to what the server had")
		}
	})
}

func TestOwnHealthNeverRunsBackWhenComponentsComeAndGo(t *testing.T) {
	s, ann, kart := startKart(t, servertest.Config{}, servertest.Link{RTT: 100 * ms})
	s.Player(ann).Control(kart)
	s.Run(time.Second)
	points := watch(ann, func() uint16 { return part[components.Health](ann.World(), kart).Points })
	for i := range 10 {
		if give(s.World(), kart, pillar{}); i%3 == 2 {
			strip[pillar](s.World(), kart)
		}
		s.Do(func(netsys.Tick) { part[components.Health](s.World(), kart).Points -= 10 })
	}
	s.Run(time.Second)
	assert.Equal(t, []uint16{100, 90, 80, 70, 60, 50, 40, 30, 20, 10, 0}, slices.Compact(*points))
}

func TestAComponentThatOwnEntityGainsStartsAtItsFirstValue(t *testing.T) {
	s, ann, kart := startKart(t, servertest.Config{}, servertest.Link{RTT: 100 * ms})
	strip[components.Health](s.World(), kart)
	s.Player(ann).Control(kart)
	s.Run(time.Second)
	var points []uint16
	ann.OnFrame(func() {
		if health := part[components.Health](ann.World(), kart); health != nil {
			points = append(points, health.Points)
		}
	})
	for left := range uint16(5) {
		s.Do(func(netsys.Tick) { give(s.World(), kart, components.Health{Points: 5 - left}) })
	}
	s.Run(time.Second)
	assert.Equal(t, []uint16{5, 4, 3, 2, 1}, slices.Compact(points))
}

func TestEveryChangeByTheServerIsOneExplainedCorrection(t *testing.T) {
	for name, change := range map[string]func(*ecs.World, ecs.Entity){
		"a marker that stops the step": func(w *ecs.World, e ecs.Entity) { give(w, e, pillar{}) },
		"a new velocity":               func(w *ecs.World, e ecs.Entity) { part[discMotion](w, e).Velocity.X = 0 },
	} {
		t.Run(name, func(t *testing.T) {
			s, ann, kart := startKart(t, servertest.Config{}, servertest.Link{RTT: 200 * ms})
			part[discMotion](s.World(), kart).Velocity.X = 10
			s.Player(ann).Control(kart)
			s.Run(2 * time.Second)
			before := ann.Stats()
			corrections := watch(ann, func() []client.Correction { return slices.Collect(ann.Corrections()) })
			s.Do(func(netsys.Tick) { change(s.World(), kart) })
			s.Run(time.Second)

			all := slices.Concat(*corrections...)
			require.Len(t, all, 1)
			assert.Equal(t, kart, all[0].Entity)
			assert.InDelta(t, 2, all[0].Distance, 0.51, "the way that it was predicted to go in a round trip")
			assert.Equal(t, before.Corrections+1, ann.Stats().Corrections)
			assert.Zero(t, ann.Stats().UnexplainedCorrections)
		})
	}
}

func TestEveryFieldThatTheServerChangesIsBlended(t *testing.T) {
	s, ann, kart := startKart(t, servertest.Config{}, servertest.Link{RTT: 100 * ms})
	s.Player(ann).Control(kart)
	s.Run(time.Second)
	frames := watch(ann, func() [2]float32 {
		return [2]float32{part[engine](ann.World(), kart).Fuel, part[discBody](ann.World(), kart).Heading.Degrees()}
	})
	s.Do(func(netsys.Tick) {
		part[engine](s.World(), kart).Fuel += 60
		part[discBody](s.World(), kart).Heading = geom.Degrees(60)
	})
	s.Run(time.Second)
	for i, f := range (*frames)[1:] {
		assert.Less(t, max(f[0]-(*frames)[i][0], f[1]-(*frames)[i][1]), float32(15))
	}
	assert.InDelta(t, 60, (*frames)[len(*frames)-1][1], 0.01)
}

func TestAJoinOverALongLinkIsNotCorrected(t *testing.T) {
	for _, shared := range []bool{false, true} {
		for _, rtt := range []time.Duration{200 * ms, 400 * ms, 800 * ms, 1500 * ms} {
			s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
				if declareKarts(g); shared {
					g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction})
				}
				g.OnJoin(func(p *netsys.Player) {
					kart, d := ecs.NewView[driver2D](g.World()).Spawn()
					d.Motion.Velocity.X = 5
					p.Control(kart)
				})
			}})
			ann := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: rtt}})
			s.Run(5 * time.Second)
			assert.Zero(t, ann.Stats().Corrections, "at %v, with shared prediction %v", rtt, shared)
			assert.Greater(t, discAt(s.World(), ann.Controlled()).X, float32(15))
		}
	}
}
