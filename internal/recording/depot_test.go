package recording_test

import (
	"bytes"
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/recording/replay"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/testkit/depot"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/netsys"
)

func depotWith(more func(*netsys.Game)) func(*game.Game) {
	return func(g *game.Game) {
		depot.Setup(func(netsys.Tick) bool { return true })((*netsys.Game)(g))
		more((*netsys.Game)(g))
	}
}

// recordDepot plays until the level has changed.
func recordDepot(t testing.TB) []byte {
	s, err := sim.New(sim.Config{Session: session.Config{Setup: depotWith(func(*netsys.Game) {})}, Seed: 1})
	require.NoError(t, err)
	var file bytes.Buffer
	w, err := recording.NewWriter(&file, recording.HeaderOf("depot", "", s.Session.Game()))
	require.NoError(t, err)
	s.Session.Record(w)
	c, err := s.Join(sim.ClientConfig{})
	require.NoError(t, err)
	s.Run(2 * time.Second)
	require.NoError(t, c.SendCommand(0, schema.ValueOf(&depot.Order{Kinds: []uint16{3, 40000}})))
	require.NoError(t, s.Session.Post(depot.Delivery{Tags: map[string]int{"salt": 2}}))
	require.True(t, s.RunUntil(time.Minute, func() bool { return s.Session.Game().LevelName() == "night" }))
	s.Run(time.Second)
	require.NoError(t, w.Close())
	return file.Bytes()
}

func TestCollectionsAndLevelsAreRecordedAndVerified(t *testing.T) {
	r := open(t, recordDepot(t))
	assert.Equal(t, 3, r.FormatVersion)
	assert.Equal(t, 1, r.Scenery().In(1).Cover.Mesh.Len())
	result, err := replay.Verify(t.Context(), r, depotWith(func(*netsys.Game) {}), "")
	require.NoError(t, err)
	assert.Nil(t, result.FirstDivergence)
	assert.Greater(t, result.Ticks, 100)
}

func TestVerifyNamesTheElementOrTheLevelThatDiffers(t *testing.T) {
	file := recordDepot(t)
	diverge := func(meddle func(*netsys.Game)) *replay.Divergence {
		result, err := replay.Verify(context.Background(), open(t, file), depotWith(func(g *netsys.Game) {
			g.AddSystem(netsys.Gameplay, "meddle", func(t netsys.Tick) {
				if t.Number == 70 {
					meddle(g)
				}
			})
		}), "")
		require.NoError(t, err)
		require.NotNil(t, result.FirstDivergence)
		assert.EqualValues(t, 70, result.FirstDivergence.Tick)
		return result.FirstDivergence
	}
	d := diverge(func(g *netsys.Game) {
		for _, row := range ecs.NewView[depot.Row](g.World()).All() {
			if len(row.Crate.Items) > 5 {
				row.Crate.Items[5].Count = 99
			}
		}
	})
	assert.Equal(t, []string{"Crate", "Items[5].Count", "99"}, []string{d.Component, d.Field, d.Simulated})
	assert.Equal(t, "(level)", diverge(func(g *netsys.Game) { g.ChangeLevel("night", time.Hour) }).Component)
}
