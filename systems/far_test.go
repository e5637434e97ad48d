package systems_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/geom"
)

// farSlack is a few of float32's steps at 100 km, where each is 8 mm.
const farSlack = 0.05

// onEveryFarCourse runs a test far out along each axis, and where a course crosses into coarser floats.
func onEveryFarCourse(t *testing.T, boxes []geom.Box, test func(t *testing.T, c *course)) {
	for _, hz := range []int{20, 60, 128} {
		for _, distance := range []float32{16_383.3, 20_000.3, 32_766.7, 100_000.3} {
			for _, axis := range []geom.Vec3{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {Z: 1}, {Z: -1}, {X: 1, Y: 1, Z: 1}} {
				origin := axis.Scale(distance)
				t.Run(fmt.Sprintf("%dHz/%v", hz, origin), func(t *testing.T) { asBoxesAndAsMesh(t, *newCourse(hz, origin, boxes...), test) })
			}
		}
	}
}

func TestFarWalkerTakesStairs(t *testing.T) {
	for _, degrees := range []float32{0, -30} {
		onEveryFarCourse(t, staircase(), func(t *testing.T, c *course) {
			c.hold(1.5, heading(degrees))
			require.InDelta(t, 2, c.place().Y, farSlack)
			for range 2 * c.hz {
				c.step(heading(180))
				require.True(t, c.Has(components.Grounded))
			}
			assert.InDelta(t, 0, c.place().Y, farSlack)
		})
	}
}

func TestFarWalkerSlidesOverSeams(t *testing.T) {
	onEveryFarCourse(t, tiledCorridor(), func(t *testing.T, c *course) {
		c.Position, c.Bits = c.origin.Add(geom.Vec3{Y: 0.5}), 0
		c.hold(1.5, heading(-45))
		for range 3 * c.hz {
			c.step(heading(-45))
			require.InDelta(t, 6*geom.Direction(c.Yaw, 0).Z, c.Linear.Z, 0.01)
			require.InDelta(t, 0.6, c.place().X, farSlack)
			require.InDelta(t, 0.3, c.place().Y, farSlack)
			require.True(t, c.Has(components.Grounded))
		}
	})
}

func TestFarWalkerLandsAndRestsInACorner(t *testing.T) {
	walls := []geom.Box{block(1, 0, -9, 1.1, 3, 9), block(-9, 0, -1.1, 9, 3, -1)}
	onEveryFarCourse(t, walls, func(t *testing.T, c *course) {
		c.step(components.Input{Buttons: components.Jump})
		c.hold(3, heading(-45))
		c.requireStill(t, heading(-45))
		assert.InDelta(t, 0, c.place().Distance(geom.Vec3{X: 0.6, Z: -0.6}), 2*farSlack)
		assert.True(t, c.Has(components.Grounded))
	})
}
