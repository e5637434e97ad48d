package browsertest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/server"
)

func restartKeepsThePlayer(t *testing.T, b *tab, web server.Web, transport string) {
	b.skipDrawing()
	var seen visitors
	config := server.Config{Web: web, StateDir: t.TempDir()}
	host := seen.serve(t, config)
	b.visit(host.URL() + "/?quality=low&name=Ada&transport=" + transport)
	b.until("!document.querySelector('#menu').hidden")
	b.press("#menu [name=play]")
	b.untilPlaying()
	b.run("globalThis.before = arena.game.controlled")

	require.NoError(t, host.Close())
	b.until("arena.game.status === 'lost'")
	config.Listen, config.HTTP = host.UDPAddr().String(), host.HTTPAddr().String()
	host = seen.serve(t, config)
	b.untilPlaying()
	assert.True(t, eval[bool](b, "arena.game.joins === 1 && arena.game.controlled === before"))

	// The page is turned away by another version, and reloads when it and the server agree again.
	require.NoError(t, host.Close())
	newer := config
	newer.Version = "newer"
	host = seen.serve(t, newer)
	b.until("arena.game.error?.reason === 'outdated'")
	require.NoError(t, host.Close())
	seen.serve(t, config)
	b.reload()
	b.untilPlaying()
	b.untilText("#kills", "7")
	assert.EqualValues(t, 1, seen.joins.Load())
}
