package benchmark

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/netsys"
)

func TestPropsLieOnAMeshThatIsFarFromTheOrigin(t *testing.T) {
	slope := geom.NewMesh(geom.Triangle{{X: 1000, Y: 100}, {X: 1100, Y: 200}, {X: 1000, Y: 100, Z: 100}})
	var props *ecs.View[restingProp]
	s, err := sim.New(sim.Config{Session: session.Config{Setup: WithProps(func(g *netsys.Game) {
		g.SetLevel(slope)
		props = ecs.NewView[restingProp](g.World())
	}, 200)}})
	require.NoError(t, err)
	s.RunTicks(1)

	count := 0
	for _, p := range props.All() {
		count++
		at := p.Body.Position
		assert.InDelta(t, at.X-900, at.Y, 0.2)
		assert.Less(t, at.X-1000+at.Z, float32(100.2), "half of the bounds has no ground")
	}
	assert.Equal(t, 200, count)
}
