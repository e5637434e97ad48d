package shots

import (
	"reflect"
	"sync"

	"github.com/retick/retick/geom"
)

// A Cover is a level as the tools see it: boxes, triangles, or nothing. It never changes.
type Cover struct {
	Boxes *geom.Boxes
	Mesh  *geom.Mesh
	// LeftOut is a sentence that says why a level is not here. A tool shows it in place of the level.
	LeftOut string
}

// CoverOf takes any level, or nil.
func CoverOf(level geom.Level) Cover {
	switch level := level.(type) {
	case nil:
		return Cover{}
	case *geom.Boxes:
		return Cover{Boxes: level}
	case *geom.Mesh:
		return Cover{Mesh: level}
	case geom.Surface:
		return Cover{Mesh: meshOf(level)}
	}
	return Cover{LeftOut: "The level is not drawn, since it is neither a geom.Boxes nor a geom.Surface."}
}

// Bounds is the box around the level, if there is one to see.
func (c Cover) Bounds() (geom.Box, bool) {
	if c.Mesh != nil {
		return c.Mesh.Bounds(), true
	}
	return c.Boxes.Bounds(), c.Boxes != nil
}

// Hash is the mesh's, or zero without one. Boxes have none, since a game may give its clients other boxes than its server.
func (c Cover) Hash() uint64 {
	if c.Mesh == nil {
		return 0
	}
	return c.Mesh.Hash()
}

// lastCopy spares the sessions that share a game's own surface from copying it once each.
var lastCopy struct {
	sync.Mutex
	surface geom.Surface
	mesh    *geom.Mesh
}

// meshOf copies a surface, which may not be safe to read from the goroutines that the tools run on.
func meshOf(s geom.Surface) *geom.Mesh {
	lastCopy.Lock()
	defer lastCopy.Unlock()
	if !reflect.ValueOf(s).Comparable() || s != lastCopy.surface {
		region := geom.BoxAround(geom.Vec3{}, geom.Vec3{X: 1e9, Y: 1e9, Z: 1e9})
		if bounded, ok := s.(interface{ Bounds() geom.Box }); ok {
			region = bounded.Bounds()
		}
		lastCopy.surface, lastCopy.mesh = s, geom.NewMesh(s.AppendTriangles(nil, region)...)
	}
	return lastCopy.mesh
}
