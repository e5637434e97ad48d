package systems_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
	"github.com/retick/retick/systems"
)

func TestMeshWallHidesWhatItsGapShows(t *testing.T) {
	var wall []geom.Triangle
	for _, side := range []float32{-1, 1} {
		a, b, c, d := geom.Vec3{X: side, Y: -1}, geom.Vec3{X: 60 * side, Y: -1}, geom.Vec3{X: 60 * side, Y: 6}, geom.Vec3{X: side, Y: 6}
		wall = append(wall, geom.Triangle{a, b, c}, geom.Triangle{a, c, d})
	}
	level := geom.NewMesh(wall...)
	// The last stands so near to the wall that looking ahead would take it through.
	places := []geom.Vec3{{Z: 10}, {Z: -10}, {X: 20, Z: -10}, {X: 20, Z: 0.5}}
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Replicate[components.Transform](g)
		g.SetLevel(level)
		g.SetVisibility(systems.LineOfSight(g, systems.Sight{Level: level}))
		bodies := ecs.NewView[struct{ Body *components.Transform }](g.World())
		g.OnJoin(func(p *netsys.Player) {
			e, row := bodies.Spawn()
			row.Body.Position = places[p.ID()-1]
			p.Control(e)
		})
	}})
	join := func() *servertest.Client { return s.Join(servertest.ClientConfig{}) }
	viewer, inGap, behind, atWall := join(), join(), join(), join()
	s.Run(time.Second)

	assert.True(t, viewer.World().Alive(inGap.Controlled()))
	assert.True(t, viewer.World().Alive(atWall.Controlled()))
	assert.False(t, viewer.World().Alive(behind.Controlled()))
	assert.False(t, atWall.World().Alive(behind.Controlled()))
}
