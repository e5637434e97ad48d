package servertest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestSlidingDoorStandsWhereTheShooterSawIt(t *testing.T) {
	r := rangeOpen(t, rangeConfig{})
	shooter := r.joinAt(200 * time.Millisecond)
	target := r.place(rangeAt(0, 0, -10), geom.Vec3{})
	door := r.placeSolid(rangeAt(0, 1.5, -5), rangeAt(0.6, 1.5, 0.1))
	r.script = func(t netsys.Tick) { r.solid(door).Body.Position.X = 1.5 * geom.Sin(0.25*float32(t.Number)) }
	r.Run(time.Second)

	// Each key is what was hit, and whether the door is in the way by the time of the result.
	seen := map[[2]bool]bool{}
	for range 30 {
		shot := shooter.fireOn(target, rangeEye)
		require.Equal(t, shot.drawn.Entity, shot.Hit.Entity)
		x := r.solid(door).Body.Position.X
		seen[[2]bool{shot.Hit.Entity == door, x > -0.6 && x < 0.6}] = true
	}
	assert.True(t, seen[[2]bool{true, false}], "a door that has since opened stops a shot")
	assert.True(t, seen[[2]bool{false, true}], "a door that has since closed lets one through")
}

func TestCrateIsIntactOrBrokenAsTheShooterSawIt(t *testing.T) {
	intact := rangeAt(1, 1, 1)
	for name, c := range map[string]struct {
		before geom.Vec3
		change func(r *rangeRig, crate ecs.Entity)
		first  shots.Outcome
	}{
		"broken":    {intact, func(r *rangeRig, e ecs.Entity) { r.solid(e).Solid.Half = geom.Vec3{} }, shots.Struck},
		"despawned": {intact, func(r *rangeRig, e ecs.Entity) { r.World().Despawn(e) }, shots.TargetGone},
		"mended":    {geom.Vec3{}, func(r *rangeRig, e ecs.Entity) { r.solid(e).Solid.Half = intact }, shots.Struck},
	} {
		t.Run(name, func(t *testing.T) {
			r := rangeOpen(t, rangeConfig{})
			shooter := r.join(servertest.ClientConfig{FPS: 240, Link: servertest.Link{RTT: 150 * time.Millisecond}})
			target := r.place(rangeAt(0, 0, -10), geom.Vec3{})
			crate := r.placeSolid(rangeAt(0, 1, -5), c.before)
			var changed history.Tick
			r.Do(func(t netsys.Tick) {
				c.change(r, crate)
				changed = history.Tick(t.Number)
			})

			during := shooter.await(shooter.press(func() (geom.Vec3, bool) {
				return rangeAt(0, 1, -10), shooter.Sim().RenderTime().At >= changed.Instant()-history.PerTick/2
			}))
			after := shooter.fireOn(target, rangeEye)

			assert.Equal(t, c.first, during.Outcome)
			assert.Equal(t, c.before == intact, during.Hit.Entity == crate)
			assert.NotEqual(t, during.Hit.Entity, after.Hit.Entity)
			for _, shot := range []*rangeShot{during, after} {
				assert.Equal(t, shot.drawn.Entity, shot.Hit.Entity)
				assert.InDelta(t, shot.drawn.Distance, shot.Hit.Distance, 0.001)
			}
		})
	}
}

func TestTargetThatHasReachedCoverIsSparedOnlyIfTheWeaponSaysSo(t *testing.T) {
	for spare, outcome := range map[bool]shots.Outcome{false: shots.Struck, true: shots.TargetSpared} {
		r := rangeOpen(t, rangeConfig{Rules: netsys.WeaponRules{SpareBehindCover: spare}, Cover: []geom.Box{rangeBox(0, 0, -9, 20, 3, -8.5)}})
		shooter := r.joinAt(200 * time.Millisecond)
		target := r.place(rangeAt(-9, 0, -10), geom.Vec3{X: 6})

		assert.Equal(t, shots.Struck, shooter.fireOn(target, rangeEye).Outcome, "in the open")
		shot := shooter.await(shooter.press(func() (geom.Vec3, bool) {
			return shooter.sees(target).Add(rangeEye), shooter.sees(target).X > -0.6
		}))
		require.Equal(t, target, shot.drawn.Entity)
		assert.Equal(t, outcome, shot.Outcome)
	}
}

func TestSparingLeavesAShoulderThatSticksOutToBeHit(t *testing.T) {
	r := rangeOpen(t, rangeConfig{Rules: netsys.WeaponRules{SpareBehindCover: true}, Cover: []geom.Box{rangeBox(0, 0, -9, 20, 3, -8.5)}})
	shooter := r.joinAt(100 * time.Millisecond)
	target := r.place(rangeAt(0.1, 0, -10), geom.Vec3{})

	shot := shooter.fireOn(target, rangeAt(-0.2, 1, 0))
	require.Equal(t, target, shot.drawn.Entity)
	assert.Equal(t, shots.Struck, shot.Outcome)
}

func TestSparingCoversATargetThatHasDucked(t *testing.T) {
	r := rangeOpen(t, rangeConfig{Rules: netsys.WeaponRules{SpareBehindCover: true}, Cover: []geom.Box{rangeBox(-5, 0, -9, 5, 1.3, -8.5)}})
	shooter := r.joinAt(100 * time.Millisecond)
	target := r.place(rangeAt(0, 0, -10), geom.Vec3{})

	*r.target(target).Hitboxes = r.crouched
	shot := shooter.fireOn(target, geom.Vec3{Y: 1.65})
	require.Equal(t, "head", shot.drawn.Part)
	assert.Equal(t, shots.TargetSpared, shot.Outcome)
}

func TestUnseenTargetIsHitOnlyIfTheWeaponSaysSo(t *testing.T) {
	for hitUnseen, outcome := range map[bool]shots.Outcome{false: shots.MetNothing, true: shots.Struck} {
		r := rangeOpen(t, rangeConfig{Rules: netsys.WeaponRules{HitUnseen: hitUnseen}})
		shooter := r.joinAt(150 * time.Millisecond)
		target := r.place(rangeAt(0, 0, -10), geom.Vec3{})
		r.visible = func(e ecs.Entity) bool { return e != target }
		r.Do(func(netsys.Tick) { r.Game().Reconsider(target) })

		assert.Equal(t, shots.Struck, shooter.fireOn(target, rangeEye).Outcome, "it is hidden by now, but was still on the screen")
		r.Run(time.Second)
		shot := shooter.fireAt(rangeAt(0, 1, -10))
		require.Zero(t, shot.drawn.Entity)
		assert.Equal(t, outcome, shot.Outcome)
	}
}
