package browsertest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/internal/testkit/browsertest/testdata/dots"
	"github.com/retick/retick/server"
)

func blankSite(t *testing.T) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "<!doctype html><title>another site</title>")
	}))
	t.Cleanup(site.Close)
	return site.URL
}

func anyGameFromAListedOrigin(t *testing.T, b *tab, _ server.Web) {
	listed, foreign := blankSite(t), blankSite(t)
	host := serve(t, server.Config{
		Setup: dots.Setup, Version: "dots", Origins: []string{listed}, TickRate: 60,
		Web: server.Web{Main: "./internal/testkit/browsertest/testdata/dots/wasm"},
	})
	b.visit(listed)
	b.run(`import('` + host.URL() + `/retick/retick.js').then(async ({ connect }) => {
		// WebTransport is the first choice, though a busy machine may miss its deadline.
		while ((globalThis.game = await connect()).transport !== 'webtransport') game.close();
		globalThis.seen = { appeared: 0, events: [], samples: [] };
		game.run(() => {
			game.setInput('Stick', { DX: 7 });
			seen.appeared += game.appeared.size;
			seen.events.push(...game.events);
			seen.samples.push(...game.eventsOf('Sample'));
		});
	})`)
	b.until(fmt.Sprintf("seen.appeared >= %d && game.having('Place').size === %[1]d", dots.Count+1))
	b.until("game.controlled.Place.At.X > 0.1")

	b.run(`game.send('Sample', { On: true, Small: -300, Big: -(2 ** 40), Wide: 2 ** 32 - 1, Fine: 1.5, Turn: -Math.PI / 2,
		Who: game.controlled.id, Text: 'héllé', Grid: [[], [{}, { N: 4 }]] })`)
	b.until("seen.events.length === 1 && seen.samples[0] === seen.events[0].value")
	assert.JSONEq(t, `{"On": true, "Small": -128, "Big": -1099511627776, "Wide": 4294967295, "Fine": 1.5, "Turn": -90,
		"Spin": {"X": 0, "Y": 0, "Z": 0, "W": 1}, "Who": true, "Text": "héll", "Grid": [[{"N": 0}, {"N": 0}], [{"N": 0}, {"N": 4}]]}`,
		eval[string](b, `{ const { value } = seen.events[0];
			JSON.stringify({ ...value, Turn: Math.round(value.Turn * 180 / Math.PI), Who: value.Who === game.controlled.id }) }`))
	assert.Equal(t, "Stick has no field DY; it has DX", eval[string](b, "try { game.setInput('Stick', { DY: 1 }) } catch (e) { e.message }"))

	assert.Contains(t, eval[string](b, "try { game.eventsOf('Sampel') } catch (e) { e.message }"), "the game has no event called Sampel; it has ")

	assert.Contains(t, eval[string](b, "new Promise((resolve) => { console.warn = resolve; game.level; })"), "Draw game.triangles")
	assert.JSONEq(t, `[[], [1, 2, 3, 4, 5, 6, 7, 8, -0.5], {"X": 7, "Y": 8, "Z": 6}, true]`, eval[string](b,
		"JSON.stringify([game.level, [...game.triangles], game.level.bounds.Max, game.triangles === game.level.triangles])"))

	b.run("globalThis.mark = game.stats().snapshots")
	b.until("game.stats().snapshots > mark + 30")
	t.Logf("update takes %.3f ms with %d idle entities", eval[float64](b,
		"{ const start = performance.now(); for (let i = 0; i < 200; i++) game.update(); (performance.now() - start) / 200 }"), dots.Count)
	b.assertNoConsoleError()

	b.visit(foreign)
	assert.Equal(t, "refused", eval[string](b, `new Promise((resolve) => Object.assign(
		new WebSocket('ws://`+host.HTTPAddr().String()+`/retick/socket'), { onopen: () => resolve('open'), onclose: () => resolve('refused') }))`))
	assert.Equal(t, "refused", eval[string](b, `fetch('`+host.URL()+`/sessions/main/shots').then(() => 'read', () => 'refused')`))
}
