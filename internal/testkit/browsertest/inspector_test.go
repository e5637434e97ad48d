package browsertest

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/server"
)

const markupName = "<img src=x id=evil>"

// The colours of a player on the inspector's map, as ABGR.
const (
	plainPlayer  = 0xffffffff
	chosenPlayer = 0xffffc24c
)

func TestTheInspectorShowsASessionAndItsRecording(t *testing.T) {
	b := openTab(startChromium(t), t)
	host := serve(t, server.Config{Setup: duel, RecordDir: t.TempDir()})
	require.NoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1280, 800)))
	b.visit(host.URL() + "/inspect")
	joinOverUDP(t, host, "Ada")
	b.untilText("#players", "Ada")
	eve := joinOverUDP(t, host, markupName)
	b.untilText("#players", markupName)

	inspectLive(b)
	inspectShot(b, eve)
	inspectRecording(b)
	b.assertNoConsoleError()
}

func inspectLive(b *tab) {
	b.until(mapHas(plainPlayer))
	b.untilText("#systems", "collision")
	b.until("document.querySelector('#systems .meter').style.getPropertyValue('--share') === '100%'")
	b.untilText("#components", "Transform")
	assert.False(b.t, eval[bool](b, mapHas(chosenPlayer)))
	b.press(`[data-player="1"]`)
	b.untilText("#caption", "is sent")
	b.until(mapHas(chosenPlayer))

	// The level is 50 m across and fills the map but for a margin. Eve stands 8 m right of its middle.
	at := eval[[2]float64](b, `(({left, top, width, height}) => [left + width / 2 + 8 * (Math.min(width, height) - 48) / 50, top + height / 2])(
		document.querySelector('#map').getBoundingClientRect())`)
	b.click(at[0], at[1])
	b.untilText("#caption", markupName)
	b.untilText("#entity", "Position.X8")
}

func inspectShot(b *tab, shooter *bystander) {
	shooter.with(func(c *client.Client) { client.SetInput(c, components.Input{Pitch: 4000, Buttons: components.Fire}) })
	b.untilText("#shots", markupName)
	b.press("#shots button")
	b.until("document.querySelector('#shot-picture').naturalWidth > 0")
	assert.False(b.t, eval[bool](b, "document.querySelector('#evil') !== null"), "a name became markup")
	b.press("#shot-close")
}

func inspectRecording(b *tab) {
	// The file is still being written, so wait until its end has the players.
	b.run("window.recording = document.querySelector('#source').options[1].value")
	require.True(b.t, eventually(func() bool {
		return eval[bool](b, `import('./api.js').then(async (api) => {
			const overview = await api.getOverview(recording);
			return (await api.getPicture(recording, {tick: overview.recording.last})).seated === 2 && overview.recording.last > 20;
		})`)
	}))
	b.run("Object.assign(document.querySelector('#source'), {value: recording}).dispatchEvent(new Event('change'))")
	b.untilText("#summary", "tick 1 at")
	b.untilText("#notices", "truncated")
	assert.False(b.t, eval[bool](b, mapHas(plainPlayer)), "nobody had joined")

	slide := func(value string) {
		b.run("(slider => Object.assign(slider, {value: " + value + "}).dispatchEvent(new Event('input')))(document.querySelector('#slider'))")
	}
	slide("slider.max")
	b.until(mapHas(plainPlayer))
	b.untilText("#players", markupName)
	end := b.text("#summary")
	slide("slider.max - 10")
	b.until(fmt.Sprintf("document.querySelector('#summary').textContent !== %q", end))
	b.press("#play")
	b.untilText("#summary", end)
}

func mapHas(color uint32) string {
	return fmt.Sprintf("(map => new Uint32Array(map.getContext('2d').getImageData(0, 0, map.width, map.height).data.buffer).includes(%d))"+
		"(document.querySelector('#map'))", color)
}

func (b *tab) untilText(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q)", selector, text))
}

// press clicks the middle of an element.
func (b *tab) press(selector string) {
	b.t.Helper()
	at := eval[[2]float64](b, fmt.Sprintf("(r => [r.left + r.width / 2, r.top + r.height / 2])(document.querySelector(%q).getBoundingClientRect())", selector))
	b.click(at[0], at[1])
}
