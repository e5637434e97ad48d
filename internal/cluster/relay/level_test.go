package relay

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/transport/link"
)

func TestRelayWithNoLevelPassesOnTheHostsHash(t *testing.T) {
	level := geom.NewMesh(geom.Triangle{{}, {X: 1}, {Z: 1}})
	gate, err := link.NewGate(link.GateConfig{
		Keys: []link.Key{{Secret: [32]byte{1}}}, Rand: rand.Reader, Epoch: time.Unix(1e9, 0),
		Admit: func(link.Hello) ([]byte, uint64, *link.Refusal) { return nil, 0, nil },
	})
	require.NoError(t, err)
	host, err := session.New(session.Config{Setup: func(g *game.Game) { g.Rules().SetLevel(level) }}, gate, 0)
	require.NoError(t, err)
	source, err := wire.ParseWelcome(NewOutlet(host, nil).Ask().Welcome)
	require.NoError(t, err)

	mirror, err := session.NewMirror(session.Config{Setup: func(*game.Game) {}}, gate)
	require.NoError(t, err)
	mirror.SetLevelHash(source.LevelHash)
	payload, refusal := mirror.Admit(link.Hello{Claims: link.Claims{Role: link.Spectator}, Payload: wire.Hello{}.Bytes()})
	require.Nil(t, refusal)
	welcome, err := wire.ParseWelcome(payload)
	require.NoError(t, err)
	assert.Equal(t, level.Hash(), welcome.LevelHash)
}
