package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/server"
)

func panelTellsTheTruth(t *testing.T, b *tab, web server.Web) {
	b.skipDrawing()
	host := serve(t, server.Config{Web: web})
	joinOverUDP(t, host, "Bob")
	b.playArena(host, "lagCompensation=0")
	require.NoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1280, 800)))

	// This passes 4 m from Bob, which is too far for the server to report him.
	require.True(t, eventually(func() bool { return b.shootAt(0.2) == "miss" }))
	assert.Empty(t, eval[[]string](b, "arena.panel.shots.latest.report.targets.filter((t) => t.past.parts.length > 1).map((t) => t.entity)"))
	assert.False(t, eval[bool](b, "document.querySelector('#shot canvas').hidden"))
	assert.InDeltaSlice(t, []float64{8, 0, -20}, eval[[]float64](b, "arena.panel.shots.latest.target.past.position"), 0.02)
	assert.Contains(t, b.text("#verdict"), "Bob")
	b.photograph("arena-wide-miss")

	b.run("Object.assign(arena.controls, {yaw: 0, pitch: -0.03})")
	require.True(t, eventually(func() bool { b.tap("KeyQ"); return b.text("#blast") != "" }))
	assert.Regexp(t, `^Your rocket exploded (19|20) m away, and did \d+ damage to .Bob.\.$`, b.text("#blast"))
	b.photograph("arena-rocket")

	b.run("game.setLink({loss: 0.3})")
	b.until(`/Loss down · up[1-9]\d · [1-9]\d%/.test(document.querySelector('#graphs').textContent)`)
	b.run("game.setLink({loss: 1})")
	b.until("document.querySelector('#graphs b').textContent === 'no answer'")
	b.assertNoConsoleError()
}
