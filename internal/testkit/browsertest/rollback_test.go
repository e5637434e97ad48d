package browsertest

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/internal/testkit/browsertest/testdata/rink"
	"github.com/retick/retick/server"
)

func sharedPredictionReachesThePage(t *testing.T, b *tab, _ server.Web) {
	site := blankSite(t)
	host := serve(t, server.Config{
		Setup: rink.Setup, Version: "rink", Origins: []string{site}, TickRate: 60, SnapshotEvery: 2,
		Web: server.Web{Main: "./internal/testkit/browsertest/testdata/rink/wasm"},
	})
	b.visit(site)
	b.run(`import('` + host.URL() + `/retick/retick.js').then(async ({ connect }) => {
		globalThis.game = await connect({ transport: 'websocket' });
		globalThis.one = (component) => [...game.having(component)][0];
		globalThis.seen = { cues: [], knocks: [], cancelledCues: [], corrections: [], events: [] };
		game.run(() => {
			for (const news of ['cues', 'cancelledCues', 'corrections', 'events']) seen[news].push(...game[news]);
			seen.knocks.push(...game.cuesOf('Knock'));
			if (seen.knocks.length > 0 || game.cuesOf('Swish').length > 0) game.setInput('Stick', {});
		});
	})`)
	b.until("game.controlled?.predicted && one('Puck')?.predicted && one('Post')?.predicted === false")
	assert.Equal(t, 2, eval[int](b, "game.snapshotEvery"))
	assert.Equal(t, 2, eval[int](b, "game.stats().predictedEntities"))
	b.until("game.stats().inputDelay >= 50 && game.stats().inputDelay < 1000")
	assert.JSONEq(t, `{"components": ["Transform", "Attachment", "Skater", "Puck", "Post"], "inputs": ["Stick"],
		"events": ["FaceOff"], "cues": ["Swish", "Knock"], "commands": ["FaceOff", "Drop"]}`,
		eval[string](b, "JSON.stringify(game.schema, (_, v) => v.name ?? v)"))

	cuesArePlayedAndCancelled(b)
	aTeleportIsACorrection(b)
	theUnpredictedStaySoAfterARejoin(b)
	b.assertNoConsoleError()
}

func (b *tab) thrownBy(script string) string {
	b.t.Helper()
	return eval[string](b, "try { "+script+"; '' } catch (e) { e.message }")
}

func cuesArePlayedAndCancelled(b *tab) {
	b.run("game.setInput('Stick', { Feint: true })")
	b.until("seen.cancelledCues.length > 0 && seen.cancelledCues.length === seen.cues.length")
	assert.JSONEq(b.t, eval[string](b, "JSON.stringify({ type: 'Swish', entity: game.controlled.id, value: {} })"),
		eval[string](b, "JSON.stringify(seen.cancelledCues[0])"))

	b.run("game.setInput('Stick', { DX: 1 })")
	b.until("seen.knocks.length > 0")
	assert.JSONEq(b.t, eval[string](b, "JSON.stringify({ type: 'Knock', entity: one('Puck').id, value: { By: game.controlled.id, Speed: 12 } })"),
		eval[string](b, "JSON.stringify(seen.knocks[0])"))
	b.until("Math.abs(one('Attachment').Transform.Position.X - game.controlled.Transform.Position.X + 1) < 0.001")
	assert.Zero(b.t, eval[int](b, "seen.events.length"))

	assert.Contains(b.t, b.thrownBy("game.eventsOf('Knock')"), "the game has no event called Knock; it has FaceOff;")
	assert.Contains(b.t, b.thrownBy("game.cuesOf('Nock')"), "the game has no cue called Nock; it has Swish, Knock; to declare it, add netsys.NewCue[Nock]")
}

func aTeleportIsACorrection(b *tab) {
	b.until("one('Puck').Puck.Speed === 0")
	b.run("globalThis.faceOff = (away) => game.send('FaceOff', { X: Math.round(game.controlled.Transform.Position.X) + away })")
	b.run("faceOff(-2)")
	b.until("one('Puck').predicted && seen.events.length === 1")
	b.run("seen.corrections = []; faceOff(-5)")
	b.until("seen.corrections.some(({ entity, distance, teleport }) => entity === one('Puck').id && teleport === true && distance > 2.9)")
	assert.Positive(b.t, eval[int](b, "game.stats().rollbacks"))
	assert.Equal(b.t, "FaceOff", eval[string](b, "seen.events[0].type"))
}

func theUnpredictedStaySoAfterARejoin(b *tab) {
	b.run("game.setSwitches({ unpredicted: ['Puck'] })")
	b.until("!one('Puck').predicted && game.controlled.predicted")
	assert.Contains(b.t, b.thrownBy("game.setSwitches({ unpredicted: ['Ball'] })"), "no replicated component called Ball; it has Transform,")
	b.run("game.setSwitches({ lagCompensation: false })")

	// This is what a page gets when it goes into the browser's cache and comes back.
	b.run("for (const type of ['pagehide', 'pageshow']) dispatchEvent(new PageTransitionEvent(type, { persisted: true }))")
	b.until("game.joins === 2 && game.controlled?.predicted && game.stats().snapshots > 30")
	b.run("seen.events = []; faceOff(-3)")
	b.until("seen.events.length > 0")
	assert.False(b.t, eval[bool](b, "one('Puck').predicted"))
	b.run("game.setSwitches({ unpredicted: [] })")
	b.until("one('Puck').predicted")
}
