package gltf_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/geom"
)

func TestListsStripsAndFansAreReadWithAndWithoutIndices(t *testing.T) {
	points := []float32{0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 2, 1, 1, 2, 1}
	at := func(i int) geom.Vec3 { return vec(points[3*i], points[3*i+1], points[3*i+2]) }
	for mode, corners := range map[int][][3]int{
		4: {{0, 1, 2}, {3, 4, 5}},
		5: {{0, 1, 2}, {1, 3, 2}, {2, 3, 4}, {3, 5, 4}},
		6: {{1, 2, 0}, {2, 3, 0}, {3, 4, 0}, {4, 5, 0}},
	} {
		for _, indices := range []any{nil, []uint8{5, 4, 3, 2, 1, 0}, []uint16{5, 4, 3, 2, 1, 0}, []uint32{5, 4, 3, 2, 1, 0}} {
			f := oneTriangle()
			f.set(position, f.accessor("VEC3", points)).set(primitive+"mode", mode)
			var want []geom.Triangle
			for _, c := range corners {
				if indices != nil {
					c = [3]int{5 - c[0], 5 - c[1], 5 - c[2]}
				}
				want = append(want, geom.Triangle{at(c[0]), at(c[1]), at(c[2])})
			}
			if indices != nil {
				f.set(primitive+"indices", f.accessor("SCALAR", indices))
			}
			assert.ElementsMatch(t, want, trianglesOf(f.load(t)), "mode %d, indices %T", mode, indices)
		}
	}
}

func TestPointsLinesAndPrimitivesWithoutPositionsArePassedOver(t *testing.T) {
	parts := list{object{"attributes": object{"NORMAL": 0}}}
	for mode := range 5 {
		parts = append(parts, object{"attributes": object{"POSITION": 0}, "mode": mode})
	}
	assert.Equal(t, 1, oneTriangle().set("meshes.0.primitives", parts).load(t).Triangles)
}

func TestTrianglesWithoutAreaAreCountedAndBounded(t *testing.T) {
	f := oneTriangle()
	level := f.set(position, f.accessor("VEC3", []float32{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, -7})).load(t)
	assert.Equal(t, 2, level.Triangles)
	assert.Equal(t, geom.Box{Min: vec(0, 0, -7), Max: vec(1, 1, 0)}, level.Bounds)
}

func TestEveryFormOfAccessorIsRead(t *testing.T) {
	normalized := object{"normalized": true}
	for name, c := range map[string]struct {
		positions func(f *file) int
		want      geom.Triangle
	}{
		"interleaved, with no padding after the last": {func(f *file) int {
			i := f.accessor("VEC3", []float32{9, 0, 0, 0, 9, 2, 0, 0, 9, 0, 3, 0}, object{"byteOffset": 4, "count": 3})
			f.set("bufferViews.1.byteStride", 16)
			return i
		}, triangle(0, 0, 0, 2, 0, 0, 0, 3, 0)},
		"sparse": {func(f *file) int {
			f.set("accessors.0.sparse", f.sparse([]uint16{0, 2}, []float32{0, 0, 4, 0, 5, 0}))
			return 0
		}, triangle(0, 0, 4, 1, 0, 0, 0, 5, 0)},
		"sparse with offsets, and no view": {func(f *file) int {
			i, sparse := f.zeros(3), f.sparse([]uint16{9, 1, 2}, []float32{9, 2, 0, 0, 0, 3, 0})
			f.set("accessors.1.sparse", sparse).set("accessors.1.sparse.count", 2)
			f.set("accessors.1.sparse.indices.byteOffset", 2).set("accessors.1.sparse.values.byteOffset", 4)
			return i
		}, triangle(0, 0, 0, 2, 0, 0, 0, 3, 0)},
		"sparse indices over one that is out of range": {func(f *file) int {
			f.set(primitive+"indices", f.accessor("SCALAR", []uint8{0, 99, 1}, object{"sparse": f.sparse([]uint16{1}, []uint8{2})}))
			return 0
		}, triangle(0, 0, 0, 0, 1, 0, 1, 0, 0)},
		"whole numbers as decimals": {func(f *file) int {
			f.set("accessors.0.count", json.Number("3.0")).set("accessors.0.componentType", json.Number("5.126e3"))
			return 0
		}, plain},
		"int8":   {func(f *file) int { return f.accessor("VEC3", []int8{-128, 0, 0, 127, 0, 0, 0, 1, 0}) }, triangle(-128, 0, 0, 127, 0, 0, 0, 1, 0)},
		"uint8":  {func(f *file) int { return f.accessor("VEC3", []uint8{0, 0, 0, 255, 0, 0, 0, 1, 0}) }, triangle(0, 0, 0, 255, 0, 0, 0, 1, 0)},
		"int16":  {func(f *file) int { return f.accessor("VEC3", []int16{-300, 0, 0, 1, 0, 0, 0, 1, 0}) }, triangle(-300, 0, 0, 1, 0, 0, 0, 1, 0)},
		"uint16": {func(f *file) int { return f.accessor("VEC3", []uint16{0, 0, 0, 40000, 0, 0, 0, 9, 0}) }, triangle(0, 0, 0, 40000, 0, 0, 0, 9, 0)},
		"normalized int8": {func(f *file) int {
			return f.accessor("VEC3", []int8{-128, 0, 0, 127, 0, 0, 0, -127, 0}, normalized)
		}, triangle(-1, 0, 0, 1, 0, 0, 0, -1, 0)},
		"normalized uint8": {func(f *file) int {
			return f.accessor("VEC3", []uint8{0, 0, 0, 255, 0, 0, 0, 51, 0}, normalized)
		}, triangle(0, 0, 0, 1, 0, 0, 0, 0.2, 0)},
		"normalized int16": {func(f *file) int {
			return f.accessor("VEC3", []int16{-32768, 0, 0, 32767, 0, 0, 0, -32767, 0}, normalized)
		}, triangle(-1, 0, 0, 1, 0, 0, 0, -1, 0)},
		"normalized uint16": {func(f *file) int {
			return f.accessor("VEC3", []uint16{0, 0, 0, 65535, 0, 0, 0, 13107, 0}, normalized)
		}, triangle(0, 0, 0, 1, 0, 0, 0, 0.2, 0)},
	} {
		t.Run(name, func(t *testing.T) {
			f := oneTriangle().set("extensionsRequired", list{"KHR_mesh_quantization"})
			assert.Equal(t, []geom.Triangle{c.want}, trianglesOf(f.set(position, c.positions(f)).load(t)))
		})
	}
}

