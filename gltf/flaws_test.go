package gltf_test

import (
	"encoding/json"
	"io/fs"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/gltf"
)

func setting(path string, value any) func(*file) { return func(f *file) { f.set(path, value) } }

func withIndices(indices any) func(*file) {
	return func(f *file) { f.set(primitive+"indices", f.accessor("SCALAR", indices)) }
}

func withSparse(indices ...uint16) func(*file) {
	return func(f *file) { f.set("accessors.0.sparse", f.sparse(indices, make([]float32, 6))) }
}

func withCorner(x float64) func(*file) {
	return func(f *file) { f.set(position, f.accessor("VEC3", []float32{0, 0, 0, 1, 0, 0, 0, float32(x), 0})) }
}

func withChildren(children ...list) func(*file) {
	return func(f *file) {
		for _, indices := range children {
			f.add("nodes", object{"children": indices})
		}
	}
}

// flaws are keyed by a part of the error that each must give.
var flaws = map[string]func(*file){
	"it has no scenes":             setting("scenes", nil),
	"scene: there is no scenes[3]": setting("scene", 3),
	"scene: expected a whole number from 0 to 2147483647, but found a string": setting("scene", "main"),
	"nodes: expected a list, but found object":                                setting("nodes", object{}),
	"scenes[0].nodes: there is no nodes[1]":                                   setting("scenes.0.nodes", list{1}),
	"scenes[0].nodes: nodes[0] is listed twice":                               setting("scenes.0.nodes", list{0, 0}),
	"scenes[0].nodes: nodes[0] is a child of nodes[1]":                        withChildren(list{0}),

	"nodes[1].children: there is no nodes[9]":                                   withChildren(list{9}),
	"nodes[0]: it is its own ancestor":                                          setting("nodes.0.children", list{0}),
	"nodes[3]: it is its own ancestor":                                          withChildren(list{}, list{3}, list{2, 1}, list{}),
	"nodes[2].children: nodes[3] is already a child of nodes[1]":                withChildren(list{3}, list{3}, list{}),
	"nodes[0]: there is no meshes[1]":                                           setting("nodes.0.mesh", 1),
	`nodes[0].mesh: expected a whole number from 0 to 2147483647, but found -1`: setting("nodes.0.mesh", -1),
	`nodes[0].scale: expected a finite number, but found 1e999`:                 setting("nodes.0.scale", list{1, json.Number("1e999"), 1}),
	`nodes[0].translation: expected a finite number, but found null`:            setting("nodes.0.translation", list{0, nil, 0}),
	"nodes[0]: the translation has 2 numbers, where 3":                          setting("nodes.0.translation", list{1, 2}),
	"nodes[0]: the rotation is not a quaternion":                                setting("nodes.0.rotation", list{0, 0, 0, 0}),
	"nodes[0]: the matrix's last row":                                           setting("nodes.0.matrix", list{1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}),
	"nodes[0]: meshes[0].primitives[0]: it reaches over a million":              setting("nodes.0.scale", list{1e300, 1, 1}),
	`nodes[0] ("far"): it reaches over a million`:                               setting("nodes", list{object{"name": "far", "translation": list{1e39, 0, 0}}}),

	"meshes[0].primitives[0].mode: glTF 2.0 has no mode 7":                       setting(primitive+"mode", 7),
	"meshes[0].primitives[0].indices: there is no accessors[5]":                  setting(primitive+"indices", 5),
	`meshes[0].primitives[0].indices: accessors[0]: its type is "VEC3"`:          setting(primitive+"indices", 0),
	"meshes[0].primitives[0].indices: accessors[1]: the index 3 is out of range": withIndices([]uint16{0, 1, 3}),
	"meshes[0].primitives[0].indices: accessors[1]: indices need":                withIndices([]int8{0, 1, -1}),
	"meshes[0].primitives[0].indices: a count of 4 does not make":                withIndices([]uint16{0, 1, 2, 0}),
	"POSITION: a count of 2 does not make":                                       func(f *file) { f.set(primitive+"mode", 5).set("accessors.0.count", 2) },
	"POSITION: accessors[1]: element 2 holds NaN":                                withCorner(math.NaN()),
	"POSITION: accessors[1]: element 2 holds -Inf":                               withCorner(math.Inf(-1)),

	"accessors[0]: with a count of 6 it ends at byte 72, but bufferViews[0] has only 36": setting("accessors.0.count", 6),
	"accessors[0]: with a count of 2147483647":                                           setting("accessors.0.count", math.MaxInt32),
	"accessors[0]: with a count of 3 it ends at byte 40":                                 setting("accessors.0.byteOffset", 4),
	"accessors[0]: its count is zero or missing":                                         setting("accessors.0.count", nil),
	"accessors[0].count: expected a whole number":                                        setting("accessors.0.count", 2.5),
	"accessors[0].byteOffset: expected a whole number":                                   setting("accessors.0.byteOffset", 1e19),
	"accessors[0]: glTF 2.0 has no componentType 5130":                                   setting("accessors.0.componentType", 5130),
	"accessors[0]: componentType 5126 cannot be normalized":                              setting("accessors.0.normalized", true),
	"takes 12 bytes, but bufferViews[0].byteStride is 8":                                 setting("bufferViews.0.byteStride", 8),
	"bufferViews[0] ends at byte 40, but buffers[0] has only 36":                         setting("bufferViews.0.byteOffset", 4),
	"bufferViews[0] names no buffer":                                                     setting("bufferViews.0.buffer", nil),
	"bufferViews[0]: there is no buffers[1]":                                             setting("bufferViews.0.buffer", 1),
	"sparse.indices: they must rise and stay below the count of 3, but number 1 is 1":    withSparse(1, 1),
	"sparse.indices: they must rise and stay below the count of 3, but number 0 is 3":    withSparse(3),
	"accessors[0]: sparse.values: with a count of 3":                                     withSparse(0, 1, 2),
	"accessors[0]: sparse: its count is zero":                                            setting("accessors.0.sparse", object{}),
	"accessors[0]: sparse.indices: it names no bufferView":                               setting("accessors.0.sparse", object{"count": 1, "indices": object{"componentType": 5121}}),

	"targets: there are 1, but 2 weights": func(f *file) { f.set(primitive+"targets", list{object{}}).set("meshes.0.weights", list{1, 1}) },
	"targets[0].POSITION: its count is 2": func(f *file) {
		f.set(primitive+"targets", list{object{"POSITION": f.zeros(2)}}).set("meshes.0.weights", list{1})
	},
	"skins[0] has no joints":                func(f *file) { f.set("nodes.0.skin", f.add("skins", object{})) },
	"skins[0].joints: there is no nodes[4]": func(f *file) { f.set("nodes.0.skin", f.add("skins", object{"joints": list{4}})) },
	`attribute "TRANSLATION": its count is 2, but another attribute's is 3`: func(f *file) {
		f.set(instancing+"SCALE", 0).set(instancing+"TRANSLATION", f.zeros(2))
	},
	"instance 0: the rotation is not": func(f *file) { f.set(instancing+"ROTATION", f.accessor("VEC4", make([]float32, 4))) },

	"extensionsRequired: its geometry is compressed with Draco":   setting("extensionsRequired", list{"KHR_draco_mesh_compression"}),
	"extensionsRequired: its geometry is compressed with meshopt": setting("extensionsRequired", list{"EXT_meshopt_compression"}),
	`extensionsRequired: "ACME_terrain" may change the geometry`:  setting("extensionsRequired", list{"KHR_materials_ior", "ACME_terrain"}),
	"primitives[0]: its geometry is compressed with Draco": func(f *file) {
		f.set("accessors.0.bufferView", nil).set(primitive+"extensions.KHR_draco_mesh_compression", object{})
	},
}

