package servertest_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestWhatACarMeetsMovesAtTheTouch(t *testing.T) {
	for name, place := range map[string]func(*rink) ecs.Entity{
		"a ball":       func(r *rink) ecs.Entity { return put[ball](r, 12, 0) },
		"a parked car": func(r *rink) ecs.Entity { return r.park(12, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			inEveryRink(t, func(t *testing.T, r *rink) {
				target, ann := place(r), r.drive(0, 0)
				own, other, before := watchDisc(ann, ann.Controlled()), watchDisc(ann, target), ann.Stats()
				client.SetInput(ann.Client, pedals{X: 1})
				r.Run(2 * time.Second)

				touch := slices.IndexFunc(*own, func(at geom.Vec2) bool { return at.X >= 12-2*discRadius })
				moved := slices.IndexFunc(*other, func(at geom.Vec2) bool { return at.X > 12 })
				assert.InDelta(t, topSpeed, ((*own)[touch-6].X-(*own)[touch-7].X)*60, 1)
				assert.Positive(t, moved)
				assert.LessOrEqual(t, moved, touch+1)
				var overlap float32
				for i := range *own {
					overlap = max(overlap, 2*discRadius-(*own)[i].Distance((*other)[i]))
				}
				assert.Less(t, overlap, float32(0.05))
				assert.Equal(t, before.Corrections, ann.Stats().Corrections)
				assert.Equal(t, before.Rollbacks, ann.Stats().Rollbacks)
				t.Logf("it moved %d frames after the touch, and the overlap was %.4f", moved-touch, overlap)
			})
		})
	}
}

func TestAHeadOnBumpWithSteadyInputsIsNotCorrected(t *testing.T) {
	inEveryRink(t, func(t *testing.T, r *rink) {
		ann, bob := r.drive(-25, 0), r.drive(25, 0.5)
		client.SetInput(ann.Client, pedals{X: 1})
		client.SetInput(bob.Client, pedals{X: -1})
		r.Run(time.Second)
		before := ann.Stats().Corrections + bob.Stats().Corrections
		path := watchDisc(ann, ann.Controlled())
		r.Run(3 * time.Second)

		least, _ := stepsOf(*path)
		assert.Negative(t, least, "they have met")
		assert.Equal(t, before, ann.Stats().Corrections+bob.Stats().Corrections)
	})
}

// errorsOf follows how far a client draws an entity from where the server has it at the time that is drawn. The function
// that it returns must wait until the server has got there.
func errorsOf(r *rink, c *servertest.Client, e ecs.Entity) func() []float32 {
	truth := map[history.Tick]geom.Vec2{}
	r.Sim().AroundTick = func(tick func()) {
		tick()
		truth[r.Sim().Session.Game().Now()] = discAt(r.World(), e)
	}
	r.RunTicks(2)
	path, times := watchDisc(c, e), watch(c, c.Sim().PredictedTime)
	return func() (errors []float32) {
		for i, at := range *times {
			if to, known := truth[at.Tick()+1]; known {
				actual := truth[at.Tick()].Lerp(to, float32(at-at.Tick().Instant())/float32(history.PerTick))
				errors = append(errors, actual.Distance((*path)[i]))
			}
		}
		return errors
	}
}

func TestAnotherPlayersSurpriseIsBlendedIn(t *testing.T) {
	for name, surprise := range map[string]pedals{"a swerve": {Y: 1}, "the first touch of the ball": {X: 1}} {
		t.Run(name, func(t *testing.T) {
			inEveryRink(t, func(t *testing.T, r *rink) {
				target, bob, ann := put[ball](r, 2.2, 0), r.drive(0, 0), r.drive(0, -30)
				watched := target
				if surprise.Y != 0 {
					watched = bob.Controlled()
					client.SetInput(bob.Client, pedals{X: -1})
					r.Run(time.Second)
				}
				measured := errorsOf(r, ann, watched)
				r.Run(100 * ms)
				client.SetInput(bob.Client, surprise)
				r.Run(time.Second)

				errors := measured()
				var madeUp float32
				for i := range errors[1:] {
					madeUp = max(madeUp, errors[i]-errors[i+1])
				}
				assert.LessOrEqual(t, madeUp, slices.Max(errors)/4+0.001)
				assert.True(t, slices.Max(errors) > 0.05 || r.link.RTT < 100*ms, "it was a surprise")
				assert.Less(t, errors[len(errors)-1], float32(0.001))
				t.Logf("of an error of %.3f, a step made up at most %.3f", slices.Max(errors), madeUp)

				r.stop(ann, bob)
				r.requireSameDiscs(ann)
				r.requireSameDiscs(bob)
			})
		})
	}
}

