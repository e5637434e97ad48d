package browsertest

import (
	"os"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/examples/blobs/game"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
)

// wellFed is blobs with every cell large enough to split, once fed is set.
func wellFed(fed *atomic.Bool) func(*netsys.Game) {
	return func(g *netsys.Game) {
		game.Setup(g)
		cells := ecs.NewView[struct{ Cell *game.Cell }](g.World())
		g.AddSystem(netsys.Gameplay, "feed", func(netsys.Tick) {
			for _, c := range cells.All() {
				if fed.Load() {
					c.Cell.Mass = max(c.Cell.Mass, 40)
				}
			}
		})
	}
}

func playBlobs(t *testing.T, b *tab, _ server.Web) {
	const name = "<b id=evil>x</b>"
	web := build(t, "./examples/blobs/wasm")
	web.Page = os.DirFS("../../../examples/blobs/page")
	var fed atomic.Bool
	host := serve(t, server.Config{Setup: wellFed(&fed), Version: game.Version, Web: web})
	b.visit(host.URL())
	b.until("document.activeElement.name === 'name'")
	require.Equal(t, "Александ", b.write("Александра"))
	b.run("document.activeElement.select()")
	b.write(name)
	b.submit()
	b.until("globalThis.blobs?.game.controlled")
	b.reload()
	b.until("globalThis.blobs?.game.controlled")
	b.run("globalThis.game = blobs.game; globalThis.start = game.controlled.serverPosition.X")
	assert.Equal(t, 1, eval[int](b, "game.player"))
	assert.True(t, eval[bool](b, "game.viewpoint === game.controlled"))

	b.untilText("#score small", "more to split")
	fed.Store(true)
	b.untilText("#score small", "ready to split")
	b.photograph("blobs")

	// The pointer goes to the side that has more room.
	x := eval[float64](b, "start < 0 ? innerWidth - 10 : 10")
	require.NoError(t, chromedp.Do(b.ctx, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, eval[float64](b, "innerHeight / 2"))))
	b.until("(start - game.controlled.serverPosition.X) * Math.sign(start) > 1")
	assert.True(t, eventually(func() bool {
		b.tap("Space")
		return eval[bool](b, "[...game.having('Piece')].some((piece) => piece.serverPosition && piece.owner === game.player)")
	}), "the server's piece arrives")
	b.untilText("#board", name)
	assert.False(t, eval[bool](b, "document.querySelector('#evil') !== null"))
	b.assertNoConsoleError()
}
