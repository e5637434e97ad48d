package main

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
)

func TestTheCommittedFileIsWhatTheGeneratorMakes(t *testing.T) {
	committed, err := os.ReadFile("../game/pitch.glb")
	require.NoError(t, err)
	assert.True(t, bytes.Equal(committed, glb(triangles(), markers())), "run go generate ./examples/football/...")
}

func TestNoRayLeavesThePitch(t *testing.T) {
	mesh, random := geom.NewMesh(triangles()...), geom.NewRand(1)
	for range 20000 {
		from := geom.Vec3{X: random.Range(-35, 35), Y: random.Range(3, 14), Z: random.Range(-20, 20)}
		move := geom.Vec3{X: random.Range(-1, 1), Y: random.Range(-0.3, 0.3), Z: random.Range(-1, 1)}.Normalize().Scale(200)
		_, met := mesh.Sweep(from, move, geom.Vec3{})
		require.True(t, met, "from %v along %v", from, move)
	}
}