func TestACorrectionIsSpreadEvenlyInPositionAndHeading(t *testing.T) {
	inEveryRink(t, func(t *testing.T, r *rink) {
		target, ann := put[ball](r, 10, 0), r.drive(0, 0)
		bodies := watch(ann, func() discBody { return *part[discBody](ann.World(), target) })
		sizes := watch(ann, func() []client.Correction { return slices.Collect(ann.Corrections()) })
		r.Do(func(netsys.Tick) { give(r.World(), target, discBody{geom.Vec2{X: 12}, geom.Degrees(60)}) })
		r.Run(time.Second)

		assert.Equal(t, []client.Correction{{Entity: target, Distance: 2}}, slices.Concat(*sizes...))
		for i, b := range (*bodies)[1:] {
			assert.InDelta(t, 0.25, b.At.X-(*bodies)[i].At.X, 0.25)
			assert.InDelta(t, 7.5, (b.Heading - (*bodies)[i].Heading).Degrees(), 7.5)
		}
		r.requireSameDiscs(ann)
	})
}

func TestCorrectionsAboutDifferentAxesAddUpWithNoJump(t *testing.T) {
	type tumble struct {
		At   geom.Vec3 `net:"position"`
		Turn geom.Quat `net:"rotation"`
	}
	type top struct{ Body *tumble }
	s := servertest.New(t, servertest.Config{TickRate: 60, Setup: func(g *netsys.Game) {
		netsys.Replicate[tumble](g)
		netsys.PredictAll[tumble](g)
		g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction, Smoothing: time.Second})
		netsys.NewPredictedView[top](g)
		g.AddPredictedSystem(netsys.Movement, "rest", func(netsys.Tick) {})
	}})
	e, _ := ecs.NewView[top](s.World()).Spawn()
	ann := s.Join(servertest.ClientConfig{})
	s.Run(time.Second)
	path := watch(ann, func() geom.Quat { return part[tumble](ann.World(), e).Turn })
	axes := []geom.Vec3{{X: 1}, {Y: 1}, {Z: 1}}
	for _, axis := range axes {
		body := part[tumble](s.World(), e)
		body.Turn = geom.AxisAngle(axis, 1).Mul(body.Turn)
		s.Run(100 * ms)
	}
	s.Run(2 * time.Second)
	for i, turn := range (*path)[1:] {
		for _, axis := range axes {
			require.Less(t, turn.Rotate(axis).Distance((*path)[i].Rotate(axis)), float32(0.05), "frame %d", i)
		}
	}
	assert.Equal(t, part[tumble](s.World(), e), part[tumble](ann.World(), e))
}

func TestATeleportIsNotBlended(t *testing.T) {
	r := newRink(t, servertest.Config{}, servertest.Link{RTT: 100 * ms})
	target, ann := put[ball](r, 10, 0), r.drive(0, 0)
	path := watchDisc(ann, target)
	corrections := watch(ann, func() []client.Correction { return slices.Collect(ann.Corrections()) })
	r.Do(func(netsys.Tick) {
		part[discBody](r.World(), target).At.X = 12
		r.Game().Teleport(target)
	})
	r.Run(time.Second)
	assert.Equal(t, []geom.Vec2{{X: 10}, {X: 12}}, slices.Compact(*path))
	assert.Equal(t, []client.Correction{{Entity: target, Distance: 2, Teleport: true}}, slices.Concat(*corrections...))
}

