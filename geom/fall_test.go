package geom_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/geom"
)

func TestAFallFollowsTheParabolaAtAnyTickRate(t *testing.T) {
	for _, hz := range []int{1, 20, 128} {
		at, velocity := geom.Vec3{}, geom.Vec3{X: 3, Y: 10}
		for range hz {
			var move geom.Vec3
			move, velocity = geom.Fall(velocity, 8, 1/float32(hz))
			at = at.Add(move)
		}
		assert.InDelta(t, 0, at.Distance(geom.Vec3{X: 3, Y: 10 - 8.0/2}), 1e-4)
		assert.InDelta(t, 2, velocity.Y, 1e-4)
	}
}
