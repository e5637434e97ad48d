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