func TestAnEntityThatIsNotPredictedIsImmovable(t *testing.T) {
	r := newRink(t, servertest.Config{}, servertest.Link{RTT: 400 * ms})
	post, ann := put[pillar](r, 2.5, 0), r.drive(0, 0)
	client.SetInput(ann.Client, pedals{X: 1})
	r.Run(350 * ms)
	assert.False(t, ann.Predicted(post))
	assert.Equal(t, geom.Vec2{X: 2.5}, discAt(ann.World(), post))
	assert.InDelta(t, 0.5, discAt(ann.World(), ann.Controlled()).X, 0.15)
}

func TestContactsComeOutTheSameWhateverOrderTheRowsAreIn(t *testing.T) {
	r := newRink(t, servertest.Config{TickRate: 60, CheckDeterminism: true}, servertest.Link{RTT: 100 * ms})
	for i := range 9 {
		// The server alone has these in two tables.
		if e := put[ball](r, 6+2.01*float32(i/3), 2.01*float32(i%3-1)+0.3); i%2 == 0 {
			give(r.World(), e, label{})
		}
	}
	ann := r.drive(0, 0)
	before := ann.Stats()
	client.SetInput(ann.Client, pedals{X: 1})
	r.Run(2 * time.Second)
	assert.Equal(t, 10, ann.Stats().PredictedEntities)
	assert.Equal(t, before.Rollbacks, ann.Stats().Rollbacks)
}

func TestPredictedCodeHasTheSameTimeAndRandomNumbersOnBothSides(t *testing.T) {
	r := newRink(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Predict(g, func(s netsys.Step, _ pedals, d driver2D) {
			d.Engine.Fuel = float32(s.Time.Seconds()) + s.Rand.Float32() + float32(s.Number%7)
		})
		discs := netsys.NewPredictedView[disc](g)
		g.AddPredictedSystem(netsys.Gameplay, "wind", func(t netsys.Tick) {
			gust := t.Rand.Range(-1, 1) + float32(t.Number%3) + float32(t.Time.Seconds())
			for e, d := range discs.All() {
				d.Motion.Velocity.Y = gust + float32(g.TeamOf(e))
			}
		})
	}}, servertest.Link{RTT: 200 * ms})
	ann, bob := r.drive(0, 0), r.drive(10, 0)
	r.Player(bob).SetTeam(2)
	r.Run(time.Second)
	before := ann.Stats().Rollbacks + bob.Stats().Rollbacks
	r.Run(5 * time.Second)
	assert.Equal(t, before, ann.Stats().Rollbacks+bob.Stats().Rollbacks)
}

func TestAPredictedViewCountsWhatItWouldVisit(t *testing.T) {
	var discs *netsys.PredictedView[disc]
	r := newRink(t, servertest.Config{Setup: func(g *netsys.Game) { discs = netsys.NewPredictedView[disc](g) }}, servertest.Link{})
	first := put[ball](r, 0, 0)
	put[puck](r, 5, 0)
	assert.Equal(t, 2, discs.Len())
	r.World().Despawn(first)
	assert.Equal(t, 1, discs.Len())
}

// lagOf is how long after a press a client first draws its car moving.
func lagOf(r *rink, c *servertest.Client) time.Duration {
	from, start := discAt(c.World(), c.Controlled()), r.Now()
	client.SetInput(c.Client, pedals{X: 1})
	r.RunUntil(time.Second, func() bool { return discAt(c.World(), c.Controlled()) != from })
	return r.Now() - start
}