func TestAnErrorNamesTheFileAndThePlace(t *testing.T) {
	for want, flaw := range flaws {
		f := oneTriangle()
		flaw(f)
		level, err := loadBytes(f.glb())
		assert.Nil(t, level, want)
		assert.ErrorContains(t, err, want)
		assert.Regexp(t, "^yard.glb: ", err)
	}
}

func TestASmallFileThatAsksForTooMuchIsRefusedBeforeItGetsIt(t *testing.T) {
	for _, c := range []struct {
		want string
		bomb func(*file)
	}{
		{"limit of 4000000 triangles", func(f *file) { f.set(position, f.zeros(30_000)).set(instancing+"SCALE", f.zeros(30_000)) }},
		{"limit of 4000000 triangles", func(f *file) {
			f.set(instancing+"_ID", f.zeros(math.MaxInt32))
		}},
		{"limit of 4000000 triangles", func(f *file) {
			roots := list{0}
			for range 1000 {
				roots = append(roots, f.add("nodes", object{"mesh": 0}))
			}
			f.set("scenes.0.nodes", roots).set(position, f.zeros(30_000))
		}},
		{"limit of 50000000 vertices", func(f *file) { f.set(position, f.zeros(2_000_000_001)) }},
		{"limit of 50000000 vertices", func(f *file) {
			f.set(position, f.zeros(30_000)).set(primitive+"targets", slices.Repeat(list{object{"POSITION": 1}}, 2000))
			f.set("meshes.0.weights", slices.Repeat(list{1}, 2000))
		}},
	} {
		f := oneTriangle()
		c.bomb(f)
		content := f.glb()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := loadBytes(content)
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, c.want)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4<<20), c.want)
	}
}

func TestTooMuchJSONIsRefused(t *testing.T) {
	for count, want := range map[int]string{500_000: "limit of 500000;", 5_000_000: "limit of 5000000 values"} {
		_, err := loadBytes([]byte(`{"asset": {"version": "2.0"}, "nodes": [` + strings.Repeat("{},", count) + "{}]}"))
		assert.ErrorContains(t, err, want)
	}
	_, err := loadBytes(oneTriangle().set("meshes.0.primitives", slices.Repeat(list{object{}}, 500_001)).glb())
	assert.ErrorContains(t, err, "limit of 500000 primitives")
}

// inflated says that each of its files is 300 MiB.
type inflated struct{ fstest.MapFS }

type inflatedInfo struct{ fs.FileInfo }

func (inflatedInfo) Size() int64 { return 300 << 20 }

func (f inflated) Stat(name string) (fs.FileInfo, error) {
	info, err := f.MapFS.Stat(name)
	return inflatedInfo{info}, err
}

func TestAFileAndItsBuffersShareOneLimit(t *testing.T) {
	f := oneTriangle()
	files := inflated{fstest.MapFS{"a.glb": {Data: f.glb()}, "a.gltf": {Data: f.text("a.bin")}, "a.bin": {Data: f.data}}}
	_, err := gltf.Load(files, "a.glb", gltf.Options{})
	require.NoError(t, err)
	_, err = gltf.Load(files, "a.gltf", gltf.Options{})
	assert.ErrorContains(t, err, `buffers[0]: "a.bin": the level and its buffers pass the limit of 512 MiB`)
}
