package gltf_test

import (
	"runtime/debug"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/gltf"
)

func TestANodeScalesThenRotatesThenMovesWithinItsParent(t *testing.T) {
	f := oneTriangle().set("nodes", list{
		object{"children": list{1, 2}, "matrix": list{0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1}},
		object{"mesh": 0},
		object{"mesh": 0, "translation": list{0, 0, 5}, "rotation": list{0.5, 0.5, 0.5, 0.5}, "scale": list{2, 3, 1}},
	})
	assert.ElementsMatch(t, []geom.Triangle{
		triangle(10, 0, 0, 10, 1, 0, 9, 0, 0),
		triangle(10, 0, 5, 8, 0, 5, 10, 0, 8),
	}, trianglesOf(f.load(t)))
}

func TestAMirroredTriangleKeepsItsFront(t *testing.T) {
	level := oneTriangle().set("nodes.0.scale", list{-1, 1, 1}).load(t)
	assert.Equal(t, []geom.Triangle{triangle(0, 0, 0, 0, 1, 0, -1, 0, 0)}, trianglesOf(level))
}

func TestTheDefaultSceneIsReadOrElseTheFirst(t *testing.T) {
	f := oneTriangle()
	f.add("scenes", object{"nodes": list{0, f.add("nodes", object{"mesh": 0})}})
	f.add("scenes", object{})
	assert.Equal(t, 2, f.set("scene", 1).load(t).Triangles)
	assert.Equal(t, 1, f.set("scene", nil).load(t).Triangles)
	empty := f.set("scene", 2).load(t)
	assert.Zero(t, empty.Triangles)
	assert.NotNil(t, empty.Mesh)
}

func yard() *file {
	return oneTriangle().set("scenes.0.nodes", list{4, 0}).set("nodes", list{
		object{"name": "floor", "mesh": 0, "children": list{2, 1}, "translation": list{1, 0, 0}},
		object{"name": "spawn", "translation": list{0, 2, 0}},
		object{"children": list{3}},
		object{"name": "spawn.001"},
		object{"name": "decor", "children": list{5, 6}},
		object{"name": "fern", "mesh": 0},
		object{"name": "lamp"},
		object{"name": "in no scene"},
	})
}

func names(markers []gltf.Marker) (names []string) {
	for _, m := range markers {
		names = append(names, m.Name)
	}
	return names
}

func TestMarkersAreNamedNodesWithoutAMeshDepthFirst(t *testing.T) {
	level := yard().load(t)
	assert.Equal(t, []string{"decor", "lamp", "spawn.001", "spawn"}, names(level.Markers))
	assert.Equal(t, []gltf.Marker{
		{Name: "spawn.001", Position: vec(1, 0, 0), Rotation: geom.Quat{W: 1}},
		{Name: "spawn", Position: vec(1, 2, 0), Rotation: geom.Quat{W: 1}},
	}, level.MarkersWithPrefix("spawn"))
}

func TestASkippedNodeTakesItsChildrenAlong(t *testing.T) {
	var asked []string
	content := yard().set("nodes.5.mesh", 99).glb() // a mesh that is left out is not read
	level, err := gltf.Load(fstest.MapFS{"a.glb": {Data: content}}, "a.glb", gltf.Options{Skip: func(name string) bool {
		asked = append(asked, name)
		return strings.HasPrefix(name, "decor")
	}})
	require.NoError(t, err)
	assert.Equal(t, 1, level.Triangles)
	assert.Equal(t, []string{"spawn.001", "spawn"}, names(level.Markers))
	assert.Equal(t, []string{"decor", "floor", "spawn.001", "spawn"}, asked)
}

func TestAMarkerFacesAsItsNodeDoesWhateverItsScale(t *testing.T) {
	r := geom.NewRand(1)
	for range 200 {
		parent := geom.AxisAngle(vec(r.Range(-1, 1), r.Range(-1, 1), r.Range(-1, 1)), r.Range(-4, 4))
		child := geom.AxisAngle(vec(0, 1, 0), r.Range(-4, 4))
		got := oneTriangle().set("nodes", list{
			object{"children": list{1}, "rotation": list{parent.X, parent.Y, parent.Z, parent.W}, "scale": list{3, 3, 3}},
			object{"name": "spawn", "rotation": list{child.X, child.Y, child.Z, child.W}, "scale": list{r.Range(-2, 2), 0.5, 7}},
		}).load(t).Markers[0].Rotation
		for _, axis := range []geom.Vec3{{Z: -1}, {Y: 1}} {
			require.InDelta(t, 0, got.Rotate(axis).Distance(parent.Mul(child).Rotate(axis)), 1e-5)
		}
	}
	flat := oneTriangle().set("nodes", list{object{"name": "spawn", "scale": list{0, 0, 0}}}).load(t)
	assert.Equal(t, geom.Quat{W: 1}, flat.Markers[0].Rotation)
}

func TestADeepTreeNeedsNoDeepStack(t *testing.T) {
	const depth = 50_000
	nodes := make(list, depth+1)
	for i := range depth {
		nodes[i] = object{"children": list{i + 1}, "translation": list{0.125, 0, 0}}
	}
	nodes[depth] = object{"mesh": 0}
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10))
	assert.Equal(t, vec(depth/8, 0, 0), oneTriangle().set("nodes", nodes).load(t).Bounds.Min)
}
