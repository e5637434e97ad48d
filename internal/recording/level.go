package recording

import (
	"fmt"
	"slices"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/shots"
)

// A Geometry is one level's in a header.
type Geometry struct {
	Cover [][6]float32 `json:"cover"`
	// Mesh takes the place of Cover for a level of triangles, from version 2.
	Mesh *Mesh `json:"mesh,omitempty"`
}

// A Level is one of several.
type Level struct {
	Name string `json:"name"`
	Geometry
}

func geometryOf(cover shots.Cover) Geometry {
	g := Geometry{Mesh: describeMesh(cover.Mesh)}
	for box := range cover.Boxes.All() {
		lo, hi := array(box.Min), array(box.Max)
		g.Cover = append(g.Cover, [6]float32(append(lo[:], hi[:]...)))
	}
	return g
}

func (g *Geometry) cover() shots.Cover {
	if g.Mesh != nil {
		return g.Mesh.cover()
	}
	boxes := make([]geom.Box, len(g.Cover))
	for i, box := range g.Cover {
		boxes[i] = geom.Box{Min: vector(box[:3]), Max: vector(box[3:])}
	}
	return shots.Cover{Boxes: geom.NewBoxes(boxes...)}
}

// geometries lists all of a header's. The copies of a header share its levels, so it first makes those its own.
func (h *Header) geometries() []*Geometry {
	all := []*Geometry{&h.Geometry}
	h.Levels = slices.Clone(h.Levels)
	for i := range h.Levels {
		all = append(all, &h.Levels[i].Geometry)
	}
	return all
}

// packMeshes packs as many meshes as the limits allow together, and returns their bytes.
func (h *Header) packMeshes() (size int) {
	triangles := 0
	for _, g := range h.geometries() {
		if g.Mesh == nil || triangles+g.Mesh.Triangles > maxMeshTriangles {
			continue
		}
		if packed := g.Mesh.packed(); size+len(packed.Data) <= maxMeshBytes {
			g.Mesh, size, triangles = packed, size+len(packed.Data), triangles+packed.Triangles
		}
	}
	return size
}

func (h *Header) packedTriangles() (triangles int) {
	for _, level := range h.Levels {
		if level.Mesh != nil && len(level.Mesh.Data) > 0 {
			triangles += min(max(level.Mesh.Triangles, 0), maxMeshTriangles+1)
		}
	}
	return triangles
}

func (h *Header) dropBoxes() {
	for _, g := range h.geometries() {
		g.Cover = nil
	}
}

// CheckLevels says how a game's levels differ from the recording's: in their names, or where either is a mesh.
func (h *Header) CheckLevels(game shots.Scenery) error {
	if len(h.Levels) != len(game.Levels) {
		return fmt.Errorf("the levels differ: it was recorded with %d by name, and this game has %d", len(h.Levels), len(game.Levels))
	}
	if len(h.Levels) == 0 {
		return checkLevel(Level{Geometry: h.Geometry}, shots.Level{Cover: game.Cover})
	}
	for i, level := range h.Levels {
		if err := checkLevel(level, game.Levels[i]); err != nil {
			return err
		}
	}
	return nil
}

func checkLevel(recorded Level, game shots.Level) error {
	describe := func(name string, m *Mesh) (text string) {
		if text = "no mesh"; m != nil {
			text = fmt.Sprintf("the mesh %.16q of %d triangles", m.Hash, m.Triangles)
		}
		if name != "" {
			text += fmt.Sprintf(" as %.200q", name)
		}
		return text
	}
	if theirs, ours := describe(recorded.Name, recorded.Mesh), describe(game.Name, describeMesh(game.Cover.Mesh)); theirs != ours {
		return fmt.Errorf("the level differs: it was recorded with %s, and this game has %s", theirs, ours)
	}
	return nil
}
