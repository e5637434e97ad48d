package gltf_test

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/gltf"
)

type (
	object = map[string]any
	list   = []any
)

// A file is a level that a test builds. Its views share one buffer.
type file struct {
	root object
	data []byte
}

// oneTriangle has one of everything, so a test can change nodes[0], meshes[0] or accessors[0], the positions.
func oneTriangle() *file {
	f := &file{root: object{"asset": object{"version": "2.0"}, "scene": 0, "scenes": list{object{"nodes": list{0}}}}}
	f.add("nodes", object{"mesh": 0})
	f.add("meshes", object{"primitives": list{object{"attributes": object{"POSITION": f.accessor("VEC3", []float32{0, 0, 0, 1, 0, 0, 0, 1, 0})}}}})
	return f
}

var plain = triangle(0, 0, 0, 1, 0, 0, 0, 1, 0)

const (
	primitive  = "meshes.0.primitives.0."
	position   = primitive + "attributes.POSITION"
	instancing = "nodes.0.extensions.EXT_mesh_gpu_instancing.attributes."
)

func vec(x, y, z float32) geom.Vec3 { return geom.Vec3{X: x, Y: y, Z: z} }

func triangle(c ...float32) geom.Triangle {
	return geom.Triangle{vec(c[0], c[1], c[2]), vec(c[3], c[4], c[5]), vec(c[6], c[7], c[8])}
}

func (f *file) add(table string, entry object) (index int) {
	entries, _ := f.root[table].(list)
	f.root[table] = append(entries, entry)
	return len(entries)
}

// set changes the value at a path such as "nodes.0.name". Nil removes it.
func (f *file) set(path string, value any) *file {
	var at any = f.root
	keys := strings.Split(path, ".")
	for _, key := range keys[:len(keys)-1] {
		if i, err := strconv.Atoi(key); err == nil {
			at = at.(list)[i]
			continue
		}
		if at.(object)[key] == nil {
			at.(object)[key] = object{}
		}
		at = at.(object)[key]
	}
	if at.(object)[keys[len(keys)-1]] = value; value == nil {
		delete(at.(object), keys[len(keys)-1])
	}
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *file) view(numbers any) int {
	start := len(f.data)
	f.data = must(binary.Append(f.data, binary.LittleEndian, numbers))
	index := f.add("bufferViews", object{"buffer": 0, "byteOffset": start, "byteLength": len(f.data) - start})
	f.data = padded(f.data, 0)
	return index
}

// accessor stores numbers with the componentType that goes with their type in Go.
func (f *file) accessor(kind string, numbers any, more ...object) int {
	var component, size int
	switch numbers.(type) {
	case []int8:
		component, size = 5120, 1
	case []uint8:
		component, size = 5121, 1
	case []int16:
		component, size = 5122, 2
	case []uint16:
		component, size = 5123, 2
	case []uint32:
		component, size = 5125, 4
	case []float32:
		component, size = 5126, 4
	}
	width := map[string]int{"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}[kind]
	entry := object{"bufferView": f.view(numbers), "componentType": component, "type": kind, "count": binary.Size(numbers) / size / width}
	for _, properties := range more {
		maps.Copy(entry, properties)
	}
	return f.add("accessors", entry)
}

// zeros adds an accessor without a buffer view.
func (f *file) zeros(count int) int {
	return f.add("accessors", object{"componentType": 5126, "type": "VEC3", "count": count})
}

func (f *file) sparse(indices []uint16, values any) object {
	return object{"count": len(indices), "indices": object{"bufferView": f.view(indices), "componentType": 5123}, "values": object{"bufferView": f.view(values)}}
}

func padded(data []byte, with byte) []byte {
	return append(data, slices.Repeat([]byte{with}, -len(data)&3)...)
}

// text returns the JSON, with a buffer at a URI unless the test has set its own.
func (f *file) text(uri string) []byte {
	buffer := object{"byteLength": len(f.data)}
	if uri != "" {
		buffer["uri"] = uri
	}
	root := object{"buffers": list{buffer}}
	maps.Copy(root, f.root)
	return must(json.Marshal(root))
}

func (f *file) embedded() []byte {
	return f.text("data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString(f.data))
}

func (f *file) glb() []byte {
	return glb(chunk("JSON", padded(f.text(""), ' ')), chunk("BIN\x00", f.data))
}

func chunk(kind string, data []byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint32(nil, uint32(len(data))), []byte(kind), data)
}

func glb(chunks ...[]byte) []byte {
	body := slices.Concat(chunks...)
	return append(binary.LittleEndian.AppendUint32([]byte("glTF\x02\x00\x00\x00"), uint32(12+len(body))), body...)
}

func loadBytes(content []byte) (*gltf.Level, error) {
	return gltf.Load(fstest.MapFS{"yard.glb": {Data: content}}, "yard.glb", gltf.Options{})
}

func (f *file) load(t *testing.T) *gltf.Level {
	t.Helper()
	level, err := loadBytes(f.glb())
	require.NoError(t, err)
	return level
}

func trianglesOf(level *gltf.Level) []geom.Triangle {
	return slices.Collect(level.Mesh.All())
}
