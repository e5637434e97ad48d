package browsertest

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/cluster/fleet"
	"github.com/retick/retick/internal/testkit/browsertest/testdata/dots"
	"github.com/retick/retick/internal/testkit/redistest"
	"github.com/retick/retick/server"
)

func TestAPageFromOneServerOfAFleetPlaysOnAnother(t *testing.T) {
	browser, redis, site := startChromium(t), redistest.Start(t), blankSite(t)
	web := build(t, "./internal/testkit/browsertest/testdata/dots/wasm")
	start := func(origins ...string) *server.Server {
		config := server.Config{Setup: dots.Setup, Version: "dots", Web: web, Origins: origins}
		part, err := fleet.Connect(t.Context(), fleet.Config{URL: redis.URL(), Guests: true, Logger: slog.New(slog.DiscardHandler)})
		require.NoError(t, err)
		t.Cleanup(part.Close)
		part.Plug(extension.Of(&config))
		return serve(t, config)
	}
	asked, owner := start(site), start() // the owner does not list the page's origin
	require.NoError(t, owner.StartSession(t.Context(), "cup", nil))

	b := openTab(browser, t)
	b.visit(site)
	for _, options := range []string{"transport: 'websocket'", "transport: 'webtransport'", "spectate: true"} {
		assert.Equal(t, "playing", eval[string](b, `import('`+asked.URL()+`/retick/retick.js').then(async ({ connect }) => {
			const game = await connect({ session: 'cup', `+options+` });
			const { status } = game;
			game.close();
			return status;
		})`), options)
	}
	b.assertNoConsoleError()
}
