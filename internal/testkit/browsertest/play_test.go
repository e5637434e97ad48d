package browsertest

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
)

func play(t *testing.T, b *tab, web server.Web, transport string) {
	// Left to itself, a page on a busy machine could give WebTransport up too soon.
	config, query := server.Config{Web: web}, "rtt=200&transport=webtransport"
	if transport == "websocket" {
		config.WebTransport, query = "off", "rtt=200" // so the page has to fall back by itself
	}
	host := serve(t, config)
	other := joinOverUDP(t, host, "Bob")
	b.playArena(host, query)
	require.Equal(t, transport, eval[string](b, "game.transport"))
	b.until("game.stats().rtt >= 190")

	// A machine that stalls in the middle of a walk loses inputs, which is rightly corrected. So the walk
	// may be tried again, and no try may have a correction without a cause.
	var w walk
	eventually(func() bool { w = b.walk(); return w.predicted && w.corrections == 0 })
	assert.True(t, w.predicted, "the player moves before the server answers")
	assert.Zero(t, w.corrections)
	assert.Zero(t, eval[int](b, "game.stats().unexplainedCorrections"))
	assert.True(t, eventually(func() bool { return other.sees(netsys.PlayerID(eval[int](b, "game.player")), w.end) }), "UDP sees the move")

	require.True(t, eventually(func() bool { return b.shoot() == "hit" }), "a shot hits")
	assert.False(t, eval[bool](b, "document.querySelector('#shot canvas').hidden"), "the panel draws the hitboxes")
	b.until("document.querySelector('#marker').className")
	assert.True(t, eventually(other.isHurt))
	assert.Contains(t, b.text("#verdict"), "Bob")

	assert.Equal(t, host.URL()+"/inspect", eval[string](b, "document.querySelector('#panel a').href"))
	assert.Empty(t, eval[[]string](b, "performance.getEntriesByType('resource').map(r => r.name).filter(n => !n.startsWith(location.origin))"))
	b.assertNoConsoleError()
}

// shoot fires once down the lane, and returns the server's verdict, or "" if the shot was lost in a stall.
func (b *tab) shoot() string { return b.shootAt(0) }

func (b *tab) shootAt(yaw float64) string {
	b.run(fmt.Sprintf("Object.assign(arena.controls, {yaw: %v, pitch: -0.03})", yaw))
	b.run("arena.panel.shots.latest = null; globalThis.firedAt = game.stats().snapshots")
	b.click(150, 150)
	b.until("arena.panel.shots.latest || game.stats().snapshots > firedAt + 40")
	return eval[string](b, "arena.panel.shots.latest?.report.verdict ?? ''")
}

type walk struct {
	// predicted is set if the player was drawn off its spot while the server still had it there.
	predicted   bool
	corrections int
	end         geom.Vec3
}

// walk goes toward where the player started, or past it, so that no number of walks takes it far.
func (b *tab) walk() walk {
	const atRest = `game.status === 'playing' && game.controlled.Velocity.Linear.Z === 0 &&
		Math.abs(game.controlled.serverPosition.Z - game.controlled.Transform.Position.Z) < 0.011`
	b.until(atRest)
	key := eval[string](b, "game.controlled.Transform.Position.Z < 0 ? 'KeyS' : 'KeyW'")
	b.run(`{
		const me = game.controlled, drawn = me.Transform.Position.Z, confirmed = me.serverPosition.Z;
		globalThis.walk = { predicted: false, answered: false, corrections: game.stats().corrections };
		const watch = () => {
			walk.answered = me.serverPosition.Z !== confirmed;
			walk.predicted ||= !walk.answered && Math.abs(me.Transform.Position.Z - drawn) > 0.05;
			if (!walk.answered) requestAnimationFrame(watch);
		};
		watch();
	}`)
	b.hold(key)
	b.until("walk.answered")
	b.release(key)
	b.until(atRest)
	return walk{
		predicted: eval[bool](b, "walk.predicted"), corrections: eval[int](b, "game.stats().corrections - walk.corrections"),
		end: eval[geom.Vec3](b, "game.controlled.Transform.Position"),
	}
}

func controlsAndPanelWork(t *testing.T, b *tab, web server.Web) {
	b.skipDrawing()
	host := serve(t, server.Config{Web: web})
	joinOverUDP(t, host, "Bob")
	b.playArena(host, "")
	assert.Regexp(t, `^Round 1\d:\d\d$`, b.text("#clock"))

	b.run("Object.assign(document.querySelector('[name=rtt]'), {value: 200}).dispatchEvent(new Event('input', {bubbles: true}))")
	b.until("game.stats().rtt >= 190 && /^[1-9]\\d\\d/.test(document.querySelector('#graphs b').textContent)")
	b.tap("Digit1")
	assert.False(t, b.walk().predicted, "with prediction off, the player waits for the server")
	b.tap("Digit1")

	b.tap("Digit3")
	require.True(t, eventually(func() bool { return b.shoot() != "" }))
	assert.LessOrEqual(t, eval[float64](b, "arena.panel.shots.latest.report.age_ms"), 51.0, "with no lag compensation, a shot meets the newest tick")

	b.until("document.pointerLockElement")
	require.NoError(t, chromedp.Do(b.ctx, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, 200, 150)))
	b.until("game.controlled.Transform.Yaw !== 0")
	for _, c := range [][2]string{
		{"Space", "Velocity.Linear.Y > 0"}, {"KeyC", "Flags.Bits & 2"}, {"KeyQ", "Gear.Rockets === 0"}, {"KeyF", "Gear.Held & 64"},
	} {
		b.run("globalThis.seen = false; (function watch() { seen ||= game.controlled." + c[1] + "; if (!seen) requestAnimationFrame(watch) })()")
		require.True(t, eventually(func() bool { b.tap(c[0]); return eval[bool](b, "Boolean(seen)") }), c[0])
	}
	b.assertNoConsoleError()
}

func spectatorFollows(t *testing.T, b *tab, web server.Web) {
	b.skipDrawing()
	host := serve(t, server.Config{Web: web, SpectatorDelay: 100 * time.Millisecond})
	joinOverUDP(t, host, "Bob")
	b.visit(host.URL() + "/?quality=low")
	b.until("!document.querySelector('#menu').hidden")
	b.run("document.querySelector('#menu [name=watch]').click()")
	b.until("globalThis.arena?.game.having('Profile').size === 1")
	assert.True(t, eval[bool](b, "arena.game.spectating && !arena.game.controlled"))
	b.tap("Space")
	b.until("document.querySelector('#watching b').textContent === 'Watching Bob'")
	b.assertNoConsoleError()
}
