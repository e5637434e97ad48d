package browsertest

import (
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	football "github.com/retick/retick/examples/football/game"
	skirmish "github.com/retick/retick/examples/skirmish/game"
	"github.com/retick/retick/server"
)

// playBot has a native client play until the test ends.
func playBot(t *testing.T, host *server.Server, config client.Config, bot client.Bot) *bystander {
	native := joinAs(t, host, config)
	var think func()
	native.with(func(c *client.Client) { think = bot(c, 1) })
	var running sync.WaitGroup
	running.Go(func() {
		for ; t.Context().Err() == nil; time.Sleep(15 * time.Millisecond) {
			native.with(func(*client.Client) { think() })
		}
	})
	t.Cleanup(running.Wait)
	return native
}

// agreeFor lets that much of the match pass on the page, and then checks that neither client has ever left the server's state.
func (b *tab) agreeFor(d time.Duration, native *bystander) {
	b.t.Helper()
	b.until(fmt.Sprint("game.status === 'playing' && game.viewTime > ", eval[float64](b, "game.viewTime")+float64(d.Milliseconds())))
	assert.Zero(b.t, eval[int](b, "game.stats().checksumMismatches"))
	native.with(func(c *client.Client) { assert.Zero(b.t, c.Stats().ChecksumMismatches) })
	b.assertNoConsoleError()
}

func (b *tab) dragMouse(from, to point) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx,
		chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, from[0], from[1], chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, to[0], to[1], chromedp.ButtonLeft, chromedp.ClickCount(1))))
}

func TestTheInputOnlyModeInChromium(t *testing.T) {
	browser := startChromium(t)
	const roughLink = "game.setLink({ rtt: 100, jitter: 10, loss: 0.05 })"

	t.Run("Skirmish", func(t *testing.T) {
		b, web := openTab(browser, t), build(t, "./examples/skirmish/wasm")
		web.Page = os.DirFS("../../../examples/skirmish/page")
		require.NoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1100, 760)))
		host := serve(t, server.Config{Setup: skirmish.Setup, Version: skirmish.Version, Web: web, MaxPlayers: skirmish.Armies})
		native := playBot(t, host, client.Config{Setup: skirmish.Setup, Version: skirmish.Version, Name: "<b>Ada</b>"}, skirmish.Bot)
		b.visit(host.URL())
		b.until("globalThis.skirmish?.game.having('Unit').size === 2000")
		b.run("globalThis.game = skirmish.game; " + roughLink)
		b.untilText("#scores", "<b>Ada</b>")

		box := eval[[4]float64](b, "(r => [r.x, r.y, r.right, r.bottom])(document.querySelector('canvas').getBoundingClientRect())")
		b.dragMouse(point{box[0] + 15, box[1] + 15}, point{box[2] - 15, box[3] - 15})
		b.until("skirmish.orders.selected.length === 200")
		// Anywhere but at its own camp, the army would be shot down on the way.
		camp := eval[point](b, `(({ X, Y }, [{ Field }]) => [X, Y].map((v) => (1 + v / (Field.Half + 2)) / 2))(
			[...game.having('Army')].find((army) => army.team === game.team).Army.Camp, game.having('Field'))`)
		b.click(box[0]+camp[0]*(box[2]-box[0]), box[1]+camp[1]*(box[3]-box[1]))
		b.until("(({ selected, mark: { at } }) => selected.every(({ Body: { At } }) => Math.hypot(At.X - at.X, At.Y - at.Y) < 13))(skirmish.orders)")
		b.agreeFor(3*time.Second, native)
		b.photograph("skirmish")

		b.visit(host.URL() + "/inspect")
		b.untilText("#players", "Ada")
		b.photograph("skirmish-inspector")
		b.assertNoConsoleError()
	})

	t.Run("Football", func(t *testing.T) {
		b, web := openTab(browser, t), build(t, "./examples/football/wasm")
		web.Page = os.DirFS("../../../examples/football/page")
		host := serve(t, server.Config{
			Setup: football.Setup, Version: football.Version, Web: web, Params: map[string]string{"sync": "inputs"},
			MaxPlayers: football.Players, TickRate: football.TickRate, SnapshotEvery: football.SnapshotEvery,
		})
		native := playBot(t, host, client.Config{Setup: football.Setup, Version: football.Version}, football.Bot)
		b.visit(host.URL())
		b.until("globalThis.football?.game.having('Car').size === 2")
		b.run("globalThis.game = football.game; " + roughLink)
		b.run("globalThis.thuds = 0; (function hear() { thuds += game.cuesOf('Thud').length; requestAnimationFrame(hear) })()")
		b.hold("KeyW")
		b.until("thuds > 0 && game.controlled.predicted && game.stats().rollbacks > 5 && Math.abs(game.controlled.Velocity.Linear.X) > 1")
		b.agreeFor(5*time.Second, native)
		b.photograph("football-inputs")
	})
}
