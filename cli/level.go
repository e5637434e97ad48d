package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/gltf"
	"github.com/retick/retick/internal/web/floorplan"
)

type levelCommand struct {
	File string `arg:"" help:"A .gltf or .glb file."`
	SVG  string `name:"svg" placeholder:"OUT" help:"Draw the level from above into this file."`
	JSON bool   `name:"json" help:"Print one JSON object."`
}

type levelReport struct {
	Triangles int            `json:"triangles"`
	Min       [3]float32     `json:"min"`
	Max       [3]float32     `json:"max"`
	Hash      string         `json:"hash"`
	Markers   []markerReport `json:"markers"`
	Warnings  []string       `json:"warnings"`
}

type markerReport struct {
	Name     string     `json:"name"`
	Position [3]float32 `json:"position"`
	Rotation [4]float32 `json:"rotation"`
}

func (c *levelCommand) Run(env *environment) error {
	folder, name := filepath.Split(filepath.Clean(c.File))
	level, err := gltf.Load(os.DirFS(cmp.Or(folder, ".")), name, gltf.Options{})
	if err != nil {
		return usagef("%s%w", folder, err)
	}
	if c.SVG != "" {
		if err := c.draw(name, level); err != nil {
			return err
		}
	}
	result := levelReport{
		Triangles: level.Triangles, Min: xyz(level.Bounds.Min), Max: xyz(level.Bounds.Max),
		Hash: fmt.Sprintf("%016x", level.Mesh.Hash()), Markers: []markerReport{}, Warnings: levelWarnings(level),
	}
	for _, m := range level.Markers {
		q := m.Rotation
		result.Markers = append(result.Markers, markerReport{m.Name, xyz(m.Position), [4]float32{q.X, q.Y, q.Z, q.W}})
	}
	return env.report(c.JSON, result, levelRows(level, result))
}

func (c *levelCommand) draw(title string, level *gltf.Level) error {
	if c.wouldOverwriteLevel() {
		return usagef("--svg %s is part of a level, and is not overwritten; name another file", c.SVG)
	}
	if err := os.WriteFile(c.SVG, floorplan.SVG(title, level), 0o666); err != nil {
		return usageError{err}
	}
	return nil
}

// wouldOverwriteLevel catches a slip of the shell's completion, which must not cost a level or its buffer.
func (c *levelCommand) wouldOverwriteLevel() bool {
	in, _ := os.Stat(c.File)
	out, err := os.Stat(c.SVG)
	return err == nil && (os.SameFile(in, out) || slices.Contains([]string{".gltf", ".glb", ".bin"}, strings.ToLower(filepath.Ext(c.SVG))))
}

func xyz(v geom.Vec3) [3]float32 { return [3]float32{v.X, v.Y, v.Z} }

func levelRows(level *gltf.Level, result levelReport) []row {
	const mostMarkers = 30
	point := func(v geom.Vec3) string { return fmt.Sprintf("%.3f, %.3f, %.3f", v.X, v.Y, v.Z) }
	triangles := fmt.Sprint(level.Triangles)
	if dropped := level.Triangles - level.Mesh.Len(); dropped > 0 {
		triangles += fmt.Sprintf(", of which the mesh drops %d without area", dropped)
	}
	rows := []row{
		{"triangles", triangles},
		{"min, m", point(level.Bounds.Min)},
		{"max, m", point(level.Bounds.Max)},
		{"size, m", point(level.Bounds.Max.Sub(level.Bounds.Min))},
		{"hash", result.Hash},
		{"markers", fmt.Sprint(len(level.Markers))},
	}
	for i, m := range level.Markers {
		if i == mostMarkers {
			rows = append(rows, row{"  …", "--json lists them all"})
			break
		}
		yaw, _ := m.Rotation.Rotate(geom.Vec3{Z: -1}).Angles()
		rows = append(rows, row{fmt.Sprintf("  %.40q", m.Name), fmt.Sprintf("at %s, yaw %.0f°", point(m.Position), yaw.Degrees())})
	}
	for _, warning := range result.Warnings {
		rows = append(rows, row{"warning", warning})
	}
	return rows
}

func levelWarnings(level *gltf.Level) []string {
	size, center := level.Bounds.Max.Sub(level.Bounds.Min), level.Bounds.Center()
	warnings := []string{}
	switch longest := max(size.X, size.Y, size.Z); {
	case level.Mesh.Len() == 0:
		return []string{"there are no triangles to collide with; check that the export includes the meshes, and that they are in the default scene"}
	case longest < 2:
		warnings = append(warnings, fmt.Sprintf("it is only %.3g m across; a unit is a metre, so check the scale of the export", longest))
	case longest > 2000:
		warnings = append(warnings, fmt.Sprintf("it is %.0f m across; a unit is a metre, so check that it is not in centimetres or millimetres", longest))
	case center.Length() > 10_000:
		warnings = append(warnings, fmt.Sprintf("it lies %.0f m from the origin, where positions are coarser than a millimetre; move it closer", center.Length()))
	}
	if size.Y > 10 && size.Y > 4*size.Z && size.X > 4*size.Z {
		warnings = append(warnings, `it stands on edge, as if Z were up; Y is up, which in Blender is the option "+Y Up"`)
	}
	return warnings
}
