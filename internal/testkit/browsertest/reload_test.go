package browsertest

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
)

// visitors counts who joins and leaves a duel. Each player starts with seven kills more than the last.
type visitors struct{ joins, leaves, silences atomic.Int32 }

func (v *visitors) serve(t *testing.T, config server.Config) *server.Server {
	config.Web.Page = arena.Page
	config.Setup = func(g *netsys.Game) {
		duel(g)
		scores := ecs.NewView[struct{ Score *arena.Score }](g.World())
		g.OnJoin(func(p *netsys.Player) {
			kills := uint16(7 * v.joins.Add(1))
			for e := range p.Owned() {
				if row, ok := scores.Get(e); ok {
					row.Score.Kills = kills
				}
			}
		})
		g.OnDisconnect(func(*netsys.Player) { v.silences.Add(1) })
		g.OnLeave(func(*netsys.Player) { v.leaves.Add(1) })
	}
	return serve(t, config)
}

func (b *tab) reload() {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, chromedp.Reload()))
}

func (b *tab) untilPlaying() {
	b.t.Helper()
	b.until("globalThis.arena?.game.status === 'playing' && arena.game.controlled")
}

func reloadsKeepThePlayer(t *testing.T, b *tab, web server.Web, transport string) {
	b.skipDrawing()
	var seen visitors
	// With one slot, a ghost would lock its own player out.
	host := seen.serve(t, server.Config{Web: web, MaxPlayers: 1})
	b.visit(host.URL() + "/?quality=low&name=Ada&transport=" + transport)
	b.until("!document.querySelector('#menu').hidden")
	b.press("#menu [name=play]")
	b.untilPlaying()
	for range 20 {
		b.reload()
		b.untilPlaying()
		require.Equal(t, 1, eval[int](b, "arena.game.player"))
	}
	assert.Equal(t, transport, eval[string](b, "arena.game.transport"))
	b.untilText("#me", "Ada")
	assert.Equal(t, "7", b.text("#kills"))
	assert.EqualValues(t, 1, seen.joins.Load())
	assert.Zero(t, seen.leaves.Load())
	b.assertNoConsoleError()
}

func onlyAReloadKeepsThePlayer(t *testing.T, b *tab, web server.Web) {
	b.skipDrawing()
	var seen visitors
	host := seen.serve(t, server.Config{Web: web})
	b.playArena(host, "transport=websocket")
	b.reload()
	b.untilPlaying()
	assert.Zero(t, eval[int](b, "sessionStorage.length"), "a duplicated tab would replace this player")

	silences := seen.silences.Load()
	b.visit(host.URL() + "/healthz")
	require.True(t, eventually(func() bool { return seen.leaves.Load() == 1 }))
	assert.Equal(t, silences, seen.silences.Load(), "a page that goes elsewhere says goodbye")

	b.visit(host.URL() + "/?quality=low&transport=websocket")
	b.until("!document.querySelector('#menu').hidden")
	b.press("#menu [name=play]")
	b.untilPlaying()
	b.run("document.querySelector('#leave').click()")
	require.True(t, eventually(func() bool { return seen.leaves.Load() == 2 }))
	assert.Equal(t, silences, seen.silences.Load(), "so does a player who leaves")
	require.NoError(t, chromedp.Do(b.ctx, chromedp.WaitVisible("#menu")))
}

// A relocator is a proxy that can be pointed at another server. To a page, that is a crash and a restart.
type relocator struct {
	url  string
	host atomic.Pointer[server.Server]
}

func relocate(t *testing.T, first *server.Server) *relocator {
	r := &relocator{}
	r.host.Store(first)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(p *httputil.ProxyRequest) {
		p.SetURL(&url.URL{Scheme: "http", Host: r.host.Load().HTTPAddr().String()})
		p.Out.Host = p.In.Host
	}})
	t.Cleanup(proxy.Close)
	r.url = proxy.URL
	return r
}

// besideTheTarget is a yaw at which shots are reported with the target, and do not kill it.
const besideTheTarget = 0.03

func rejoiningClearsThePageAndSaysSo(t *testing.T, b *tab, web server.Web) {
	b.skipDrawing()
	first, second := serve(t, server.Config{Web: web}), serve(t, server.Config{Web: web})
	joinOverUDP(t, first, "Bob")
	joinOverUDP(t, second, "Eve")
	front := relocate(t, first)
	b.visit(front.url + "/?autojoin&quality=low&transport=websocket&panel=1")
	b.untilPlaying()
	b.run("globalThis.game = arena.game")
	for range 3 { // so that the next server's first shot has a lower id
		require.True(t, eventually(func() bool { return b.shootAt(besideTheTarget) != "" }))
	}
	require.Contains(t, b.text("#verdict"), "Bob")

	front.host.Store(second)
	b.run("game.setLink({loss: 1})")
	b.until("[...game.having('Profile')].some((e) => e.Profile.Name === 'Eve')")
	b.run("game.setLink({loss: 0})")
	b.untilText("#notice p", "as a new player")
	assert.NotContains(t, b.text("#verdict"), "Bob")
	assert.True(t, eval[bool](b, "document.querySelector('#shot canvas').hidden"))

	b.untilPlaying()
	require.True(t, eventually(func() bool { return b.shootAt(besideTheTarget) != "" }))
	assert.Contains(t, b.text("#verdict"), "Eve")
	assert.Equal(t, 2, eval[int](b, "game.joins"))
	b.until("document.querySelector('#notice').hidden")
}
