package gltf_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/gltf"
)

// The buffer is a file of its own, so that the JSON can change its length and stay whole.
func FuzzLoad(f *testing.F) {
	seeds := []*file{everything(4), yard()}
	for _, flaw := range flaws {
		seeds = append(seeds, oneTriangle())
		flaw(seeds[len(seeds)-1])
	}
	for _, seed := range seeds {
		f.Add(seed.text("a.bin"), seed.data)
	}
	f.Add(everything(4).glb(), []byte{})
	f.Add(yard().embedded(), []byte{})
	f.Fuzz(func(t *testing.T, content, buffer []byte) {
		level, err := gltf.Load(fstest.MapFS{"a.gltf": {Data: content}, "a.bin": {Data: buffer}}, "a.gltf", gltf.Options{})
		if err != nil {
			require.Regexp(t, "^a.gltf: ", err)
			return
		}
		require.LessOrEqual(t, len(trianglesOf(level)), level.Triangles)
		require.Less(t, level.Bounds.Half().Length(), float32(2e9))
		for _, m := range level.Markers {
			require.Less(t, m.Position.Length(), float32(2e9))
			require.InDelta(t, 1, m.Rotation.Rotate(geom.Vec3{X: 1}).Length(), 1e-5)
		}
	})
}
