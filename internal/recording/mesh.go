package recording

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/shots"
)

// A header holds the triangles of a mesh within both limits. The first bounds a reader's memory and time, and the second
// keeps the header, where the bytes are base64, within its own.
const (
	maxMeshTriangles = 500_000
	maxMeshBytes     = 8 << 20
)

// A Mesh is a level of triangles in a header.
type Mesh struct {
	Hash      string `json:"hash"`
	Triangles int    `json:"triangles"`
	// Data is empty if the mesh is beyond the limits.
	Data []byte `json:"data,omitempty"`

	// source waits to be packed by the writer, which has a goroutine to itself.
	source *geom.Mesh
}

func hashOf(mesh *geom.Mesh) string { return fmt.Sprintf("%016x", mesh.Hash()) }

func describeMesh(mesh *geom.Mesh) *Mesh {
	if mesh == nil {
		return nil
	}
	return &Mesh{Hash: hashOf(mesh), Triangles: mesh.Len(), source: mesh}
}

// lastPacked spares the sessions that share levels from packing them once each.
var lastPacked struct {
	sync.Mutex
	meshes []*Mesh
}

const keptPacked = 8

func (m *Mesh) packed() *Mesh {
	if m == nil || m.source == nil || m.Triangles > maxMeshTriangles {
		return m
	}
	lastPacked.Lock()
	defer lastPacked.Unlock()
	if i := slices.IndexFunc(lastPacked.meshes, func(kept *Mesh) bool { return kept.Hash == m.Hash }); i >= 0 {
		return lastPacked.meshes[i]
	}
	packed := &Mesh{Hash: m.Hash, Triangles: m.Triangles}
	if data := packMesh(m.source); len(data) <= maxMeshBytes {
		packed.Data = data
	}
	lastPacked.meshes = append([]*Mesh{packed}, lastPacked.meshes[:min(len(lastPacked.meshes), keptPacked-1)]...)
	return packed
}

// A vertex is the bits of a corner, which tell 0 from -0 as the hash does.
type vertex [3]uint32

func packMesh(mesh *geom.Mesh) []byte {
	var (
		numbers []byte
		last    vertex
		places  = map[vertex]int{}
	)
	for t := range mesh.All() {
		for _, corner := range t {
			v := vertex{math.Float32bits(corner.X), math.Float32bits(corner.Y), math.Float32bits(corner.Z)}
			if place, known := places[v]; known {
				numbers = binary.AppendUvarint(numbers, uint64(len(places)-place))
				continue
			}
			numbers = append(numbers, 0)
			for axis := range v {
				numbers = binary.AppendUvarint(numbers, uint64(v[axis]^last[axis]))
			}
			places[v], last = len(places), v
		}
	}
	var data bytes.Buffer
	w, _ := flate.NewWriter(&data, flate.DefaultCompression) // the level is valid, and a Buffer cannot fail
	_, _ = w.Write(numbers)
	_ = w.Close()
	return data.Bytes()
}

// cover unpacks the mesh, or says why there is none to draw.
func (m *Mesh) cover() shots.Cover {
	if len(m.Data) == 0 || m.Triangles > maxMeshTriangles {
		return shots.Cover{LeftOut: fmt.Sprintf("The level is not drawn. It has %d triangles, and a recording holds up to %d, in up to %d MiB.",
			m.Triangles, maxMeshTriangles, maxMeshBytes>>20)}
	}
	if triangles, err := unpackMesh(bufio.NewReader(flate.NewReader(bytes.NewReader(m.Data))), m.Triangles); err == nil {
		if mesh := geom.NewMesh(triangles...); hashOf(mesh) == m.Hash {
			return shots.Cover{Mesh: mesh}
		}
	}
	return shots.Cover{LeftOut: "The level is not drawn, since the recording's copy of it is damaged."}
}

func unpackMesh(r io.ByteReader, count int) (triangles []geom.Triangle, err error) {
	var (
		vertices []geom.Vec3
		last     vertex
	)
	next := func() (n uint64) {
		if err == nil {
			n, err = binary.ReadUvarint(r)
		}
		return n
	}
	for len(triangles) < count && err == nil {
		var t geom.Triangle
		for i := range t {
			back := next()
			if back == 0 {
				for axis := range last {
					last[axis] ^= uint32(next())
				}
				v := geom.Vec3{X: math.Float32frombits(last[0]), Y: math.Float32frombits(last[1]), Z: math.Float32frombits(last[2])}
				vertices, back = append(vertices, v), 1
			}
			if back > uint64(len(vertices)) {
				return nil, errors.New("a corner is a vertex that there is not")
			}
			t[i] = vertices[len(vertices)-int(back)]
		}
		triangles = append(triangles, t)
	}
	return triangles, err
}
