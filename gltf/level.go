package gltf

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/retick/retick/geom"
)

// Options say how to read a file. The zero value reads all of it.
type Options struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	// Skip leaves a node out, with all that is below it, if it returns true for the node's name. It is not
	// asked about a node without a name. It must answer the same on the server and on clients.
	Skip func(name string) bool
}

// A Level is what a file's default scene holds, in the world's coordinates.
type Level struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	// Mesh is the geometry to collide with. It is never nil.
	Mesh *geom.Mesh
	// Markers are in the file's order, depth first, with a node before its children.
	Markers []Marker
	// Triangles counts those of the scene, once for each instance. It includes any without area, which Mesh drops.
	Triangles int
	// Bounds is the box around those triangles, or zero if there are none.
	Bounds geom.Box
}

// A Marker is a node with a name and no mesh, such as an empty in Blender.
type Marker struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	// Name need not be unique.
	Name     string
	Position geom.Vec3
	// Rotation turns -Z to where the node faces, and +Y to its top, also if the node is mirrored.
	Rotation geom.Quat
}

// MarkersWithPrefix returns the markers whose names start with a prefix, in their order. The prefix "spawn"
// finds "spawn" and "spawn.001", which is what Blender calls a copy.
func (l *Level) MarkersWithPrefix(prefix string) []Marker {
	var found []Marker
	for _, m := range l.Markers {
		if strings.HasPrefix(m.Name, prefix) {
			found = append(found, m)
		}
	}
	return found
}

// Load reads a .gltf or .glb file, and the buffers that it names in or below its folder. An error names the
// file and the place in it. A game's Setup runs for every session, so load once and share the result.
func Load(fsys fs.FS, name string, options Options) (*Level, error) {
	level, err := load(fsys, name, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return level, nil
}

// load counts all triangles before it makes any, so a small file that asks for too many is refused at once.
func load(fsys fs.FS, name string, options Options) (*Level, error) {
	var spent budget
	doc, buffers, err := open(fsys, name, &spent)
	if err != nil {
		return nil, err
	}
	nodes, err := newTree(doc)
	if err != nil {
		return nil, err
	}
	shown, err := nodes.inDefaultScene(doc, options.Skip)
	if err != nil {
		return nil, err
	}
	level, geometry := &Level{}, newGeometry(doc, nodes, newAccessors(doc, buffers, &spent), &spent)
	for _, n := range shown {
		if n.Mesh != nil {
			err = geometry.add(n)
		} else if n.Name != "" {
			err = level.mark(n)
		}
		if err != nil {
			return nil, err
		}
	}
	triangles, err := geometry.triangles()
	if err != nil {
		return nil, err
	}
	level.Mesh, level.Triangles, level.Bounds = geom.NewMesh(triangles...), len(triangles), boundsOf(triangles)
	return level, nil
}

func (l *Level) mark(n *node) error {
	position, ok := n.world.origin.narrow()
	if !ok {
		return fmt.Errorf("%s: %w", n, errTooFar)
	}
	l.Markers = append(l.Markers, Marker{Name: n.Name, Position: position, Rotation: n.world.rotation()})
	return nil
}

func boundsOf(triangles []geom.Triangle) geom.Box {
	if len(triangles) == 0 {
		return geom.Box{}
	}
	lo, hi := triangles[0][0], triangles[0][0]
	for _, t := range triangles {
		for _, p := range t {
			lo = geom.Vec3{X: min(lo.X, p.X), Y: min(lo.Y, p.Y), Z: min(lo.Z, p.Z)}
			hi = geom.Vec3{X: max(hi.X, p.X), Y: max(hi.Y, p.Y), Z: max(hi.Z, p.Z)}
		}
	}
	return geom.Box{Min: lo, Max: hi}
}
