package servertest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestWhatLeavesAndWhatArrivesInOneTickIsDrawnInOneFrame(t *testing.T) {
	t.Run("by a trade", func(t *testing.T) {
		v := newVault(t)
		ann, goods := v.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * ms}}), ecs.NewView[struct{ Good *ownKnowledge }](v.World())
		a, _ := goods.Spawn()
		b, _ := goods.Spawn()
		assertSwapsAtOnce(t, v, ann, a, b, func(e ecs.Entity, shown bool) {
			v.Game().SetOwner(e, map[bool]*netsys.Player{true: v.Player(ann)}[shown])
		})
	})
	t.Run("by the fog", func(t *testing.T) {
		v := newVault(t)
		ann, things := v.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * ms}}), ecs.NewView[struct{ Place *whereabouts }](v.World())
		a, _ := things.Spawn()
		b, _ := things.Spawn()
		assertSwapsAtOnce(t, v, ann, a, b, func(e ecs.Entity, shown bool) {
			v.hidden[sighting{ann.Player(), e}] = !shown
			v.Game().Reconsider(e)
		})
	})
}

func assertSwapsAtOnce(t *testing.T, v *vault, c *servertest.Client, a, b ecs.Entity, show func(ecs.Entity, bool)) {
	swap := func(in, out ecs.Entity) {
		show(in, true)
		show(out, false)
		v.Run(time.Second)
	}
	swap(a, b)
	c.OnFrame(func() { assert.NotEqual(t, c.World().Alive(a), c.World().Alive(b), "at %v", v.Now()) })
	swap(b, a)
	assert.True(t, c.World().Alive(b))
}

func TestEventComesWithTheStateThatItDescribesInFullPackets(t *testing.T) {
	for name, c := range map[string]struct {
		placed, spectator bool
		link              servertest.Link
	}{
		"a scoreboard":                 {link: servertest.Link{RTT: 100 * ms}},
		"a scoreboard, with loss":      {link: servertest.Link{RTT: 100 * ms, Loss: 0.1}},
		"a scoreboard, to a spectator": {spectator: true},
		"one of the crowd":             {placed: true, link: servertest.Link{RTT: 100 * ms}},
		"one of the crowd, with loss":  {placed: true, link: servertest.Link{RTT: 100 * ms, Loss: 0.1}},
	} {
		t.Run(name, func(t *testing.T) {
			var scored *netsys.Event[commonKnowledge]
			s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
				netsys.Replicate[whereabouts](g)
				netsys.Replicate[commonKnowledge](g)
				if event := netsys.NewEvent[commonKnowledge](g); scored == nil {
					scored = event
				}
				crowd := ecs.NewView[struct{ Place *whereabouts }](g.World())
				g.AddSystem(netsys.Movement, "fidget", func(t netsys.Tick) {
					for _, one := range crowd.All() {
						one.Place.At = one.Place.At.Add(geom.Vec2{X: t.Rand.Range(-0.3, 0.3), Y: t.Rand.Range(-0.3, 0.3)})
					}
				})
			}})
			board, points := ecs.NewView[struct{ Points *commonKnowledge }](s.World()).Spawn()
			if *points.Points = (commonKnowledge{}); c.placed {
				ecs.NewComponent[whereabouts](s.World()).Set(board, whereabouts{})
			}
			for range 1500 {
				ecs.NewView[struct{ Place *whereabouts }](s.World()).Spawn()
			}
			ann, heard := s.Join(servertest.ClientConfig{Link: c.link, Spectate: c.spectator}), 0
			s.Run(3 * time.Second)
			ann.OnFrame(func() {
				for event := range client.Events[commonKnowledge](ann.Client) {
					heard++
					assert.GreaterOrEqual(t, ecs.NewComponent[commonKnowledge](ann.World()).Get(board).N, event.N)
				}
			})
			for n := range int32(20) {
				ecs.NewComponent[commonKnowledge](s.World()).Set(board, commonKnowledge{n + 1})
				if c.placed {
					scored.SendAbout(board, commonKnowledge{n + 1})
				} else {
					scored.Broadcast(commonKnowledge{n + 1})
				}
				s.RunTicks(11)
			}
			s.Run(3 * time.Second)
			assert.Equal(t, 20, heard)
			if !c.spectator {
				assert.Positive(t, s.Sim().Session.Status().Deferred)
			}
		})
	}
}
