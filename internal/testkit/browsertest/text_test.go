package browsertest

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/server"
)

// write types into the field that has the focus, and returns what that then holds.
func (b *tab) write(text string) string {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	require.NoError(b.t, err)
	return eval[string](b, "document.activeElement.value")
}

func (b *tab) openChat() {
	b.t.Helper()
	b.tap("Enter")
	b.until("document.activeElement.form?.id === 'say'")
}

func (b *tab) submit() { b.run("document.activeElement.form.requestSubmit()") }

func acceptedTextArrivesWhole(t *testing.T, b *tab, web server.Web) {
	b.skipDrawing()
	b.visit(serve(t, server.Config{Web: web}).URL() + "/?quality=low")
	b.until("document.activeElement.name === 'name'")
	require.Equal(t, "Александра И", b.write("Александра Иванова"))
	b.run("document.activeElement.setSelectionRange(0, 0)")
	require.Equal(t, "aАлександра И", b.write("abc"), "what was there stays")
	b.submit()
	b.untilPlaying()
	b.untilText("#me", "aАлександра И")

	b.openChat()
	line := strings.Repeat("я", 57)
	require.Equal(t, line, b.write(line+"👍🏽"), "half of the emoji would fit")
	require.Equal(t, line+"яяя", b.write(line))
	b.submit()
	b.until("document.querySelector('#chat li')")
	assert.Equal(t, line+"яяя", b.text("#chat li > bdi"))
	b.assertNoConsoleError()
}

func unsentChatStaysInItsField(t *testing.T, b *tab, web server.Web) {
	b.skipDrawing()
	b.playArena(serve(t, server.Config{Web: web}), "")
	const draft = "document.querySelector('#say input').value"
	say := func(line string) {
		b.openChat()
		b.write(line)
		b.submit()
	}

	b.run("game.setLink({loss: 1})")
	b.until("game.status === 'lost'")
	say("anyone?")
	assert.Equal(t, "anyone?", eval[string](b, draft))
	assert.Contains(t, b.text("#say output"), "no connection")
	b.run("game.setLink({loss: 0})")
	b.until("game.status === 'playing'")
	b.submit()
	b.untilText("#chat", "anyone?")

	// Lines that the page does not know of use the allowance up, as a busy room would.
	b.until(`game.status === 'playing' && (() => {
		for (let i = 0; i < 4; i++) game.send('Say', { Text: 'noise' });
		` + draft + ` = 'dropped';
		document.querySelector('#say').requestSubmit();
		return true;
	})()`)
	b.until(draft + " === 'dropped' && !document.querySelector('#say').hidden")
	assert.Contains(t, b.text("#say output"), "Not delivered")
	assert.NotContains(t, b.text("#chat"), "dropped")

	// The burst is one script, so that a slow machine cannot spread it out.
	b.until(`game.status === 'playing' && [1, 2, 3, 4, 5].some((n) => {
		` + draft + ` = 'line ' + n;
		document.querySelector('#say').requestSubmit();
		return ` + draft + `;
	})`)
	assert.Contains(t, b.text("#say output"), "too many lines")
	b.photograph("arena-chat")
	b.assertNoConsoleError()
}

func nothingIsInTheWayOfChat(t *testing.T, b *tab, web server.Web) {
	b.skipDrawing()
	require.NoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(900, 600)))
	b.playArena(serve(t, server.Config{Web: web}), "")
	b.openChat()
	b.write("a line that is long enough to reach the middle of the window, and go on")
	b.submit()
	b.until("document.querySelector('#chat li')")
	b.openChat()
	b.assertApart(arenaLayout + ", #panel")
	b.photograph("arena-900")

	b.write("draft")
	require.NoError(t, chromedp.Do(b.ctx, chromedp.KeyEvent("\t")))
	assert.Equal(t, "BODY", eval[string](b, "document.activeElement.tagName"), "the keys are the game's again")
	b.openChat()
	assert.Equal(t, "draft", eval[string](b, "document.activeElement.value"))
}
