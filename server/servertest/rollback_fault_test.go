package servertest_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// These tests are of mistakes in a game with shared prediction, and of clients that cheat in one.

func TestMistakesInDeclaringPredictionAreExplained(t *testing.T) {
	type labelled struct{ Label *label }
	for want, declare := range map[string]func(*netsys.Game){
		"labelled.Label: clients predict this view, but label is not replicated; add netsys.Replicate": func(g *netsys.Game) {
			netsys.NewPredictedView[labelled](g)
		},
		"clients are to predict the entities with servertest_test.label, but label is not replicated": netsys.PredictAll[label],
		"the distance must be above zero, not NaN":                                                    func(g *netsys.Game) { netsys.PredictWithin[ball](g, float32(math.NaN())) },
		"InputDelay and MaxInputDelay can be from 0 to 250ms": func(g *netsys.Game) {
			g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction, InputDelay: time.Second})
		},
		"MaxPrediction and Smoothing can be up to 1s": func(g *netsys.Game) { g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction, Smoothing: -1}) },
		"have one name":                   func(g *netsys.Game) { netsys.NewEvent[thud](g) },
		"only a named struct can be sent": func(g *netsys.Game) { netsys.NewCue[int](g) },
		"pedals.Plan: only an input's":    netsys.Replicate[pedals],
		"pedals.Value.Plan: only an":      func(g *netsys.Game) { netsys.NewCue[pedals](g) },
	} {
		_, err := game.New(game.Config{Terms: wire.Terms{Rate: history.Rate{Hz: 20, Every: 1}}}, func(g *game.Game) {
			declareRink((*netsys.Game)(g))
			declare((*netsys.Game)(g))
		})
		assert.ErrorContains(t, err, want)
	}
}

func TestAPredictedSystemCannotSpawnOrDespawn(t *testing.T) {
	r := newRink(t, servertest.Config{Setup: func(g *netsys.Game) {
		discs := netsys.NewPredictedView[disc](g)
		g.AddPredictedSystem(netsys.Gameplay, "pop", func(netsys.Tick) {
			for e := range discs.All() {
				g.World().Despawn(e)
			}
		})
	}}, servertest.Link{})
	put[ball](r, 0, 0)
	defer func() {
		assert.ErrorContains(t, recover().(error), `the predicted system "pop" spawned or despawned an entity`)
	}()
	r.Sim().RunTicks(1)
}

// complaintsOf plays the rink with something added, a ball at rest and a player, and returns what the checks say.
func complaintsOf(t *testing.T, config servertest.Config, prepare func(r *rink, target ecs.Entity)) []string {
	test := &complaints{TB: t}
	r := newRink(test, config, servertest.Link{})
	prepare(r, put[ball](r, 10, 0))
	r.drive(0, 0)
	r.Run(10 * time.Second)
	return test.errors
}

func TestAPredictedSystemThatWritesOutsideItsViewIsNamed(t *testing.T) {
	found := complaintsOf(t, servertest.Config{Setup: func(g *netsys.Game) {
		engines := ecs.NewComponent[engine](g.World())
		discs := netsys.NewPredictedView[disc](g)
		g.AddPredictedSystem(netsys.Gameplay, "refuel", func(netsys.Tick) {
			for e := range discs.All() {
				if engine := engines.Get(e); engine != nil {
					engine.Fuel++
				}
			}
		})
	}}, func(*rink, ecs.Entity) {})
	require.Len(t, found, 1)
	assert.Regexp(t, `the predicted system "refuel" wrote outside the predicted views: in tick \d+ it changed the engine of entity 65v1`, found[0])
}

func magnet(g *netsys.Game) func(netsys.Step, pedals, driver2D) {
	discs := ecs.NewView[disc](g.World())
	return func(s netsys.Step, _ pedals, _ driver2D) {
		for e, d := range discs.All() {
			if e != s.Entity {
				d.Body.At.X -= 0.01
			}
		}
	}
}

func TestCheckNamesAStepThatWritesAnotherEntity(t *testing.T) {
	found := complaintsOf(t, servertest.Config{CheckDeterminism: true, Setup: func(g *netsys.Game) { netsys.Predict(g, magnet(g)) }}, func(*rink, ecs.Entity) {})
	require.Len(t, found, 1)
	assert.Regexp(t, `the step "servertest_test.*magnet.*" wrote outside its view .* it changed the discBody of entity 64v1`, found[0])
}

