package yard

import (
	"embed"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/gltf"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
	"github.com/retick/retick/systems"
)

//go:embed yard.gltf
var files embed.FS

var loadYard = sync.OnceValues(func() (*gltf.Level, error) {
	return gltf.Load(files, "yard.gltf", gltf.Options{
		Skip: func(name string) bool { return strings.HasPrefix(name, "decor") },
	})
})

func Setup(g *netsys.Game) {
	level, err := loadYard()
	if err != nil {
		g.Fail(err)
	}
	g.SetLevel(level.Mesh)

	spawns := level.MarkersWithPrefix("spawn")
	walkers := ecs.NewView[systems.Walker](g.World())
	g.OnJoin(func(p *netsys.Player) {
		spawn := spawns[int(p.ID())%len(spawns)]
		e, w := walkers.Spawn()
		w.Body.Position = spawn.Position
		w.Body.Yaw, _ = spawn.Rotation.Rotate(geom.Vec3{Z: -1}).Angles()
		p.Control(e)
	})
}

func TestAPlayerFallsFromItsMarkerPastTheDecorToTheFloor(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Replicate[components.Transform](g)
		netsys.Replicate[components.Velocity](g)
		netsys.Replicate[components.Flags](g)
		netsys.Predict(g, func(s netsys.Step, in components.Input, w systems.Walker) {
			systems.Movement{}.Walk(s.Dt, s.Level, in, w)
		})
		Setup(g)
	}})
	ann := s.Join(servertest.ClientConfig{})
	s.Run(2 * time.Second)
	feet := ecs.NewComponent[components.Transform](ann.World()).Get(ann.Controlled()).Position
	assert.InDelta(t, 0, feet.Distance(geom.Vec3{X: 3}), 0.01)
}
