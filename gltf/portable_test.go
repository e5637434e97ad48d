package gltf_test

import (
	"bytes"
	"encoding/binary"
	"hash/fnv"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
)

// everything uses all of the reader's arithmetic, on arbitrary numbers.
func everything(vertices int) *file {
	r, f := geom.NewRand(1), oneTriangle()
	random := func(n int) []float32 {
		numbers := make([]float32, n)
		for i := range numbers {
			numbers[i] = r.Range(-2, 2)
		}
		return numbers
	}
	f.set("nodes.0.children", list{1}).set("nodes.0.matrix", slices.Concat(random(3), []float32{0}, random(3), []float32{0}, random(3), []float32{0}, random(3), []float32{1}))
	f.add("nodes", object{"name": "spawn", "children": list{2}, "translation": random(3), "rotation": random(4), "scale": random(3)})
	f.add("nodes", object{"mesh": 0, "skin": f.add("skins", object{"joints": list{1}}), "weights": random(1)})
	f.set(position, f.accessor("VEC3", random(3*vertices), object{"sparse": f.sparse([]uint16{1}, random(3))})).set(primitive+"mode", 5)
	f.set(primitive+"attributes.JOINTS_0", 0).set(primitive+"targets", list{object{"POSITION": f.accessor("VEC3", random(3*vertices))}})
	f.set(instancing+"ROTATION", f.accessor("VEC4", []int16{1, -20000, 300, 9000, 7, 7, 30000, 7}, object{"normalized": true}))
	return f.set(instancing+"TRANSLATION", f.accessor("VEC3", random(6)))
}

// If the sum changes, so may the hash of every game's level, and its recordings no longer verify.
func TestEveryTargetReadsTheSameBits(t *testing.T) {
	level, sum := everything(2000).load(t), fnv.New64a()
	for _, result := range []any{trianglesOf(level), level.Markers[0].Position, level.Markers[0].Rotation} {
		require.NoError(t, binary.Write(sum, binary.LittleEndian, result))
	}
	assert.Equal(t, uint64(0x0473cbf996f29c31), sum.Sum64())
}

// A fused product in float64 changes a float32 only once in many millions, so no sum would show it.
func TestNoProductIsFused(t *testing.T) {
	if testing.Short() || os.Getenv("CI") == "" && os.Getenv("RETICK_TEST_PLATFORMS") == "" {
		t.Skip("it compiles the standard library for arm64; set RETICK_TEST_PLATFORMS=1 to run it")
	}
	build := exec.Command("go", "build", "-gcflags=-S", ".")
	build.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64", "CGO_ENABLED=0")
	assembly, err := build.CombinedOutput()
	require.NoError(t, err, "%s", assembly)
	require.True(t, bytes.Contains(assembly, []byte("\tFMULD\t")), "the compiler printed no assembly")
	assert.Empty(t, regexp.MustCompile(`.*\tFN?M(ADD|SUB)[SD]\t.*`).FindAllString(string(assembly), -1))
}
