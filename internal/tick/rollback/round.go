// Package rollback is what a tick does so that clients can predict entities other than their own. It rounds the state to
// the precision of the wire, which makes an ordinary snapshot exact, and puts each player's input on its entity.
package rollback

import "github.com/retick/retick/internal/game"

// Round sets all that predicted code changes or collides with to what a client would receive. The server and the clients
// both go on from there.
func Round(g *game.Game) {
	for _, t := range g.Space().Tables() {
		for c := range Rounded(g.Rules(), t) {
			for row := range t.Len() {
				g.State().Sanitized += uint64(c.Round(t.Pointer(c.ID, row)))
			}
		}
	}
}

// Rounded yields the columns of a table that Round sets.
func Rounded(rules *game.Rules, t *game.Table) func(yield func(*game.Column) bool) {
	return func(yield func(*game.Column) bool) {
		if has := t.Mask(); has == 0 || !rules.Simulated(has) && rules.Stepped(has) == 0 && !has.Has(rules.Solid) {
			return
		}
		for i := range t.Columns {
			if c := &t.Columns[i]; (c.Predicted || c == t.Position || c == t.Velocity) && !yield(c) {
				return
			}
		}
	}
}
