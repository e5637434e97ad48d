package servertest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestRewoundPoseIsTheDrawnPose(t *testing.T) {
	for _, c := range []struct {
		rtt            time.Duration
		fps, hz, every int
	}{
		{0, 60, 20, 1}, {20 * time.Millisecond, 144, 20, 1}, {73 * time.Millisecond, 30, 20, 1}, {100 * time.Millisecond, 61, 20, 1}, {200 * time.Millisecond, 47, 20, 1},
		{100 * time.Millisecond, 15, 20, 1}, {100 * time.Millisecond, 60, 60, 3}, {100 * time.Millisecond, 60, 128, 1}, {100 * time.Millisecond, 60, 5, 1},
	} {
		t.Run(fmt.Sprintf("%v, %d fps, %d Hz, every %d", c.rtt, c.fps, c.hz, c.every), func(t *testing.T) {
			r := rangeOpen(t, rangeConfig{Config: servertest.Config{TickRate: c.hz, SnapshotEvery: c.every}})
			shooter := r.join(servertest.ClientConfig{FPS: c.fps, Link: servertest.Link{RTT: c.rtt, Jitter: c.rtt / 20}})
			target := r.zigzag()

			hits, rounds := 0, 2*rangeRounds(20)
			for i := range rounds {
				r.Run(time.Duration(i) * 7 * time.Millisecond)
				// The shots graze the body's edge, a centimetre inside and outside in turn.
				edge := 0.29 + 0.02*float32(i%2)
				shot := shooter.await(shooter.press(func() (geom.Vec3, bool) {
					chest := shooter.sees(target).Add(rangeEye)
					return chest.AddScaled(chest.Sub(rangeEye).Cross(geom.Vec3{Y: 1}).Normalize(), edge), true
				}))
				require.Equal(t, rewind.NotClamped, shot.Clamp)
				require.Less(t, shot.poseError(t, target), float32(0.0001))
				require.Equal(t, shot.drawn.Entity, shot.Hit.Entity)
				if shot.Outcome == shots.Struck {
					hits++
				}
			}
			assert.Equal(t, rounds/2, hits)
			assert.EqualValues(t, rangeHealth-hits, r.target(target).Health.Points, "the result applies to the present")
		})
	}
}

func TestGuessedAndRecoveringFramesAreHitAsDrawn(t *testing.T) {
	for name, wanted := range map[string]func(history.RenderTime) bool{
		"extrapolated": func(v history.RenderTime) bool { return v.To == v.From && v.At > (v.From+2).Instant() },
		"recovering":   func(v history.RenderTime) bool { return v.FadeWeight > 0 },
		"across a gap": func(v history.RenderTime) bool { return v.To > v.From+1 },
	} {
		t.Run(name, func(t *testing.T) {
			r := rangeOpen(t, rangeConfig{})
			shooter := r.joinAt(60 * time.Millisecond)
			target := r.zigzag()

			for range rangeRounds(12) {
				r.Run(530 * time.Millisecond)
				shooter.cut(shooter.Sim().Link.Down, 300*time.Millisecond)
				shot := shooter.await(shooter.press(func() (geom.Vec3, bool) {
					return shooter.sees(target).Add(rangeEye), wanted(shooter.Sim().RenderTime())
				}))
				require.Equal(t, shot.rendered, shot.RenderTime)
				require.Less(t, shot.poseError(t, target), float32(0.0001))
				require.Equal(t, shots.Struck, shot.Outcome)
			}
			assert.Zero(t, r.stats().FalseClaims)
		})
	}
}

func TestShotOfARunningShooterStartsWhereItWasDrawn(t *testing.T) {
	r := rangeOpen(t, rangeConfig{})
	shooter := r.join(servertest.ClientConfig{FPS: 77, Link: servertest.Link{RTT: 120 * time.Millisecond}})
	target := r.zigzag()

	for i := range rangeRounds(20) {
		shooter.strafe = int8(1 - i%2*2)
		r.Run(90 * time.Millisecond)
		shot := shooter.fireOn(target, geom.Vec3{Y: 1.65})
		require.Equal(t, shot.eye, shot.Path.From)
		require.Equal(t, "head", shot.Hit.Part)
	}
}

