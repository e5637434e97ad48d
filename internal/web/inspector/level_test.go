package inspector

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image/png"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/web/floorplan"
)

func flatlandOn(level geom.Level) func(*game.Game) {
	return func(g *game.Game) {
		setUpFlatland(g)
		g.Rules().SetLevel(level)
	}
}

func TestMeshIsDrawnWhereItLiesLiveAndFromARecording(t *testing.T) {
	r := newRig(t, flatlandOn(geom.NewMesh(geom.Triangle{{X: 100, Z: 10}, {X: 100, Z: 30}, {X: 140, Z: 10}})))
	finish := r.record()
	r.RunTicks(5)
	h := New(Config{Sessions: func() []Session { return []Session{{"main", r.tap}} }, Recordings: Folder(shelve(t, finish()))})
	for _, source := range []string{"/inspect/api/sessions/main", "/inspect/api/recordings/match.retick"} {
		assert.Equal(t, 1, decode[overview](t, get(h, source)).Triangles)
		plan := decode[floorplan.Map](t, get(h, source+"/level"))
		picture, err := png.Decode(bytes.NewReader(plan.PNG))
		require.NoError(t, err)
		painted := func(x, z float64) bool {
			_, _, _, alpha := picture.At(int((x-plan.Area[0])/plan.Cell), int((z-plan.Area[1])/plan.Cell)).RGBA()
			return alpha > 0
		}
		assert.InDelta(t, plan.Area[2]-plan.Area[0], plan.Cell*float64(picture.Bounds().Dx()), 1e-6)
		assert.True(t, painted(101, 29) && painted(137, 11), source)
		assert.False(t, painted(137, 13) || painted(99.5, 20), source)
	}
}

func TestLevelThatCannotBeDrawnIsExplained(t *testing.T) {
	r := newRig(t, flatlandOn(geom.Box{}))
	assert.Contains(t, decode[overview](t, get(r.handler, "/inspect/api/sessions/main")).LevelLeftOut, "The level is not drawn")
	assert.Equal(t, http.StatusNotFound, get(r.handler, "/inspect/api/sessions/main/level").Code)
}

func TestARecordingShowsTheListsAndTheLevelOfEachTick(t *testing.T) {
	h := New(Config{Recordings: Folder("../../recording/testdata")})
	const source = "/inspect/api/recordings/version3-depot.retick"
	look := func(query string) (p picture) {
		body := get(h, source+"/picture?"+query).Body.Bytes()
		require.NoError(t, json.Unmarshal(body[4:4+binary.LittleEndian.Uint32(body)], &p))
		return p
	}
	early, late := look("tick=30"), look("tick=143")
	assert.Equal(t, []int{0, 1}, []int{early.Level, late.Level})
	assert.Equal(t, 1, decode[overview](t, get(h, source+"?level=1")).Triangles)
	crate := look(fmt.Sprintf("entity=%d&generation=%d", late.Kinds[0].First, late.Kinds[0].Generation)).Entity
	assert.Contains(t, fmt.Sprint(crate.Components), "len(Items)")
}