func TestInputDelayTradesRollbackForLag(t *testing.T) {
	for name, c := range map[string]struct {
		settings  netsys.Sync
		rtt, want time.Duration
	}{
		"none by default":             {netsys.Sync{Mode: netsys.SharedPrediction}, 200 * ms, 0},
		"fixed":                       {netsys.Sync{Mode: netsys.SharedPrediction, InputDelay: 50 * ms}, 200 * ms, 50 * ms},
		"fixed, on a shorter link":    {netsys.Sync{Mode: netsys.SharedPrediction, InputDelay: 150 * ms}, 10 * ms, 150 * ms},
		"following the link":          {netsys.Sync{Mode: netsys.SharedPrediction, MaxInputDelay: 100 * ms}, 60 * ms, 60 * ms},
		"following it up to a limit":  {netsys.Sync{Mode: netsys.SharedPrediction, MaxInputDelay: 100 * ms}, 200 * ms, 100 * ms},
		"beyond the reach of predict": {netsys.Sync{Mode: netsys.SharedPrediction, MaxPrediction: 100 * ms}, 300 * ms, 220 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRink(t, servertest.Config{TickRate: 60, Setup: func(g *netsys.Game) { g.SetSync(c.settings) }}, servertest.Link{RTT: c.rtt})
			target, ann := put[ball](r, 0, 30), r.drive(0, 0)
			before := ann.Stats()
			assert.InDelta(t, c.want, before.InputDelay, float64(5*ms))
			assert.InDelta(t, c.want+17*ms, lagOf(r, ann), float64(18*ms))
			r.Run(time.Second)
			assert.Equal(t, before.Rollbacks, ann.Stats().Rollbacks, "each input is applied in its tick on both sides")

			path := watchDisc(ann, ann.Controlled())
			replayed := watch(ann, func() int { return ann.Sim().Prediction().Replayed })
			for range 30 {
				r.Do(func(netsys.Tick) { part[discBody](r.World(), target).At.X += 0.1 })
			}
			least, most := stepsOf(*path)
			assert.InDelta(t, topSpeed/60.0, least, 0.02)
			assert.InDelta(t, topSpeed/60.0, most, 0.02)
			assert.InDelta(t, max(c.rtt-c.want, 0).Seconds()*60+1, slices.Max(*replayed), 1.5)
		})
	}
}

func TestASlowClientGetsItsInputsThrough(t *testing.T) {
	for _, hz := range []int{1, 5, 20, 128} {
		for _, delay := range []time.Duration{0, 250 * ms} {
			for seed := range uint64(4) { // which sets the phase of the frames
				over := servertest.Link{RTT: 10 * ms, Loss: 0.03 * float64(seed%2)}
				r := newRink(t, servertest.Config{Seed: seed + 1, TickRate: hz, Setup: func(g *netsys.Game) {
					g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction, InputDelay: delay})
				}}, over)
				ann, e := r.Join(servertest.ClientConfig{Link: over, FPS: 10}), r.park(0, 0)
				r.Player(ann).Control(e)
				r.Run(10 * time.Second)
				client.SetInput(ann.Client, pedals{X: 1})
				r.Run(10 * time.Second)
				assert.InDelta(t, 90, part[engine](r.World(), e).Fuel, 1.5, "%d Hz, a delay of %v, seed %d", hz, delay, seed+1)
			}
		}
	}
}

func TestAFrameRunsABoundedNumberOfTicks(t *testing.T) {
	var ticks int
	r := newRink(t, servertest.Config{TickRate: 60, Setup: func(g *netsys.Game) {
		g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction, MaxPrediction: 100 * ms})
		g.AddPredictedSystem(netsys.Gameplay, "count", func(netsys.Tick) { ticks++ })
	}}, servertest.Link{RTT: 600 * ms, Jitter: 50 * ms, Loss: 0.2, Burst: 5})
	ann, bob := r.drive(0, 0), r.drive(0, 50)
	ann.Sim().BeforeFrame = func() { ticks = 0 }
	counts := watch(ann, func() int { return ticks })
	for i := range 20 {
		client.SetInput(bob.Client, pedals{X: int8(i%3 - 1)})
		[]func(time.Duration){ann.Stall, ann.Outage, r.Stall}[i%3](time.Duration(i) * 70 * ms)
		r.Run(2 * time.Second)
	}
	assert.Greater(t, slices.Max(*counts), 5)
	assert.LessOrEqual(t, slices.Max(*counts), 6+30, "MaxPrediction, and the 500 ms that it goes on without snapshots")
	r.stop(ann, bob)
	r.requireSameDiscs(ann)
}

