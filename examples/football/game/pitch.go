package game

import (
	"embed"
	"sync"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/gltf"
	"github.com/retick/retick/netsys"
)

//go:generate go run ../pitch pitch.glb
//go:embed pitch.glb
var files embed.FS

// A pitch is the level, and the places that are marked in it.
type pitch struct {
	mesh   *geom.Mesh
	center gltf.Marker
	sides  [Orange + 1]side
}

// A side is a team's half. Its goal is marked in the middle of the line, and faces the pitch.
type side struct {
	goal     gltf.Marker
	kickoffs []gltf.Marker
}

// loadPitch reads the file once, for all sessions and bots.
var loadPitch = sync.OnceValues(func() (*pitch, error) {
	level, err := gltf.Load(files, "pitch.glb", gltf.Options{})
	if err != nil {
		return nil, err
	}
	p := &pitch{mesh: level.Mesh, center: level.MarkersWithPrefix("ball")[0]}
	for team, name := range map[netsys.Team]string{Blue: "blue", Orange: "orange"} {
		p.sides[team] = side{level.MarkersWithPrefix("goal." + name)[0], level.MarkersWithPrefix("kickoff." + name)}
	}
	return p, nil
})

// conceded reports whether all of a ball is behind the goal line.
func (s side) conceded(ball geom.Vec3) bool {
	return s.goal.Position.Sub(ball).Dot(s.goal.Rotation.Rotate(ahead)) > ballRadius
}
