// Package fence finds predicted code that writes outside its view. A client rolls back only what the views name, so any
// other write would be done again in each replay, or not at all. The check copies the world, and is for tests.
package fence

import (
	"bytes"
	"fmt"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/store"
)

// A Fence reports the first trespass that it finds. A nil one checks nothing.
type Fence struct {
	game   *game.Game
	found  func(error)
	copies []byte
	tables int
}

// New returns a fence that calls a function with its finding.
func New(g *game.Game, found func(error)) *Fence { return &Fence{game: g, found: found} }

// Raise comes before the code, and the world must stay locked until Check.
func (f *Fence) Raise() {
	if f == nil || f.found == nil {
		return
	}
	tables := f.game.Space().Tables()
	f.copies, f.tables = f.copies[:0], len(tables)
	for _, t := range tables {
		for _, c := range t.Columns {
			f.copies = append(f.copies, t.Bytes(c.ID)...)
		}
	}
}

// Check follows code of a kind and a name, which may have changed the entities that fit a view, or else only one of them.
func (f *Fence) Check(kind, name string, view *game.View, only ecs.Entity) {
	if f == nil || f.found == nil {
		return
	}
	copies := f.copies
	for _, t := range f.game.Space().Tables()[:f.tables] {
		for _, c := range t.Columns {
			is, named := t.Bytes(c.ID), view.Fits(t.Mask()) && view.Writes.Has(c.Component)
			was := copies[:len(is)]
			if copies = copies[len(is):]; named && only == 0 || bytes.Equal(is, was) {
				continue
			}
			size := len(is) / t.Len()
			for row, e := range t.Entities() {
				if (!named || e != store.Entity(only)) && !bytes.Equal(is[row*size:][:size], was[row*size:][:size]) {
					f.found(fmt.Errorf("the %s %q wrote outside its view %v in tick %d: it changed the %s of entity %v; "+
						"put that in the view of a predicted system, or change it in an ordinary one", kind, name, view.Go, f.game.Now(), c.Name, ecs.Entity(e)))
					f.found = nil
					return
				}
			}
		}
	}
}
