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

func TestTheInspectorFindsAShotAndOutlastsItsSession(t *testing.T) {
	b := openTab(startChromium(t), t)
	host := serve(t, server.Config{Setup: duel, RecordDir: t.TempDir()})
	require.NoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1024, 768)))
	b.visit(host.URL() + "/inspect")
	joinOverUDP(t, host, "Ada")
	b.untilText("#players", "Ada")
	bob := joinOverUDP(t, host, "Bob")
	bob.holdFire()
	b.until("document.querySelectorAll('#shots .shot').length >= 3")
	b.untilText("#shots", " of Ada")
	assert.Greater(t, eval[float64](b, "document.querySelector('.shot').lastChild.clientWidth"), 350.0, "a reason has room")
	shot := eval[listedShot](b, "(row => ({id: row.dataset.id, tick: Number(row.dataset.tick), time: row.firstChild.textContent}))(document.querySelectorAll('#shots .shot')[1])")
	listHoldsStillUnderTheKeyboard(b)

	bob.with(func(c *client.Client) { require.NoError(t, c.Close()) })
	b.until("!document.querySelector('#players').textContent.includes('Bob')")
	findBobsShot(b, shot)
	link := endMainUnderThePage(b, host, shot)

	b.run(`(select => Object.assign(select, {value: [...select.options].findLast(o => o.text.startsWith('recording')).value}))(
		document.querySelector('#source')).dispatchEvent(new Event('change'))`)
	b.untilText("#facts", "length")
	findBobsShot(b, shot)
	b.untilText("#clock", shot.Time+" /")
	b.untilText("#players", "Bob")
	b.enter("#when", "1:03:10")
	b.untilText("#shots-note", "This file holds only")
	b.assertNoConsoleError()

	b.visit("about:blank")
	b.visit(link)
	b.untilText("#notices", "closed for repairs")
	for link, notice := range map[string]string{"main~FORGOTTEN": "has ended", "other": "no session of that name"} {
		b.visit("about:blank")
		b.visit(host.URL() + "/inspect/#sessions/" + link)
		b.untilText("#notices", notice)
		assert.Empty(t, b.text("#players"))
	}
}

type listedShot struct {
	ID   string `json:"id"`
	Tick int    `json:"tick"`
	Time string `json:"time"`
}

// holdFire shoots straight ahead, where the duel's first player stands.
func (b *bystander) holdFire() {
	b.with(func(c *client.Client) { client.SetInput(c, components.Input{Buttons: components.Fire}) })
}

func listHoldsStillUnderTheKeyboard(b *tab) {
	b.run("document.querySelector('#shots .shot').focus()")
	b.untilText("#shots-note", "held still")
	held := b.text("#shots")
	b.run("window.newest = Number(document.activeElement.dataset.id)")
	require.True(b.t, eventually(func() bool {
		return eval[bool](b, "import('./api.js').then(async (api) => (await api.getShots(location.hash.slice(1))).shots[0].id > newest + 2)")
	}))
	assert.Equal(b.t, held, b.text("#shots"))
	b.press("#latest")
	b.until("Number(document.querySelector('#shots .shot').dataset.id) > newest")
}

func (b *tab) enter(selector, text string) {
	b.t.Helper()
	b.run(fmt.Sprintf("(field => { field.focus(); field.select(); })(document.querySelector(%q))", selector))
	require.NoError(b.t, chromedp.Do(b.ctx, chromedp.KeyEvent(text+"\r")))
}

func findBobsShot(b *tab, shot listedShot) {
	b.enter("#who", "bo")
	b.until("/^Bob[0-9:]+ to [0-9:]+$/.test(document.querySelector('#stays').textContent)")
	b.press("#stays button")
	b.untilText("#caption", "Bob")
	b.enter("#when", fmt.Sprintf("%d:%05.2f", shot.Tick/1200, float64(shot.Tick%1200)/20)) // at 20 Hz
	b.until(fmt.Sprintf("document.querySelector('#shots .nearest')?.dataset.id === %q", shot.ID))
	openBobsShot(b, shot)
}

func openBobsShot(b *tab, shot listedShot) {
	b.press("#shots .nearest")
	b.untilText("#shot-title", "Shot "+shot.ID+" by Bob")
	b.until("document.querySelector('#shot-picture').naturalWidth > 0")
	assert.Contains(b.t, eval[string](b, "fetch(document.querySelector('#shot-picture').src).then((r) => r.text())"), "Player 2, Bob")
	b.press("#shot-close")
}

// endMainUnderThePage starts a next match whose players and shots have the same numbers. It returns the old one's link.
func endMainUnderThePage(b *tab, host *server.Server, shot listedShot) (link string) {
	link = eval[string](b, "location.href")
	require.NoError(b.t, host.EndSession(b.t.Context(), "main", "closed for repairs"))
	b.untilText("#notices", "closed for repairs")
	joinOverUDP(b.t, host, "Cy")
	joinOverUDP(b.t, host, "Di").holdFire()
	require.True(b.t, eventually(func() bool {
		return eval[bool](b, "import('./api.js').then(async (api) => (await api.getShots('sessions/main')).shots[0]?.id >= "+shot.ID+")")
	}))
	b.untilText("#successor", "Open the new main")

	assert.Contains(b.t, b.text("#notices"), "closed for repairs")
	assert.NotRegexp(b.t, `Cy|Di\b`, b.text("#left")+b.text("main"))
	assert.Contains(b.t, b.text("#caption"), "Bob")
	openBobsShot(b, shot)

	b.press("#successor")
	b.untilText("#shots", "Di")
	assert.Empty(b.t, b.text("#notices"))
	assert.NotContains(b.t, b.text("#left")+b.text("#shots"), "Bob")
	assert.False(b.t, eval[bool](b, "document.querySelector('[aria-pressed=true]') !== null"), "the choice of a player was carried over")
	return link
}
