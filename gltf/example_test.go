package gltf_test

import (
	"embed"
	"fmt"
	"strings"
	"sync"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/gltf"
)

//go:embed testdata/yard.gltf
var files embed.FS

var loadYard = sync.OnceValues(func() (*gltf.Level, error) {
	return gltf.Load(files, "testdata/yard.gltf", gltf.Options{
		Skip: func(name string) bool { return strings.HasPrefix(name, "decor") },
	})
})

// A game's Setup calls loadYard, and passes the level's Mesh to Game.SetLevel.
func ExampleLoad() {
	level, err := loadYard()
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(level.Triangles, "triangles")
	for _, spawn := range level.MarkersWithPrefix("spawn") {
		fmt.Println(spawn.Name, "is at", spawn.Position, "and faces", spawn.Rotation.Rotate(geom.Vec3{Z: -1}))
	}
	// Output:
	// 2 triangles
	// spawn is at {0 0 15} and faces {0 0 -1}
	// spawn.001 is at {0 0 -15} and faces {0 0 1}
}
