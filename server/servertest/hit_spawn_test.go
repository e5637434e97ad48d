package servertest_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

type rangeFlying struct {
	Body       *components.Transform
	Projectile *components.Projectile
}

// A rangeFlight is a projectile as one client draws it.
type rangeFlight struct {
	// path is how far downrange it was in each frame that showed it.
	path     []float32
	gaps     int
	replaced int
}

// rangeFollow watches for projectiles, and checks in each frame that there is at most one, and that the
// client's lists of changes say what its world does.
func rangeFollow(t *testing.T, c *rangeShooter) *rangeFlight {
	f, rockets := &rangeFlight{}, ecs.NewView[rangeFlying](c.World())
	var shown ecs.Entity
	c.watch = func() {
		require.LessOrEqual(t, rockets.Len(), 1)
		var now ecs.Entity
		for e, rocket := range rockets.All() {
			now, f.path = e, append(f.path, -rocket.Body.Position.Z)
		}
		var appeared, vanished []ecs.Entity
		if now != shown && now != 0 {
			appeared = []ecs.Entity{now}
		}
		if now != shown && shown != 0 {
			vanished = []ecs.Entity{shown}
		}
		require.Equal(t, appeared, slices.Collect(c.Appeared()))
		require.Equal(t, vanished, slices.Collect(c.Vanished()))
		for predicted, e := range c.Replaced() {
			require.Equal(t, []ecs.Entity{shown, now}, []ecs.Entity{predicted, e})
			f.replaced++
		}
		if shown == 0 && now != 0 && len(f.path) > 1 {
			f.gaps++
		}
		shown = now
	}
	return f
}

func TestShooterSeesOneProjectileOnOneUnbrokenPath(t *testing.T) {
	const perFrame = rangeRocketSpeed / 60.0
	for _, catchUp := range []time.Duration{0, 150 * time.Millisecond, time.Second} {
		for _, loss := range []float64{0, 0.05, 0.2} {
			t.Run(fmt.Sprintf("catching up %v, loss %v", catchUp, loss), func(t *testing.T) {
				r := rangeOpen(t, rangeConfig{Rules: rangeRocket(catchUp)})
				shooter := r.join(servertest.ClientConfig{Link: servertest.Link{RTT: 200 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: loss}})

				for range rangeRounds(8) {
					flight, corrections := rangeFollow(t, shooter), shooter.Stats().Corrections
					shooter.press(func() (geom.Vec3, bool) { return shooter.sees(shooter.Controlled()).Add(rangeAt(0, 1, -10)), true })
					// An unrelated correction comes before the server has heard of the projectile.
					r.gunner(shooter).Body.Position.X += 0.5
					r.Run(70 * time.Millisecond)
					require.NotEmpty(t, flight.path, "it is seen within a tick")
					r.Run(4 * time.Second)

					require.Greater(t, shooter.Stats().Corrections, corrections)
					require.Equal(t, 1, flight.replaced)
					require.Zero(t, flight.gaps)
					require.Less(t, flight.path[0], float32(0.5))
					require.Greater(t, flight.path[len(flight.path)-1], float32(57))
					for i := 1; i < len(flight.path); i++ {
						require.InDelta(t, perFrame, flight.path[i]-flight.path[i-1], 0.6*perFrame, "frame %d", i)
					}
				}
			})
		}
	}
}

func TestRefusedProjectileDisappears(t *testing.T) {
	for name, byGame := range map[string]bool{"by the game": true, "as clamped": false} {
		t.Run(name, func(t *testing.T) {
			rules := rangeRocket(0)
			rules.Clamped = netsys.RefuseClamped
			r := rangeOpen(t, rangeConfig{Config: servertest.Config{RewindStrict: !byGame}, Rules: rules})
			shooter := r.joinAt(200 * time.Millisecond)
			flight := rangeFollow(t, shooter)

			r.gunner(shooter).Gun.Jammed = byGame
			shot := shooter.fireAt(rangeAt(0, 1, -10))
			r.Run(300 * time.Millisecond)
			assert.Equal(t, shots.ResultRefused, shot.Outcome.Result())
			assert.NotEmpty(t, flight.path)
			assert.Zero(t, flight.replaced)
			assert.Zero(t, ecs.NewView[rangeFlying](shooter.World()).Len())
			assert.Zero(t, ecs.NewView[rangeFlying](r.World()).Len())
			assert.Empty(t, r.impacts)
		})
	}
}

func TestProjectileIsNeverDrawnBeyondTheWallThatStopsIt(t *testing.T) {
	for _, catchUp := range []time.Duration{0, time.Second} {
		for _, wall := range []float32{0.5, 3, 6, 8, 9, 11, 20} {
			r := rangeOpen(t, rangeConfig{Rules: rangeRocket(catchUp), Cover: []geom.Box{rangeBox(-5, 0, -wall-0.2, 5, 3, -wall)}})
			shooter := r.joinAt(200 * time.Millisecond)
			flight := rangeFollow(t, shooter)

			shooter.fireAt(rangeAt(0, 1, -10))
			r.Run(2 * time.Second)
			assert.Len(t, r.impacts, 1)
			assert.Zero(t, flight.gaps, "once it has ended it does not come back")
			assert.LessOrEqual(t, slices.Max(append(flight.path, 0)), wall, "catching up %v", catchUp)
		}
	}
}

func TestOthersSeeAllTheFlightOfAProjectileThatStartsLate(t *testing.T) {
	r := rangeOpen(t, rangeConfig{Rules: rangeRocket(0)})
	shooter, other := r.joinAt(200*time.Millisecond), r.joinAt(50*time.Millisecond)
	flight := rangeFollow(t, other)

	shooter.fireAt(rangeAt(0, 1, -10))
	r.Run(time.Second)
	require.NotEmpty(t, flight.path)
	assert.Less(t, flight.path[0], float32(0.4))
	assert.Zero(t, flight.replaced)
}
