package netsys

import (
	"cmp"
	"reflect"
	"time"
)

// Detail says how precisely a player is sent the motion of what is far from it.
type Detail struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	// Beyond is the distance past which an entity is coarse. Zero means 25.
	Beyond float32
	// Step is the precision of a coarse position, at most. Zero means 0.08. Velocities, rotations and angles get steps to match.
	Step float32
}

// SetDetail has far entities that move sent at a lower precision. Shots are tested against them as their shooter was sent them.
// It leaves out solids, what clients predict, and what the player owns. The last call counts.
func (g *Game) SetDetail(d Detail) {
	g.core().Rules().SetDetail(cmp.Or(d.Beyond, 25), cmp.Or(d.Step, 0.08))
}

// SendEvery has the changes of each entity with the replicated component C sent only once in an interval, of up to a second. Clients
// draw it by its velocity in between. It leaves out entities that have hitboxes, are solid, are controlled or are predicted.
func SendEvery[C any](g *Game, interval time.Duration) {
	g.core().Rules().SendEvery(reflect.TypeFor[C](), interval)
}