func TestCheckPointsOutMotionThatRoundingTakesBack(t *testing.T) {
	each := func(change func(disc)) func(*netsys.Game) {
		return func(g *netsys.Game) {
			discs := netsys.NewPredictedView[disc](g)
			g.AddPredictedSystem(netsys.Gameplay, "more", func(netsys.Tick) {
				for _, d := range discs.All() {
					change(d)
				}
			})
		}
	}
	for name, c := range map[string]struct {
		speed float32
		more  func(*netsys.Game)
		want  string
	}{
		"a slow ball that never moves":    {0.02, nil, "discBody.At.X of entity 64v1 has been stuck at 10 for"},
		"one that friction never stops":   {1, each(func(d disc) { d.Motion.Velocity = d.Motion.Velocity.Scale(0.99) }), "discMotion.Velocity.X of entity 64v1"},
		"one that is set between 2 steps": {0, each(func(d disc) { d.Body.At.X = min(d.Body.At.X, 9.3004) }), ""},
		"one that rolls against a wall":   {1, each(func(d disc) { d.Body.At.X = min(d.Body.At.X, 9.3004) }), ""},
	} {
		found := complaintsOf(t, servertest.Config{TickRate: 60, CheckDeterminism: true, Setup: c.more}, func(r *rink, e ecs.Entity) { r.push(e, c.speed, 0) })
		if c.want == "" {
			assert.Empty(t, found, name)
		} else if assert.Len(t, found, 1, name) {
			assert.Contains(t, found[0], c.want)
		}
	}
}

func TestNoInputOrSilenceChangesAnyonesPace(t *testing.T) {
	for name, forge := range map[string]func(head *wire.InputHead, packet int64){
		"inputs for later and later ticks": func(head *wire.InputHead, packet int64) { head.Newest += 3 * packet },
		"for the far future":               func(head *wire.InputHead, _ int64) { head.Newest += 1 << 30 },
		"for the past":                     func(head *wire.InputHead, _ int64) { head.Newest -= 5 },
		"withheld, and then in a burst":    func(head *wire.InputHead, packet int64) { head.Newest -= packet % 8 },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRink(t, servertest.Config{}, servertest.Link{RTT: 100 * ms})
			ann, eve := r.drive(0, 0), r.drive(0, 50)
			client.SetInput(ann.Client, pedals{X: 1})
			client.SetInput(eve.Client, pedals{X: 1})
			var packets int64
			r.Sim().Rewrite = func(from *sim.Client, payload []byte) []byte {
				if from != eve.Sim() {
					return payload
				}
				size := reliableSize(payload)
				reader, w := bitio.NewReader(payload[size:]), bitio.Writer{}
				head := wire.ReadInputHead(&reader, r.Sim().Session.Game().Now(), eve.Sim().Inputs())
				packets, head.Brief = packets+1, false
				forge(&head, packets)
				for head.Write(&w); reader.Left() > 0; {
					w.Bool(reader.Bool())
				}
				return append(payload[:size:size], w.Bytes()...)
			}
			r.Sim().AroundTick = func(tick func()) {
				tick()
				moves := r.Sim().Session.Turn().Moves
				require.Len(t, moves, 2)
				require.EqualValues(t, r.Game().Now().Number, moves[1].Number)
				require.False(t, moves[0].MadeUp)
			}
			own := watch(ann, func() bool {
				return slices.ContainsFunc(slices.Collect(ann.Corrections()), func(c client.Correction) bool { return c.Entity == ann.Controlled() })
			})
			r.Run(5 * time.Second)
			assert.Greater(t, packets, int64(50))
			assert.LessOrEqual(t, discAt(r.World(), eve.Controlled()).X, discAt(r.World(), ann.Controlled()).X+2*topSpeed/20.0)
			assert.NotContains(t, *own, true)
		})
	}
}

