package browsertest

import (
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
)

func playersTextIsShownAsText(t *testing.T, b *tab, web server.Web) {
	b.skipDrawing()
	const name, line = "<img src=x id=evil>", "<b id=evil>é</b>"
	host := serve(t, server.Config{Web: web})
	other := joinOverUDP(t, host, name)
	b.playArena(host, "")
	other.with(func(c *client.Client) { require.NoError(t, client.Send(c, arena.Say{Text: line})) })
	b.until("document.querySelector('#chat li')")
	assert.Equal(t, name+line, b.text("#chat li"))

	b.tap("Enter")
	b.until("document.activeElement.form?.id === 'say'")
	b.run("document.activeElement.value = 'hello'; document.querySelector('#say').requestSubmit()")
	b.until("document.querySelector('#chat').textContent.endsWith('hello')")

	b.hold("Tab")
	b.until("document.querySelector('#scores tbody').textContent.includes('<img')")
	b.until("document.querySelector('#tags').textContent.includes('<img')")
	assert.False(t, eval[bool](b, "document.querySelector('#evil') !== null"))
	b.assertNoConsoleError()
}

func hiddenTabRecovers(t *testing.T, b *tab, web server.Web) {
	b.skipDrawing()
	var reconnects atomic.Int32
	web.Page = arena.Page
	host := serve(t, server.Config{Web: web, Setup: func(g *netsys.Game) {
		duel(g)
		g.OnReconnect(func(*netsys.Player) { reconnects.Add(1) })
	}})
	b.playArena(host, "")
	b.hold("KeyS")
	b.until("game.controlled.Velocity.Linear.Z > 0")

	b.setWindow(browser.WindowStateMinimized)
	b.until("document.hidden")
	b.run("globalThis.hiddenAt = game.stats().snapshots")
	b.until("game.stats().snapshots > hiddenAt + 10 && game.controlled.Velocity.Linear.Z === 0")
	b.setWindow(browser.WindowStateNormal)
	b.until("!document.hidden")
	b.release("KeyS")

	// A phone stops a hidden page outright, here for longer than the server waits for a silent client.
	b.run("for (const end = performance.now() + 2600; performance.now() < end;);")
	require.True(t, eventually(func() bool { return reconnects.Load() > 0 }))
	b.until("game.status === 'playing' && document.querySelector('#notice').hidden")
	assert.Equal(t, 1, eval[int](b, "game.player"))

	b.run("game.setLink({loss: 1})")
	b.until("document.querySelector('#notice p').textContent.startsWith('Connection lost')")
	b.run("game.setLink({loss: 0})")
	b.until("game.status === 'playing' && document.querySelector('#notice').hidden")
	b.assertNoConsoleError()

	require.NoError(t, host.Close())
	b.until("game.error?.reason === 'draining'")
	assert.Equal(t, "The server is shutting down.", eval[string](b, "game.error.message"))
}

func (b *tab) setWindow(state browser.WindowState) {
	b.t.Helper()
	window, err := chromedp.Call(b.ctx, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
	require.NoError(b.t, err)
	_, err = chromedp.Call(b.ctx, browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: &browser.Bounds{WindowState: state}})
	require.NoError(b.t, err)
}

func obstaclesGetMessages(t *testing.T, b *tab, web server.Web) {
	b.skipDrawing()
	expect := func(host *server.Server, words string) {
		t.Helper()
		b.visit(host.URL() + "/?autojoin&quality=low")
		b.until("!document.querySelector('#notice').hidden && document.querySelector('#notice p').textContent.includes('" + words + "')")
	}
	expect(serve(t, server.Config{Web: web, Version: "the next"}), "This page is out of date")
	expect(serve(t, server.Config{Web: server.Web{Main: "./no/such/package"}}), "cannot build the browser client")

	full := serve(t, server.Config{Web: web, MaxPlayers: 1})
	joinOverUDP(t, full, "Bob")
	expect(full, "The session is full")
	assert.Equal(t, "The session is full. Try again in a moment.", b.text("#notice p"))

	gone := serve(t, server.Config{Web: web})
	b.visit(gone.URL() + "/?quality=low")
	b.until("document.activeElement.name === 'name'")
	require.NoError(t, gone.Close())
	b.submit()
	b.until("!document.querySelector('#notice button').hidden")
	assert.Equal(t, "The server cannot be reached.\nCheck your connection, and try again.", b.text("#notice p"))

	b.prepare("HTMLCanvasElement.prototype.getContext = () => null")
	expect(full, "This browser has no WebGL")
}
