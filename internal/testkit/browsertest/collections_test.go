package browsertest

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/internal/testkit/browsertest/testdata/sampler"
	"github.com/retick/retick/server"
)

func collectionsAndLevelsReachThePage(t *testing.T, b *tab, _ server.Web) {
	site := blankSite(t)
	host := serve(t, server.Config{
		Setup: sampler.Setup, Version: sampler.Version, Origins: []string{site},
		Web: server.Web{Main: "./internal/testkit/browsertest/testdata/sampler/wasm"},
	})
	b.visit(site)
	b.run(`import('` + host.URL() + `/retick/retick.js').then(async ({ connect }) => {
		globalThis.loads = [];
		globalThis.orders = [];
		const loadLevel = (name) => new Promise((resolve, reject) => loads.push({ name, resolve, reject }));
		globalThis.game = await connect({ transport: 'websocket', loadLevel });
		globalThis.seen = { shots: [], replaced: [], vanished: [] };
		game.run(() => {
			orders.push(...game.eventsOf('Order'));
			for (const news in seen) seen[news].push(...game[news]);
		});
	})`)
	b.until("game.arrived")
	collectionsComeBack(b)
	aLargeComponentIsNewOnlyWhenItHasChanged(b)
	aRocketIsShotAndReplaced(b)
	theServerWaitsForALevelToLoad(b)
}

func aRocketIsShotAndReplaced(b *tab) {
	b.run("game.setInput('Stick', { Fire: true })")
	b.until("seen.replaced.length > 0")
	b.run("game.setInput('Stick', {})")
	assert.Equal(b.t, "rocket 1 -1", eval[string](b, "{ const [{ weapon, from, move }] = seen.shots; [weapon, from.Y, Math.sign(move.Z)].join(' ') }"))
	assert.True(b.t, eval[bool](b, "seen.vanished.some(({ id }) => id === seen.replaced[0].standIn) && seen.replaced[0].entity !== seen.replaced[0].standIn"))
}

func collectionsComeBack(b *tab) {
	b.run(`game.send('Order', {
		Units: [game.controlled.id], Path: [{ X: 1.5 }], Rows: [[], new Int16Array([1, -2])], Items: [{ Name: 'rope', Count: -(2 ** 40) }],
		Stock: new Map([['tar', 1], ['oil', 2]]), Seen: new Map([[256, {}], [-1, {}]]), Pair: [0.25], Note: 'n'.repeat(900) })`)
	b.until("orders.length === 1")
	assert.JSONEq(b.t, `{"Units": true, "Path": [{"X": 1.5, "Y": 0}], "Rows": [{"Int16Array": []}, {"Int16Array": [1, -2]}],
		"Items": [{"Name": "rope", "Count": -1099511627776}], "Stock": {"Map": [["oil", 2], ["tar", 1]]}, "Seen": {"Map": [[-1, {}], [256, {}]]},
		"Pair": {"Float64Array": [0.25, 0]}, "Note": 900}`,
		eval[string](b, `JSON.stringify({ ...orders[0], Units: orders[0].Units.join() === String(game.controlled.id), Note: orders[0].Note.length },
			(_, v) => (v instanceof Map || ArrayBuffer.isView(v) ? { [v.constructor.name]: [...v] } : v))`))
	assert.Contains(b.t, b.thrownBy("game.send('Order', { Path: Array(5) })"), "its bound is 4")
}

func aLargeComponentIsNewOnlyWhenItHasChanged(b *tab) {
	b.run("globalThis.raft = [...game.having('Raft')][0].Raft; globalThis.before = { deck: raft.Deck, x: raft.At.X }")
	b.until("raft.At.X > before.x + 0.3")
	assert.True(b.t, eval[bool](b, "raft.Deck === before.deck && raft.Deck instanceof Uint8Array && raft.Deck.length === 65536"))
	b.run("game.send('Paint', { Index: 65535, Tile: 9 })")
	b.until("raft.Deck !== before.deck")
	assert.Equal(b.t, []int{0, 9}, eval[[]int](b, "[before.deck[65535], raft.Deck[65535]]"))
}

func theServerWaitsForALevelToLoad(b *tab) {
	state := func() string {
		return eval[string](b, "[loads.map(({ name }) => name), game.levelName, game.nextLevel, game.triangles.length, game.level.length].join(' ')")
	}
	assert.Equal(b.t, "shore shore  9 0", state())
	b.run("game.send('Travel', { Level: 'cellar' })")
	b.until("loads.length === 2")
	b.run("loads[0].resolve(); globalThis.mark = game.stats().snapshots")
	b.until("game.stats().snapshots > mark + 15")
	assert.Equal(b.t, "shore,cellar shore cellar 9 0", state())
	b.run("loads[1].resolve()")
	b.until("game.levelName === 'cellar' && game.arrived")
	assert.Equal(b.t, "shore,cellar cellar  0 1", state())
	b.assertNoConsoleError()

	b.run("game.send('Travel', { Level: 'shore' })")
	b.until("loads.length === 3")
	b.run("loads[2].reject(new Error('no such file'))")
	b.untilBanner("The page has failed: no such file")
	assert.Equal(b.t, "closed", eval[string](b, "game.status"))
}
