package browsertest

import (
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	football "github.com/retick/retick/examples/football/game"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
)

// rigged is football in which the ball lies in Orange's goal, once score is set.
func rigged(score *atomic.Bool) func(*netsys.Game) {
	return func(g *netsys.Game) {
		football.Setup(g)
		balls := ecs.NewView[struct {
			Transform *components.Transform
			Ball      *football.Ball
		}](g.World())
		g.AddSystem(netsys.Gameplay, "rig", func(netsys.Tick) {
			for _, b := range balls.All() {
				if score.Load() {
					b.Transform.Position = geom.Vec3{X: 45, Y: 2}
				}
			}
		})
	}
}

func TestFootballInChromium(t *testing.T) {
	browser := startChromium(t)
	web := build(t, "./examples/football/wasm")
	web.Page = os.DirFS("../../../examples/football/page")
	// visit opens the page of a new match, in which that many cars are parked.
	visit := func(b *tab, parked int) (score *atomic.Bool) {
		score = new(atomic.Bool)
		host := serve(b.t, server.Config{
			Setup: rigged(score), Version: football.Version, Web: web,
			MaxPlayers: football.Players, TickRate: football.TickRate, SnapshotEvery: football.SnapshotEvery,
		})
		for range parked {
			park(b.t, host)
		}
		b.visit(host.URL())
		b.until("globalThis.football?.game.having('Car').size === 6")
		b.run("globalThis.game = football.game; [globalThis.ball] = game.having('Ball')")
		return score
	}

	t.Run("TheKeysDriveAndThePanelWorks", func(t *testing.T) {
		b := openTab(browser, t)
		require.NoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1000, 600)))
		score := visit(b, 5)
		b.untilText("#figures", "7\u00a0predicted")
		assert.Equal(t, 7, eval[int](b, "[...game.entities.values()].filter((e) => e.predicted).length"))

		// Each car starts with its nose to the ball.
		b.run("globalThis.thuds = 0; (function hear() { thuds += game.cuesOf('Thud').length; requestAnimationFrame(hear) })()")
		b.hold("KeyW")
		b.until("game.controlled.serverPosition.X < 10 && ball.serverPosition.X < -1 && thuds > 0")
		b.release("KeyW")

		flip := eval[point](b, "(r => [r.x + r.width / 2, r.y + r.height / 2])(predict.getBoundingClientRect())")
		b.click(flip[0], flip[1])
		b.until("!ball.predicted && game.stats().predictedEntities === 6")
		b.click(flip[0], flip[1])
		b.until("ball.predicted && game.stats().predictedEntities === 7")
		b.run("rtt.value = 200; rtt.dispatchEvent(new Event('input'))")
		b.until("game.stats().rtt > 190")

		score.Store(true)
		b.untilText("#banner", "Blue scores!")
		assert.NotEqual(t, "0", b.text("#blue"))
		b.photograph("football")
		b.assertNoConsoleError()
	})

	t.Run("TheStickAndTheButtonsDrive", func(t *testing.T) {
		b := openTab(browser, t)
		b.bePhone(390, 844)
		visit(b, 5)
		b.assertApart("#score, #panel, #fuel, .stick, #retick-touch [role=button]")
		b.land(point{120, 700})
		b.drag(point{120, 650})
		b.until("game.controlled.serverPosition.X < 25")
		b.photograph("football-phone")
		b.lift()
		b.land(b.button("Boost"))
		b.until("game.controlled.Car.Fuel < 0.9")
		b.lift()
		b.land(b.button("View"))
		b.until("football.camera.onBall")
		b.assertNoConsoleError()
	})

	t.Run("AVisitorToAFullMatchWatches", func(t *testing.T) {
		b := openTab(browser, t)
		visit(b, 6)
		assert.True(t, eval[bool](b, "game.spectating && watching.checkVisibility()"))
	})
}

// park joins a player who does nothing.
func park(t *testing.T, host *server.Server) {
	c, err := client.Dial(t.Context(), host.URL(), client.Config{Setup: football.Setup, Version: football.Version})
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() {
		for ; t.Context().Err() == nil; time.Sleep(15 * time.Millisecond) {
			c.Update()
		}
	})
	t.Cleanup(func() {
		running.Wait()
		require.NoError(t, c.Close())
	})
}