func TestALateInputIsReplacedByTheLastAndThenLetGo(t *testing.T) {
	r := newRink(t, servertest.Config{}, servertest.Link{RTT: 20 * ms})
	ann := r.drive(0, 0)
	client.SetInput(ann.Client, pedals{X: 1, Dash: true})
	r.Run(time.Second)
	ann.Outage(time.Second)
	r.RunTicks(2)
	before := *part[engine](r.World(), ann.Controlled())
	r.Run(850 * ms)
	after := part[engine](r.World(), ann.Controlled())
	assert.InDelta(t, 0.35, before.Fuel-after.Fuel, 0.06, "it drove on for 400 ms")
	assert.Equal(t, before.Dashes, after.Dashes, "but not with a button that is tagged release")
}

// sharedInputs lists what a client has been sent of an entity's inputs, as the words of each snapshot.
func sharedInputs(c *servertest.Client, e ecs.Entity) *[][]int32 {
	return watch(c, func() []int32 {
		g, state := c.Sim().Game(), c.Sim().Newest(e)
		if state == nil {
			return nil
		}
		if part, has := g.Schema().Layout(state.LayoutID()).Part(g.Rules().Rollback.InputIndex); has {
			return slices.Clone(part.Of(state.Words()))
		}
		return nil
	})
}

func TestOthersGetOnlyTheInputsThatTheyCouldPredictWith(t *testing.T) {
	type vote struct{ For uint8 }
	type voter struct{ Secret *secret }
	r := newRink(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.ReplicateToOwner[secret](g)
		netsys.Predict(g, func(_ netsys.Step, in vote, v voter) { v.Secret.Code = uint16(in.For) })
	}}, servertest.Link{RTT: 50 * ms})
	ann, bob := r.drive(0, 0), r.drive(0, 10)
	e := bob.Controlled()
	give(r.World(), e, secret{})
	client.SetInput(bob.Client, pedals{X: 1, Plan: 77})
	client.SetInput(bob.Client, vote{For: 99})
	sent := sharedInputs(ann, e)
	r.Run(time.Second)
	require.EqualValues(t, 99, part[secret](r.World(), e).Code)
	assert.Equal(t, [][]int32{{0, 0, 0, 0}, {1, 0, 0, 0}}, slices.CompactFunc(*sent, slices.Equal), "X, Y and Dash, no Plan, and no vote")

	strip[car](r.World(), e)
	r.Run(time.Second)
	assert.Nil(t, (*sent)[len(*sent)-1], "nobody else predicts it now")
}

func TestInputsGiveNoHiddenEntityAway(t *testing.T) {
	for name, hide := range map[string]func(r *rink, e ecs.Entity, fog *ecs.Entity){
		"by the visibility rule": func(r *rink, e ecs.Entity, fog *ecs.Entity) {
			*fog = e
			r.Game().Reconsider(e)
		},
		"for lack of a public component": func(r *rink, e ecs.Entity, _ *ecs.Entity) {
			give(r.World(), e, secret{})
			strip[discBody](r.World(), e)
			strip[discMotion](r.World(), e)
			strip[engine](r.World(), e)
			strip[car](r.World(), e)
		},
	} {
		t.Run(name, func(t *testing.T) {
			var fog ecs.Entity
			r := newRink(t, servertest.Config{Setup: func(g *netsys.Game) {
				netsys.ReplicateToOwner[secret](g)
				netsys.PredictAll[secret](g)
				g.SetVisibility(func(_ *netsys.Player, e ecs.Entity) bool { return e != fog })
			}}, servertest.Link{RTT: 50 * ms})
			ann, bob := r.drive(0, 0), r.drive(0, 10)
			e := bob.Controlled()
			require.True(t, ann.Predicted(e))
			client.SetInput(bob.Client, pedals{X: 1, Dash: true})
			r.Do(func(netsys.Tick) { hide(r, e, &fog) })
			hidden := r.Sim().Session.Game().Now()
			heard := listen[whoosh](r.Server, ann, e)
			watch(ann, func() bool {
				assert.True(t, ann.Sim().Tick() < hidden || ann.Sim().Newest(e) == nil)
				return true
			})
			r.Run(2 * time.Second)
			assert.False(t, ann.World().Alive(e))
			assert.Empty(t, heard.played)
		})
	}
}
