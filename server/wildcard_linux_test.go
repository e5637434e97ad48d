package server

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica/dial"
	"github.com/retick/retick/netsys"
)

func TestPlayerBehindANATPlaysAtTheHostsSecondAddress(t *testing.T) {
	checkLeaks(t)
	s, err := Start(Config{Setup: walkers, Listen: ":0", HTTP: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer func() { assert.NoError(t, s.Close()) }()
	// A polled socket is connected, so it drops what comes from any other address, as a NAT does.
	conn, err := dial.Dial(t.Context(), s.URL(), dial.Config{
		Setup: func(g *game.Game) { walkers((*netsys.Game)(g)) }, Addr: fmt.Sprint("127.0.0.2:", s.UDPAddr().Port()), Polled: true,
	})
	require.NoError(t, err)
	assert.NoError(t, conn.Close())
}
