package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/testkit/browsertest/testdata/rink"
	"github.com/retick/retick/server"
)

func TestTheInspectorShowsSharedPrediction(t *testing.T) {
	b := openTab(startChromium(t), t)
	host := serve(t, server.Config{Setup: rink.Setup, Version: "rink", RecordDir: t.TempDir()})
	require.NoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1280, 800)))
	ada := joinAs(t, host, client.Config{Setup: rink.Setup, Version: "rink", Name: "Ada"})
	joinAs(t, host, client.Config{Setup: rink.Setup, Version: "rink", Name: "Bob"})
	// Counting the canvas's strokes tells rings and diamonds from the dots of their colour.
	b.prepare(`{
		const context = CanvasRenderingContext2D.prototype, { arc, closePath, fillText } = context;
		let now = { whole: 0, dashed: 0, diamonds: 0 };
		globalThis.drawn = now;
		context.arc = function (...args) {
			if (args[2] === 10) now[this.getLineDash().length ? 'dashed' : 'whole']++;
			arc.apply(this, args);
		};
		context.closePath = function () {
			if (this.lineWidth === 1.5) now.diamonds++;
			closePath.call(this);
		};
		context.fillText = function (text, ...args) {
			if (/^[\d.]+ m$/.test(text)) [globalThis.drawn, now] = [now, { whole: 0, dashed: 0, diamonds: 0 }]; // the scale comes last
			fillText.call(this, text, ...args);
		};
	}`)
	b.visit(host.URL() + "/inspect")
	b.untilText("#players", "Bob")
	b.untilText("#components", "input")
	b.untilText("#overheads", "events, cues")
	b.until("drawn.diamonds === 2 && drawn.whole === 0")

	b.press(`[data-player="1"]`)
	b.untilText("#caption", "rings mark the 3 that it predicts")
	b.until("drawn.whole === 3 && drawn.dashed === 0")
	ada.with(func(c *client.Client) { require.NoError(t, client.Send(c, rink.FaceOff{X: rink.Within + 1.3})) })
	b.until("drawn.whole === 2 && drawn.dashed === 1")
	b.press(`#kinds [title^="Skater"]`)
	b.untilText("#entity", "inputStick.DX0")
	b.untilText("#traffic-note", "B/s to Ada")
	b.photograph("inspector-prediction")

	b.run("window.recording = document.querySelector('#source').options[1].value")
	require.True(t, eventually(func() bool {
		return eval[bool](b, `import('./api.js').then(async (api) => {
			const overview = await api.getOverview(recording); // which reads on in a file that is still being written
			return (await api.getPicture(recording, {tick: overview.recording.last})).attached.length === 2;
		})`)
	}))
	b.run("Object.assign(document.querySelector('#source'), {value: recording}).dispatchEvent(new Event('change'))")
	b.untilText("#summary", "tick 1 at")
	b.run("(slider => Object.assign(slider, {value: slider.max}).dispatchEvent(new Event('input')))(document.querySelector('#slider'))")
	b.untilText("#players", "Bob")
	b.until("drawn.diamonds === 2")
	b.press(`#kinds [title^="Attachment"]`)
	b.untilText("#entity", "Offset.X-1")
	assert.Zero(t, eval[int](b, "drawn.whole + drawn.dashed"))
	b.photograph("inspector-prediction-recorded")
	b.assertNoConsoleError()
}
