//go:build !js

package client_test

import (
	"context"
	"log/slog"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
)

func declareTransform(g *netsys.Game) { netsys.Replicate[components.Transform](g) }

func serveOnLoopback(t *testing.T, config server.Config) *server.Server {
	t.Helper()
	before := goleak.IgnoreCurrent()
	config.Listen, config.HTTP, config.Logger = "127.0.0.1:0", "127.0.0.1:0", slog.New(slog.DiscardHandler)
	s, err := server.Start(config)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, s.Close())
		goleak.VerifyNone(t, before)
	})
	return s
}

func TestDialReturnsAPlayingClient(t *testing.T) {
	names := make(chan string, 1)
	s := serveOnLoopback(t, server.Config{Params: map[string]string{"map": "docks"}, Setup: func(g *netsys.Game) {
		declareTransform(g)
		g.OnJoin(func(p *netsys.Player) { names <- p.Data() })
	}})
	level := ""
	c, err := client.Dial(t.Context(), s.URL()+"/", client.Config{Name: "Åda", Setup: func(g *netsys.Game) {
		declareTransform(g)
		level = g.Param("map")
	}})
	require.NoError(t, err)
	assert.Equal(t, client.Playing, c.Status())
	assert.Equal(t, "Åda", <-names)
	assert.Equal(t, "docks", level)

	assert.NoError(t, c.Close())
	assert.NoError(t, c.Close())
	c.Update()
	assert.Equal(t, client.Closed, c.Status())
	assert.NoError(t, c.Err())
}

func TestDialSaysWhyItWasRefused(t *testing.T) {
	s := serveOnLoopback(t, server.Config{Setup: declareTransform, Version: "2", MaxPlayers: 1})
	refused := func(config client.Config, reason client.Reason, detail string) {
		_, err := client.Dial(t.Context(), s.URL(), config)
		var refusal *client.Refusal
		require.ErrorAs(t, err, &refusal)
		assert.Equal(t, reason, refusal.Reason)
		assert.Contains(t, refusal.Detail, detail)
	}
	refused(client.Config{Setup: declareTransform, Version: "1"}, client.Outdated, `version "2"`)
	refused(client.Config{Setup: netsys.Replicate[components.Velocity], Version: "2", Session: "other"}, client.Outdated, "schema")

	first, err := client.Dial(t.Context(), s.URL(), client.Config{Setup: declareTransform, Version: "2"})
	require.NoError(t, err)
	refused(client.Config{Setup: declareTransform, Version: "2"}, client.Full, "its 1 player")
	assert.NoError(t, first.Close())
}

func TestDialStopsWithItsContext(t *testing.T) {
	deaf, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = deaf.Close() }()
	s := serveOnLoopback(t, server.Config{Setup: declareTransform, PublicAddr: deaf.LocalAddr().String()})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _, _ = deaf.ReadFrom(make([]byte, 2048))
		cancel()
	}()
	_, err = client.Dial(ctx, s.URL(), client.Config{Setup: declareTransform})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestDialNeedsASetup(t *testing.T) {
	_, err := client.Dial(t.Context(), "", client.Config{})
	assert.ErrorContains(t, err, "Setup is nil")
}
