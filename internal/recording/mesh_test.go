package recording_test

import (
	"bytes"
	"compress/flate"
	"io"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/recording/replay"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/testkit/workload"
)

// hills is a grid of two triangles a cell.
func hills(side int) *geom.Mesh {
	at := func(x, z int) geom.Vec3 { return geom.Vec3{X: float32(x), Y: geom.Sin(float32(x * z)), Z: float32(-z)} }
	var triangles []geom.Triangle
	for i := range side * side {
		x, z := i%side, i/side
		triangles = append(triangles, geom.Triangle{at(x, z), at(x+1, z), at(x, z+1)}, geom.Triangle{at(x+1, z), at(x+1, z+1), at(x, z+1)})
	}
	return geom.NewMesh(triangles...)
}

func onLevel(level geom.Level) func(*game.Game) {
	return func(g *game.Game) { g.Rules().SetLevel(level) }
}

func sessionOn(t testing.TB, level geom.Level) (*sim.Sim, recording.Header) {
	s, err := sim.New(sim.Config{Session: session.Config{Setup: onLevel(level)}})
	require.NoError(t, err)
	return s, recording.HeaderOf("main", "", s.Session.Game())
}

func recordOn(t testing.TB, level geom.Level) []byte {
	s, header := sessionOn(t, level)
	var file bytes.Buffer
	w, err := recording.NewWriter(&file, header)
	require.NoError(t, err)
	s.Session.Record(w)
	s.RunTicks(20)
	require.NoError(t, w.Close())
	return file.Bytes()
}

func TestMeshIsReadBackBitForBit(t *testing.T) {
	odd := geom.NewMesh(geom.Triangle{{}, {X: 1e-30}, {Z: 3e30}}, geom.Triangle{{X: float32(math.Copysign(0, -1))}, {Y: 1}, {Z: 3e30}})
	for _, mesh := range []*geom.Mesh{hills(50), odd, geom.NewMesh()} {
		file := recordOn(t, mesh)
		r := open(t, file)
		cover := r.Scenery().Cover
		assert.Equal(t, 2, r.FormatVersion)
		assert.Empty(t, cover.LeftOut)
		assert.Equal(t, mesh.Hash(), cover.Hash())
		assert.Less(t, len(file), 1000+10*mesh.Len(), "a triangle has 36 bytes in memory")
	}
	assert.Equal(t, 1, open(t, recordOn(t, geom.NewBoxes())).FormatVersion)
}

// meshPin is in version 2, and was written by the commit that added it. It is never made again.
const meshPin = "testdata/version2-mesh.retick"

func TestPinnedMeshStillOpens(t *testing.T) {
	assert.Equal(t, slices.Collect(hills(4).All()), slices.Collect(openPin(t, meshPin).Scenery().Cover.Mesh.All()))
}

func TestMeshBeyondTheLimitsLeavesItsHashAndSaysSo(t *testing.T) {
	workload.SkipUnlessFull(t, "the meshes are large")
	random, noise := geom.NewRand(), make([]geom.Triangle, 300_000)
	for i := range noise {
		for corner := range noise[i] {
			noise[i][corner] = geom.Vec3{X: random.Range(-9, 9), Y: random.Range(-9, 9), Z: random.Range(-9, 9)}
		}
	}
	for name, mesh := range map[string]*geom.Mesh{"too many triangles": hills(501), "too many bytes": geom.NewMesh(noise...)} {
		file := recordOn(t, mesh)
		assert.Less(t, len(file), 2000, name)
		assert.Contains(t, replay.Describe(open(t, file)).Mesh.LeftOut, "a recording holds up to 500000, in up to 8 MiB", name)
		_, err := replay.Verify(t.Context(), open(t, file), onLevel(mesh), "")
		assert.NoError(t, err, name)
	}
}

func TestVerifyNamesALevelThatDiffers(t *testing.T) {
	for name, levels := range map[string][2]geom.Level{
		"another mesh": {hills(2), hills(3)}, "no level": {hills(2), nil}, "a mesh for boxes": {geom.NewBoxes(), hills(2)},
	} {
		file := recordOn(t, levels[0])
		_, err := replay.Verify(t.Context(), open(t, file), onLevel(levels[1]), "")
		assert.ErrorIs(t, err, replay.ErrOtherGame, name)
		assert.ErrorContains(t, err, "the level differs", name)

		result, err := replay.Verify(t.Context(), open(t, file), onLevel(levels[0]), "")
		require.NoError(t, err, name)
		assert.Equal(t, 20, result.Ticks, name)
	}
}

func deflated(numbers []byte) []byte {
	var data bytes.Buffer
	w, _ := flate.NewWriter(&data, flate.BestSpeed)
	_, _ = w.Write(numbers)
	_ = w.Close()
	return data.Bytes()
}

func TestBadMeshIsLeftOutAndTheRestIsRead(t *testing.T) {
	for name, spoil := range map[string]func(*recording.Mesh){
		"cut short":         func(m *recording.Mesh) { m.Data = m.Data[:len(m.Data)/2] },
		"another hash":      func(m *recording.Mesh) { m.Hash = "0" },
		"a negative count":  func(m *recording.Mesh) { m.Triangles = -1 },
		"an unknown vertex": func(m *recording.Mesh) { m.Data = deflated([]byte{0, 1, 2, 3, 2, 1}) },
		"without end":       func(m *recording.Mesh) { m.Triangles, m.Data = math.MaxInt32, deflated(make([]byte, 1<<20)) },
	} {
		header := open(t, recordOn(t, hills(5))).Header
		spoil(header.Mesh)
		var file bytes.Buffer
		_, err := recording.NewWriter(&file, header)
		require.NoError(t, err)
		cover := open(t, file.Bytes()).Scenery().Cover
		assert.Nil(t, cover.Mesh, name)
		assert.Contains(t, cover.LeftOut, "The level is not drawn", name)
	}
}

// alwaysFull is a file in a folder whose limit leaves each less room than a header takes.
type alwaysFull struct{ io.Writer }

func (alwaysFull) Close() error { return nil }
func (alwaysFull) Name() string { return "main.retick" }
func (alwaysFull) Full() bool   { return true }

func TestSmallFilesDoNotRepeatTheMeshEverySecond(t *testing.T) {
	s, header := sessionOn(t, hills(10))
	files := 0
	recorder, err := recording.NewRecorder(func(string, time.Time) (recording.File, error) {
		files++
		return alwaysFull{io.Discard}, nil
	}, header)
	require.NoError(t, err)
	s.Session.Record(patient{recorder})
	s.RunTicks(20 * 30)
	require.NoError(t, recorder.Close(nil, time.Minute))
	assert.Greater(t, files, 1)
	assert.Less(t, files, 10)
}

// FuzzMesh reaches behind the compression, which a changed header seldom does.
func FuzzMesh(f *testing.F) {
	mesh := open(f, recordOn(f, hills(3))).Mesh
	numbers, err := io.ReadAll(flate.NewReader(bytes.NewReader(mesh.Data)))
	require.NoError(f, err)
	f.Add(mesh.Triangles, numbers)
	f.Fuzz(func(t *testing.T, count int, numbers []byte) {
		header := recording.Header{Geometry: recording.Geometry{Mesh: &recording.Mesh{Hash: mesh.Hash, Triangles: count, Data: deflated(numbers)}}}
		cover := header.Scenery().Cover
		require.NotEqual(t, cover.Mesh != nil, cover.LeftOut != "", "there is a mesh or a reason, and never both")
	})
}
