package browsertest

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/server"
)

func heldKeysAreFollowed(t *testing.T, b *tab, web server.Web) {
	b.visit(serve(t, server.Config{Web: web}).URL() + "/retick/keys.js")
	b.run("import('./retick.js').then((retick) => { globalThis.keys = retick.keyControls() })")
	b.until("globalThis.keys")
	const axis = "keys.axis(['KeyA', 'ArrowLeft'], ['KeyD'])"
	b.hold("ArrowLeft")
	assert.Equal(t, -1, eval[int](b, axis))
	b.hold("KeyD")
	assert.Zero(t, eval[int](b, axis))
	b.release("ArrowLeft")
	assert.Equal(t, 1, eval[int](b, axis))

	b.run("dispatchEvent(new Event('blur'))")
	assert.False(t, eval[bool](b, "keys.down('KeyD')"), "a key comes up unseen in another window")
	b.run("document.body.appendChild(document.createElement('input')).focus()")
	b.hold("KeyA")
	assert.False(t, eval[bool](b, "keys.down('KeyA')"), "it was typed")
}
