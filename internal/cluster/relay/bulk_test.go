package relay

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/testkit/depot"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/tick/stream"
	"github.com/retick/retick/netsys"
)

func blobsOf(h *history.History, most schema.Audience) map[history.BlobKey]string {
	blobs := map[history.BlobKey]string{}
	for index := range h.Holders().All() {
		for key, v := range h.BlobsOf(index) {
			if h.Schema.Components[key.Component].Audience <= most {
				blobs[key] = string(v.Blob.Bytes)
			}
		}
	}
	return blobs
}

func TestARelayGetsThePublicBlobsAndTheLevel(t *testing.T) {
	setup := func(g *game.Game) { depot.Setup(func(netsys.Tick) bool { return true })((*netsys.Game)(g)) }
	s, err := sim.New(sim.Config{Session: session.Config{Setup: setup}, Seed: 1})
	require.NoError(t, err)
	g := s.Session.Game()
	e, d, mirrored := newEncoder(g.Schema().Clone(), g.Terms().Rate), NewDecoder(g.Schema().Clone(), g.Terms().Rate), history.New(g.Schema().Clone(), g.Terms().Rate, 0)
	var frame stream.Frame
	for tick := range 600 {
		s.RunTicks(1)
		frame.Capture(g, tick == 0)
		e.follow(&frame)
		got, err := d.Read(e.encode(&frame, 0))
		require.NoError(t, err)
		got.Apply(mirrored)
		require.Equal(t, blobsOf(g.History(), schema.Everyone), blobsOf(mirrored, schema.Owner))
		require.Equal(t, g.State().Level.Level, got.Level)
	}
	assert.NotEqual(t, blobsOf(g.History(), schema.Owner), blobsOf(mirrored, schema.Owner), "some are private")
	assert.NotZero(t, g.State().Level.Switches)
}
