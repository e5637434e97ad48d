package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
)

func TestTheInspectorFramesAndDrawsAMesh(t *testing.T) {
	b := openTab(startChromium(t), t)
	floor := geom.NewMesh(geom.Triangle{{X: 500}, {X: 520, Z: 40}, {X: 540}})
	host := serve(t, server.Config{Setup: func(g *netsys.Game) { g.SetLevel(floor) }})
	require.NoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1024, 768)))
	b.visit(host.URL() + "/inspect")
	b.untilText("#summary", "0 players")
	b.until("(map => map.getContext('2d').getImageData(map.width / 2, map.height / 2, 1, 1).data[2] > 40)(document.querySelector('#map'))")
	b.until("document.querySelector('#notices').textContent === ''")
}

func TestTheInspectorFollowsAChangeOfLevel(t *testing.T) {
	type leave struct{}
	b := openTab(startChromium(t), t)
	host := serve(t, server.Config{Setup: func(g *netsys.Game) {
		g.AddLevel("lobby", nil)
		g.AddLevel("yard", geom.NewMesh(geom.Triangle{{X: 500}, {X: 520, Z: 40}, {X: 540}}))
		orders := netsys.NewMessage[leave](g)
		g.AddSystem(netsys.Gameplay, "leave", func(netsys.Tick) {
			for range orders.All() {
				g.ChangeLevel("yard", 0)
			}
		})
	}})
	require.NoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1024, 768)))
	b.visit(host.URL() + "/inspect")
	b.untilText("#summary", "lobby")
	require.NoError(t, host.Post("main", leave{}))
	b.untilText("#summary", "yard")
	b.until("(map => map.getContext('2d').getImageData(map.width / 2, map.height / 2, 1, 1).data[2] > 40)(document.querySelector('#map'))")
}