func TestJoiningAnOldSessionRunsNoneOfItsTicks(t *testing.T) {
	var ticks int
	r := newRink(t, servertest.Config{TickRate: 60, Setup: func(g *netsys.Game) {
		g.AddPredictedSystem(netsys.Gameplay, "count", func(netsys.Tick) { ticks++ })
	}}, servertest.Link{})
	r.Run(time.Minute)
	ann := r.Connect(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * ms}})
	ann.Sim().BeforeFrame = func() { ticks = 0 }
	counts := watch(ann, func() int { return ticks })
	r.Run(3 * time.Second)
	assert.InDelta(t, 8, slices.Max(*counts), 4, "about a round trip")
}

func TestAFullPacketLeavesTheFarthestUnpredicted(t *testing.T) {
	r := newRink(t, servertest.Config{Setup: func(g *netsys.Game) {
		discs := netsys.NewPredictedView[disc](g)
		g.AddPredictedSystem(netsys.Gameplay, "shake", func(t netsys.Tick) {
			for e, d := range discs.All() {
				random := geom.NewRand(uint64(e), uint64(t.Number))
				d.Motion.Velocity, d.Body.Heading = geom.Vec2{Y: random.Range(-1, 1)}, geom.Angle(random.Uint64())
			}
		})
	}}, servertest.Link{RTT: 100 * ms})
	var balls []ecs.Entity
	for i := range 400 {
		balls = append(balls, put[ball](r, 3*float32(400-i), 0))
	}
	ann := r.drive(0, 0)
	r.Run(3 * time.Second)
	before := ann.Stats()
	counts := watch(ann, func() int { return ann.Stats().PredictedEntities })
	r.Run(5 * time.Second)

	nearest := slices.IndexFunc(balls, ann.Predicted)
	assert.Len(t, balls[nearest:], ann.Stats().PredictedEntities-1, "all from there on")
	assert.InDelta(t, 100, slices.Min(*counts), 70)
	assert.Less(t, slices.Max(*counts)-slices.Min(*counts), 10)
	assert.Equal(t, before.Corrections, ann.Stats().Corrections, "each that is predicted is in every snapshot")

	for _, e := range balls[50:] {
		r.World().Despawn(e)
	}
	r.Run(4 * time.Second)
	assert.Equal(t, 51, ann.Stats().PredictedEntities)
}

func TestPredictionGoesOnAfterAReconnect(t *testing.T) {
	r := newRink(t, servertest.Config{TickRate: 60, SnapshotEvery: 2}, servertest.Link{RTT: 100 * ms})
	target, ann, bob := put[ball](r, 0, 10), r.drive(0, 0), r.drive(30, 0)
	client.SetInput(ann.Client, pedals{X: -1})
	ann.Outage(4 * time.Second)
	r.push(target, 1, 0)
	r.Run(3 * time.Second)
	frozen := bob.Stats().Corrections
	r.Run(900 * ms)
	assert.Equal(t, frozen, bob.Stats().Corrections, "others do not step a frozen player")
	r.Run(5 * time.Second)
	require.EqualValues(t, 1, ann.Stats().Reconnects)

	before := ann.Stats().Corrections
	client.SetInput(ann.Client, pedals{Y: -1})
	r.Run(2 * time.Second)
	assert.Equal(t, before, ann.Stats().Corrections)
	r.stop(ann, bob)
	r.requireSameDiscs(ann)
	r.requireSameDiscs(bob)
}

func TestASpectatorPredictsNothing(t *testing.T) {
	r := newRink(t, servertest.Config{SpectatorDelay: 200 * ms}, servertest.Link{RTT: 100 * ms})
	target, ann := put[ball](r, 10, 0), r.drive(0, 0)
	sue := r.Join(servertest.ClientConfig{Spectate: true})
	client.SetInput(ann.Client, pedals{X: 1})
	r.Run(time.Second)
	assert.False(t, sue.Predicted(target))
	r.stop(ann)
	r.requireSameDiscs(sue)
}