func TestAnInstanceIsPlacedWithinItsNode(t *testing.T) {
	f := oneTriangle().set("extensionsRequired", list{"EXT_mesh_gpu_instancing"}).set("nodes.0.scale", list{10, 10, 10})
	f.set(instancing+"TRANSLATION", f.accessor("VEC3", []float32{0, 0, 1, 0, 0, 2}))
	f.set(instancing+"ROTATION", f.accessor("VEC4", []int8{0, 0, 0, 127, 0, 0, 127, 0}, object{"normalized": true}))
	f.set(instancing+"SCALE", f.accessor("VEC3", []float32{1, 1, 1, -2, 3, 1}))
	assert.ElementsMatch(t, []geom.Triangle{
		triangle(0, 0, 10, 10, 0, 10, 0, 10, 10),
		triangle(0, 0, 20, 0, -30, 20, 20, 0, 20),
	}, trianglesOf(f.load(t)))
}

func TestAGamesOwnAttributeCanGiveTheNumberOfInstances(t *testing.T) {
	f := oneTriangle()
	assert.Equal(t, 4, f.set(instancing+"_ID", f.accessor("SCALAR", []uint8{1, 2, 3, 4})).load(t).Triangles)
}

func TestMorphTargetsTakeTheNodesWeightsOrElseTheMeshes(t *testing.T) {
	f := oneTriangle()
	f.set(primitive+"targets", list{object{"POSITION": f.accessor("VEC3", []float32{0, 0, 0, 0, 0, 0, 0, 4, 0})}, object{"NORMAL": 0}})
	assert.Equal(t, vec(1, 1, 0), f.load(t).Bounds.Max)
	assert.Equal(t, vec(1, 3, 0), f.set("meshes.0.weights", list{0.5, 1}).load(t).Bounds.Max)
	assert.Equal(t, vec(1, 2, 0), f.set("nodes.0.weights", list{0.25, 1}).load(t).Bounds.Max)
}

func TestASkinnedMeshFollowsItsFirstJointAndNotItsNode(t *testing.T) {
	f := oneTriangle().set("nodes.0.translation", list{100, 0, 0}).set("nodes.0.skin", 0)
	f.add("skins", object{"joints": list{f.add("nodes", object{"translation": list{0, 5, 0}})}})
	assert.Equal(t, vec(101, 1, 0), f.load(t).Bounds.Max, "a primitive without joints is not skinned")

	f.set(primitive+"attributes.JOINTS_0", f.accessor("VEC4", make([]uint8, 12)))
	assert.Equal(t, vec(1, 6, 0), f.load(t).Bounds.Max)
	f.set("skins.0.inverseBindMatrices", f.accessor("MAT4", []float32{2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, -1, 0, 1}))
	assert.Equal(t, vec(2, 6, 0), f.load(t).Bounds.Max)
}

func TestWhatOnlyDrawingNeedsMayBeRequiredMissingOrBroken(t *testing.T) {
	f := oneTriangle().set("extensionsRequired", list{
		"KHR_materials_unlit", "KHR_texture_basisu", "EXT_texture_webp", "KHR_texture_transform", "KHR_lights_punctual", "MOZ_lightmap",
	})
	f.add("images", object{"uri": "../missing.png"})
	f.add("materials", object{"name": 7})
	f.set(primitive+"material", 9).set(primitive+"attributes.NORMAL", f.add("accessors", object{"count": "many"}))
	f.set(primitive+"extensions.KHR_draco_mesh_compression", object{"bufferView": 9}) // beside the plain data
	f.set("buffers", list{object{"byteLength": len(f.data)}, object{"uri": "animations.bin", "byteLength": 4}})
	assert.Equal(t, []geom.Triangle{plain}, trianglesOf(f.load(t)))
}
