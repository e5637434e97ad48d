package relay

import (
	"testing"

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
	host, err := session.New(session.Config{Setup: func(g *game.Game) { g.Rules().SetLevel(level) }}, nil, 0)
	require.NoError(t, err)
	source, err := wire.ParseWelcome(NewOutlet(host, nil).Ask().Welcome)
	require.NoError(t, err)

	mirror, err := session.NewMirror(session.Config{Setup: func(*game.Game) {}}, nil)
	require.NoError(t, err)
	mirror.SetLevelHash(source.LevelHash)
	payload, refusal := mirror.Admit(link.Hello{Claims: link.Claims{Role: link.Spectator}, Payload: wire.Hello{}.Bytes()})
	require.Nil(t, refusal)
	welcome, err := wire.ParseWelcome(payload)
	require.NoError(t, err)
	assert.Equal(t, level.Hash(), welcome.LevelHash)
}
