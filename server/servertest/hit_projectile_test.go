package servertest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/netsys"
)

const rangeRocketSpeed = 20

func rangeRocket(catchUp time.Duration) netsys.WeaponRules {
	return netsys.WeaponRules{Name: "rocket", Range: 60, Radius: 0.1, Speed: rangeRocketSpeed, CatchUp: catchUp}
}

func TestProjectileCatchesUpNoMoreThanItsRulesAllow(t *testing.T) {
	for _, catchUp := range []time.Duration{0, 120 * time.Millisecond, time.Second} {
		r := rangeOpen(t, rangeConfig{Rules: rangeRocket(catchUp)})
		shooter := r.joinAt(200 * time.Millisecond)

		shot := shooter.fireAt(rangeAt(0, 1, -10))
		flown := rangeRocketSpeed * min(catchUp, shot.age()).Seconds()
		report := r.report(shot.Record)
		assert.Equal(t, "launched", report.Outcome)
		assert.True(t, report.Projectile)
		assert.Equal(t, [3]float64{0, 0, -1}, report.Direction)
		assert.InDelta(t, flown, report.Range, 0.002)
		rockets := ecs.NewView[rangeFlying](r.World())
		require.Equal(t, 1, rockets.Len())
		for _, rocket := range rockets.All() {
			assert.InDelta(t, -flown, rocket.Body.Position.Z, 0.002)
		}
	}
}

func TestOnlyAProjectileThatCatchesUpMeetsWhatHasSinceMovedOn(t *testing.T) {
	for catchUp, struck := range map[time.Duration]bool{0: false, time.Second: true} {
		r := rangeOpen(t, rangeConfig{Rules: rangeRocket(catchUp)})
		shooter := r.joinAt(200 * time.Millisecond)
		target := r.place(rangeAt(-6, 0, -4), geom.Vec3{X: 6})

		// The shooter leads the target by the 200 ms of the flight.
		shot := shooter.await(shooter.press(func() (geom.Vec3, bool) { return rangeAt(0, 1, -4), shooter.sees(target).X >= -1.1 }))
		assert.Equal(t, struck, shot.Hit.Entity == target)
		assert.Equal(t, struck, strings.HasPrefix(r.report(shot.Record).Reason, "While catching up, the projectile hit the body"))
		assert.Equal(t, history.Rate{Hz: 20}.Duration(shot.rendered.At), shot.Requested, "the record keeps the time that the client asked for")
		r.Run(4 * time.Second)
		assert.Equal(t, struck, len(r.impacts) == 1)
		assert.Zero(t, ecs.NewView[rangeFlying](r.World()).Len())
	}
}

func TestProjectileLandsWithARecordThatNamesItsLaunch(t *testing.T) {
	r := rangeOpen(t, rangeConfig{Rules: rangeRocket(100 * time.Millisecond)})
	shooter := r.joinAt(100 * time.Millisecond)
	target := r.place(rangeAt(0, 0, -20), geom.Vec3{})

	shot := shooter.fireOn(target, rangeEye)
	r.Run(2 * time.Second)
	records := r.records()
	require.Len(t, records, 2)
	assert.Equal(t, fmt.Sprintf("The projectile of shot %d hit the body of entity %v.", shot.ID, target), r.report(records[1]).Reason)
	require.Len(t, r.impacts, 1)
	assert.InDelta(t, -19.6, r.impacts[0].Point.Z, 0.001)
	assert.EqualValues(t, 1, r.stats().Shots)
}

func TestProjectileThatPassesAVanishedTargetStillMeetsTheWallBehind(t *testing.T) {
	rules := rangeRocket(time.Second)
	rules.Speed = 200
	r := rangeOpen(t, rangeConfig{Rules: rules, Cover: []geom.Box{rangeBox(-5, 0, -1.2, 5, 3, -1.1)}})
	shooter := r.joinAt(200 * time.Millisecond)
	target := r.place(rangeAt(0, 0, -0.6), geom.Vec3{})

	r.World().Despawn(target)
	shot := shooter.fireOn(target, rangeEye)
	assert.Equal(t, shots.MetLevel, shot.Outcome)
	assert.InDelta(t, 1, shot.Hit.Distance, 0.001)
}

func TestFastProjectileEndsAtItsRange(t *testing.T) {
	for _, catchUp := range []time.Duration{0, time.Second} {
		for distance, impacts := range map[float32]int{12.3: 1, 12.5: 0} {
			r := rangeOpen(t, rangeConfig{Rules: netsys.WeaponRules{Range: 12, Radius: 0.1, Speed: 900, CatchUp: catchUp}})
			shooter := r.joinAt(100 * time.Millisecond)
			target := r.place(rangeAt(0, 0, -distance), geom.Vec3{})

			shooter.fireOn(target, rangeEye)
			r.Run(time.Second)
			assert.Len(t, r.impacts, impacts, "at %v m, catching up %v", distance, catchUp)
		}
	}
}

func TestProjectileFallsAlikeWhetherOrNotItCatchesUp(t *testing.T) {
	for _, catchUp := range []time.Duration{0, time.Second} {
		rules := rangeRocket(catchUp)
		rules.Gravity = 2
		r := rangeOpen(t, rangeConfig{Rules: rules, Cover: []geom.Box{rangeBox(-50, -1, -50, 50, -0.1, 50)}})

		r.joinAt(200 * time.Millisecond).fireAt(rangeAt(0, 1, -10))
		r.Run(2 * time.Second)
		require.Len(t, r.impacts, 1)
		assert.InDelta(t, -20, r.impacts[0].Point.Z, 0.02, "a metre's fall takes a second")
	}
}
