package browsertest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	coins "github.com/retick/retick/examples/coins/game"
	"github.com/retick/retick/server"
)

func (b *tab) bePhone(width, height int64) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, height, chromedp.EmulateMobile, chromedp.EmulateTouch)))
}

type point [2]float64

// touch says where all the fingers are now. Each keeps its place in the list, and none lifts them all.
func (b *tab) touch(kind input.DispatchTouchEventType, fingers ...point) {
	b.t.Helper()
	points := []*input.TouchPoint{}
	for i, at := range fingers {
		points = append(points, &input.TouchPoint{X: at[0], Y: at[1], ID: new(float64(i))})
	}
	_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points})
	require.NoError(b.t, err)
}

func (b *tab) land(fingers ...point) { b.touch(input.DispatchTouchEventTypeTouchStart, fingers...) }
func (b *tab) drag(fingers ...point) { b.touch(input.DispatchTouchEventTypeTouchMove, fingers...) }
func (b *tab) lift()                 { b.touch(input.DispatchTouchEventTypeTouchEnd) }

// button is the middle of the visible one with a label.
func (b *tab) button(label string) point {
	b.t.Helper()
	return eval[point](b, fmt.Sprintf(`(r => [r.left + r.width / 2, r.top + r.height / 2])([...document.querySelectorAll('button, [role=button]')]
		.find((e) => e.textContent === %q && e.checkVisibility()).getBoundingClientRect())`, label))
}

func (b *tab) touchButton(label string) {
	b.t.Helper()
	b.land(b.button(label))
	b.lift()
}

// assertApart checks that elements are on the screen, and that none covers another.
func (b *tab) assertApart(selector string) {
	b.t.Helper()
	assert.Empty(b.t, eval[[]string](b, fmt.Sprintf(`{
		const boxes = [...document.querySelectorAll(%q)].filter((e) => e.checkVisibility())
			.map((e) => ({ name: e.id || e.className || e.textContent, ...e.getBoundingClientRect().toJSON() }));
		boxes.flatMap((a, i) => [
			...a.left < 0 || a.top < 0 || a.right > visualViewport.width || a.bottom > visualViewport.height ? [a.name + ' is off the screen'] : [],
			...boxes.slice(0, i).filter((o) => a.left < o.right && o.left < a.right && a.top < o.bottom && o.top < a.bottom)
				.map((o) => a.name + ' covers ' + o.name),
		])
	}`, selector)))
}

// photograph saves a screenshot, if RETICK_SCREENSHOTS names a folder.
func (b *tab) photograph(name string) {
	b.t.Helper()
	if dir := os.Getenv("RETICK_SCREENSHOTS"); dir != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o644))
	}
}

// underPath puts a server behind a proxy that has it at a path, and nothing else.
func underPath(t *testing.T, host *server.Server, path string) string {
	target, err := url.Parse(host.URL())
	require.NoError(t, err)
	mux := http.NewServeMux()
	mux.Handle(path, http.StripPrefix(strings.TrimSuffix(path, "/"), httputil.NewSingleHostReverseProxy(target)))
	proxy := httptest.NewServer(mux)
	t.Cleanup(proxy.Close)
	return proxy.URL + path
}

func coinsIsPlayedByTouch(t *testing.T, b *tab, _ server.Web) {
	web := build(t, "./examples/coins/wasm")
	web.Page = os.DirFS("../../../examples/coins/page")
	host := serve(t, server.Config{Setup: coins.Setup, Version: coins.Version, Web: web})
	b.bePhone(390, 844)
	b.visit(underPath(t, host, "/games/coins/") + "?transport=websocket")
	b.until("globalThis.game?.controlled && game.having('Coin').size > 0")
	b.assertApart("canvas, footer, .stick")

	thumb := point{120, 720}
	b.land(thumb)
	require.True(t, eventually(func() bool {
		way := eval[point](b, `{
			const me = game.controlled.Body.At;
			const ways = [...game.having('Coin')].map(({ Body }) => [Body.At.X - me.X, Body.At.Y - me.Y]);
			const [way] = ways.sort((a, b) => Math.hypot(...a) - Math.hypot(...b));
			way.map((part) => 40 * part / Math.hypot(...way))
		}`)
		b.drag(point{thumb[0] + way[0], thumb[1] + way[1]})
		return eval[bool](b, "game.controlled.Score.Coins >= 2 && game.controlled.Body.At.X !== 0")
	}), "the thumb steers to coins")
	b.photograph("coins-phone")
	b.lift()
	b.until("game.controlled.serverPosition.X.toFixed(1) === game.controlled.Body.At.X.toFixed(1)")
	b.assertNoConsoleError()
}

const arenaLayout = "#clock, #tools, #vitals, #hint, #talk, .stick, #retick-touch [role=button]"

func arenaIsPlayedByTouch(t *testing.T, b *tab, web server.Web) {
	host := serve(t, server.Config{Web: web})
	other := joinOverUDP(t, host, "Bob")
	b.bePhone(390, 844)
	b.visit(host.URL() + "/?quality=low")
	b.until("!document.querySelector('#menu').hidden")
	b.photograph("arena-phone-menu")
	b.touchButton("Play")
	b.until("globalThis.arena?.game.status === 'playing' && arena.game.controlled && !document.querySelector('#clock').hidden")
	b.run("globalThis.game = arena.game; Object.assign(arena.controls, {yaw: 0, pitch: -0.03})")
	b.assertApart(arenaLayout + ", #panel")

	assert.True(t, eventually(func() bool { b.touchButton("Fire"); return other.isHurt() }), "a tap fires")
	b.photograph("arena-phone")

	b.land(point{90, 600})
	b.land(point{90, 600}, point{300, 400})
	b.drag(point{90, 540}, point{320, 400})
	b.until("game.controlled.serverPosition.Z < -1 && Math.sin(game.controlled.Transform.Yaw) < -0.05")
	b.lift()
	b.until("game.controlled.Velocity.Linear.Z === 0")
	b.run("globalThis.seen = false; (function watch() { seen ||= game.controlled.Velocity.Linear.Y > 0; if (!seen) requestAnimationFrame(watch) })()")
	require.True(t, eventually(func() bool { b.touchButton("Jump"); return eval[bool](b, "seen") }))

	b.touchButton("Chat")
	b.until("document.activeElement.form?.id === 'say'")
	b.assertApart(arenaLayout)
	b.touchButton("Scores")
	b.until("!document.querySelector('#scores').hidden")
	b.assertApart("#scores, #tools")
	b.photograph("arena-phone-scores")
	b.touchButton("Scores")
	b.touchButton("Netcode")
	b.until("!document.querySelector('#panel').hidden")
	b.assertApart("#panel, #tools, .stick, #retick-touch [role=button]")
	b.photograph("arena-phone-panel")
	b.touchButton("Netcode")

	b.bePhone(844, 390)
	b.until("(view => view.width > view.height)(document.querySelector('#view')) && document.querySelector('#panel').hidden")
	b.assertApart(arenaLayout)
	b.photograph("arena-phone-sideways")
	assert.False(t, eval[bool](b, "Boolean(document.pointerLockElement)"), "a tap is no mouse click")
	b.assertNoConsoleError()
}
