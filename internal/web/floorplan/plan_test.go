package floorplan

import (
	"encoding/xml"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/gltf"
)

func quad(a, b, c, d geom.Vec3) []geom.Triangle { return []geom.Triangle{{a, b, c}, {a, c, d}} }

// up is a square around the origin that faces up.
func up(half, y float32) []geom.Triangle {
	return quad(geom.Vec3{X: -half, Y: y, Z: -half}, geom.Vec3{X: -half, Y: y, Z: half}, geom.Vec3{X: half, Y: y, Z: half}, geom.Vec3{X: half, Y: y, Z: -half})
}

func down(half, y float32) []geom.Triangle {
	square := up(half, y)
	for i := range square {
		slices.Reverse(square[i][:])
	}
	return square
}

func wall(x, from, to float32) []geom.Triangle {
	return quad(geom.Vec3{X: x, Y: from, Z: -5}, geom.Vec3{X: x, Y: from, Z: 5}, geom.Vec3{X: x, Y: to, Z: 5}, geom.Vec3{X: x, Y: to, Z: -5})
}

func levelOf(triangles []geom.Triangle, markers ...gltf.Marker) *gltf.Level {
	mesh := geom.NewMesh(triangles...)
	return &gltf.Level{Mesh: mesh, Bounds: mesh.Bounds(), Triangles: len(triangles), Markers: markers}
}

func planOf(parts ...[]geom.Triangle) (p *plan, cellAt func(x float32) int) {
	triangles := slices.Concat(parts...)
	p = newPlan(newGrid(levelOf(triangles).Bounds, triangles), triangles)
	return p, func(x float32) int {
		column, row := p.locate(geom.Vec3{X: x})
		return int(row)*p.columns + int(column)
	}
}

func TestARoomShowsItsFloorAndNotItsRoof(t *testing.T) {
	ground, crate, roof := up(10, 0), slices.Concat(down(1, 0), up(1, 1)), slices.Concat(down(5, 4), up(5, 4.5))
	p, cellAt := planOf(ground, crate, roof)
	for x, want := range map[float32]struct{ floor, top float32 }{0: {1, 4.5}, 3: {0, 4.5}, 8: {0, 0}} {
		assert.Equal(t, want.floor, p.floors[cellAt(x)].height, x)
		assert.Equal(t, want.top, p.tops[cellAt(x)].height, x)
	}
}

func TestAFloorThatFacesDownIsStillShown(t *testing.T) {
	p, cellAt := planOf(down(10, 2))
	assert.Equal(t, float32(2), p.floors[cellAt(3)].height)
}

func TestAWallIsDrawnUnlessAPlayerCanPassIt(t *testing.T) {
	p, cellAt := planOf(up(10, 0), wall(1, 0, 3), wall(2, 2, 3), wall(3, -3, 0.1))
	assert.True(t, p.walls[cellAt(1)])
	assert.False(t, p.walls[cellAt(2)], "above a door")
	assert.False(t, p.walls[cellAt(3)], "below the floor")
}

func TestManyLargeTrianglesMakeTheGridCoarser(t *testing.T) {
	triangles := slices.Repeat(up(10, 0), 50_000)
	g := newGrid(levelOf(up(10, 0)).Bounds, triangles)
	assert.Less(t, g.columns*g.rows*len(triangles), 2*mostCells)
}

func textsOf(t *testing.T, picture []byte) []string {
	var svg struct {
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal(picture, &svg))
	assert.NotRegexp(t, "NaN|Inf|%!", regexp.MustCompile(`base64,[^"]*`).ReplaceAllString(string(picture), ""))
	return svg.Texts
}

func TestNamesStayText(t *testing.T) {
	const name = `</text><script>a&b</script>`
	picture := SVG(name, levelOf(up(10, 0), gltf.Marker{Name: name + "\x00"}))
	assert.Subset(t, textsOf(t, picture), []string{name, name + "\ufffd", "5 m"})
	assert.NotContains(t, string(picture), "<script")
}

func TestOddLevelsGiveASmallWholePicture(t *testing.T) {
	for name, level := range map[string]*gltf.Level{
		"empty":       levelOf(nil),
		"one wall":    levelOf(wall(0, 0, 1)),
		"tiny":        levelOf(up(1e-3, 0)),
		"huge":        levelOf(up(1e9, -1e9)),
		"far marker":  levelOf(up(1, 0), gltf.Marker{Name: "far", Position: geom.Vec3{X: 1e9}}),
		"all markers": levelOf(nil, slices.Repeat([]gltf.Marker{{Name: "bone"}}, 100_000)...),
	} {
		picture := SVG(name, level)
		assert.Contains(t, textsOf(t, picture), name)
		assert.Less(t, len(picture), 200_000, name)
	}
}