func TestShapeAndPositionComeFromTheSameMoment(t *testing.T) {
	r := rangeOpen(t, rangeConfig{})
	shooter := r.joinAt(150 * time.Millisecond)
	target := r.place(rangeAt(-5, 0, -10), geom.Vec3{X: 6})
	var crouchedAt history.Tick
	r.Do(func(t netsys.Tick) { *r.target(target).Hitboxes, crouchedAt = r.crouched, history.Tick(t.Number) })
	atHeadHeight := func(from history.Tick) *rangeShot {
		return shooter.await(shooter.press(func() (geom.Vec3, bool) {
			return shooter.sees(target).Add(geom.Vec3{Y: 1.65}), shooter.Sim().RenderTime().From >= from
		}))
	}

	before := atHeadHeight(crouchedAt - 1)
	require.Equal(t, crouchedAt, before.RenderTime.To, "the target crouches one tick after the render time")
	assert.Equal(t, "head", before.Hit.Part)
	assert.Equal(t, r.crouched.Set, before.Targets[0].Present.Set)
	assert.Equal(t, shots.MetNothing, atHeadHeight(crouchedAt).Outcome)
}

func TestTurnedHitboxesAreHitAsDrawn(t *testing.T) {
	for _, turned := range []string{"yaw", "rotation"} {
		t.Run(turned, func(t *testing.T) {
			r := rangeOpen(t, rangeConfig{})
			shooter := r.joinAt(150 * time.Millisecond)
			target := r.place(rangeAt(0, 1, -10), geom.Vec3{})
			*r.target(target).Hitboxes = r.plank
			rotations := ecs.NewComponent[components.Rotation](r.World())
			r.script = func(t netsys.Tick) {
				if turned == "yaw" {
					r.target(target).Body.Yaw += geom.Degrees(20)
				} else {
					rotations.Set(target, components.Rotation{Value: geom.AxisAngle(geom.Vec3{Z: 1}, 0.2*float32(t.Number))})
				}
			}
			r.Run(time.Second)

			outcomes := map[shots.Outcome]int{}
			for range 40 {
				shot := shooter.fireOn(target, geom.Vec3{X: 0.5})
				require.Equal(t, shot.drawn.Part, shot.Hit.Part)
				require.InDelta(t, shot.drawn.Distance, shot.Hit.Distance, 0.002)
				outcomes[shot.Outcome]++
			}
			assert.Positive(t, outcomes[shots.Struck])
			assert.Positive(t, outcomes[shots.MetNothing])
		})
	}
}

func TestNewLifeTakesNoDamageFromAShotAtTheOld(t *testing.T) {
	old, reborn := rangeAt(-2, 0, -10), rangeAt(2, 0, -10)
	for name, c := range map[string]struct {
		aim     geom.Vec3
		outcome shots.Outcome
	}{
		"at the old place": {old, shots.TargetGone},
		"at the midpoint":  {old.Lerp(reborn, 0.5), shots.MetNothing},
		"at the new place": {reborn, shots.MetNothing},
	} {
		for _, sameEntity := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", same entity ", sameEntity), func(t *testing.T) {
				r := rangeOpen(t, rangeConfig{})
				shooter := r.join(servertest.ClientConfig{FPS: 240, Link: servertest.Link{RTT: 150 * time.Millisecond}})
				target := r.place(old, geom.Vec3{})
				var died history.Tick
				r.Do(func(t netsys.Tick) {
					if died = history.Tick(t.Number); !sameEntity {
						r.World().Despawn(target)
						target, _ = r.targets.Spawn()
					}
					life := r.target(target)
					life.Body.Position, *life.Hitboxes, life.Health.Points = reborn, r.standing, rangeHealth
					r.Game().Teleport(target)
				})

				// Halfway into the tick of the jump, a blended body would be at the midpoint.
				shot := shooter.await(shooter.press(func() (geom.Vec3, bool) {
					return c.aim.Add(rangeEye), shooter.Sim().RenderTime().At >= died.Instant()-history.PerTick/2
				}))
				require.Equal(t, died, shot.RenderTime.To)
				assert.Equal(t, c.outcome, shot.Outcome)
				assert.Equal(t, shot.drawn.Entity, shot.Hit.Entity)
				assert.EqualValues(t, rangeHealth, r.target(target).Health.Points)
			})
		}
	}
}

func TestSecondShotOfATickFindsARespawnedTargetGone(t *testing.T) {
	r := rangeOpen(t, rangeConfig{})
	shooters := []*rangeShooter{r.joinAt(50 * time.Millisecond), r.joinAt(50 * time.Millisecond)}
	target := r.place(rangeAt(0, 0, -10), geom.Vec3{})
	for _, c := range shooters {
		c.OnFrame(func() { client.SetInput(c.Client.Client, rangeInput{Fire: 1, Aim: geom.Vec3{Z: -1}}) })
	}
	r.Run(time.Second)
	r.onShot = func(shot netsys.Shot) {
		if shot.Outcome == netsys.Struck {
			r.Game().Teleport(target)
		}
	}

	r.RunTicks(1)
	records := r.Sim().Session.Game().State().Shots.Records
	require.Len(t, records, 2)
	assert.Equal(t, []shots.Outcome{shots.Struck, shots.TargetGone}, []shots.Outcome{records[0].Outcome, records[1].Outcome})
}