func TestAPredictedSpawnIsHandedToAPredictedEntity(t *testing.T) {
	type thrown struct {
		Body   *discBody
		Motion *discMotion
		Ball   *ball
	}
	onEveryLink(t, func(t *testing.T, config servertest.Config, over servertest.Link) {
		config.Setup = func(g *netsys.Game) {
			balls := netsys.NewSpawner(g, func(dt float32, _ geom.Level, b thrown) bool {
				b.Body.At = b.Body.At.AddScaled(b.Motion.Velocity, dt)
				return true
			})
			netsys.Predict(g, func(s netsys.Step, _ pedals, d driver2D) {
				if d.Engine.Wait == uint8(g.TickRate()/4) {
					b := balls.Spawn(s)
					b.Body.At, b.Motion.Velocity = d.Body.At.Add(geom.Vec2{X: 3}), geom.Vec2{X: 12}
				}
			})
		}
		r := newRink(t, config, over)
		ann, bob := r.drive(0, 0), r.drive(0, 20)
		var path []geom.Vec2
		ann.OnFrame(func() {
			require.LessOrEqual(t, ecs.NewView[thrown](ann.World()).Len(), 1)
			for _, b := range ecs.NewView[thrown](ann.World()).All() {
				path = append(path, b.Body.At)
			}
		})
		client.SetInput(ann.Client, pedals{Dash: true})
		r.Run(60 * ms)
		client.SetInput(ann.Client, pedals{})
		require.NotEmpty(t, path, "it is there at once")
		r.Run(2 * time.Second)

		least, most := stepsOf(path)
		assert.InDelta(t, 0.2, least, 0.05)
		assert.InDelta(t, 0.2, most, 0.05)
		assert.Equal(t, 1, ecs.NewView[thrown](bob.World()).Len())
	})
}

func TestAPredictedTeleportIsDrawnAsOneJumpAndNeverCorrected(t *testing.T) {
	onEveryLink(t, func(t *testing.T, config servertest.Config, over servertest.Link) {
		config.Setup = func(g *netsys.Game) {
			discs := netsys.NewPredictedView[disc](g)
			g.AddPredictedSystem(netsys.Gameplay, "portal", func(netsys.Tick) {
				for e, d := range discs.All() {
					if d.Body.At.X > 10 && d.Body.At.Y == 0 {
						d.Body.At.Y = 2
						g.Teleport(e)
					}
				}
			})
		}
		r := newRink(t, config, over)
		ann := r.drive(0, 0)
		lanes := watch(ann, func() float32 { return discAt(ann.World(), ann.Controlled()).Y })
		client.SetInput(ann.Client, pedals{X: 1})
		r.Run(2 * time.Second)
		assert.Equal(t, []float32{0, 2}, slices.Compact(*lanes))
		assert.Zero(t, ann.Stats().Corrections)
	})
}

func TestInputOfIsThatOfTheTickOnBothSides(t *testing.T) {
	seen := map[bool]map[int64][]pedals{false: {}, true: {}}
	r := newRink(t, servertest.Config{Setup: func(g *netsys.Game) {
		discs := netsys.NewPredictedView[disc](g)
		g.AddPredictedSystem(netsys.Gameplay, "read", func(now netsys.Tick) {
			var inputs []pedals
			for e := range discs.All() {
				if in, ok := netsys.InputOf[pedals](g, e); ok {
					inputs = append(inputs, in)
				}
			}
			seen[(*game.Game)(g).Config().Client][int64(now.Number)] = inputs
		})
	}}, servertest.Link{RTT: 100 * ms})
	r.park(0, 50)
	ann := r.drive(0, 0)
	client.SetInput(ann.Client, pedals{X: 1, Plan: 7})
	r.Run(time.Second)
	last := int64(r.Game().Now().Number)
	assert.Equal(t, []pedals{{X: 1, Plan: 7}}, seen[false][last], "the parked car has none")
	for tick := last - 30; tick <= last; tick++ {
		assert.Equal(t, seen[false][tick], seen[true][tick], "tick %d", tick)
	}
}
