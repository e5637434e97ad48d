// Package fence finds predicted code that writes outside its view. A client rolls back only what the views name, so any
// other write would be done again in each replay, or not at all. The check copies the world, and is for tests.
package fence

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/store"
)

// A Fence reports the first trespass that it finds. A nil one checks nothing.
type Fence struct {
	game           *game.Game
	found          func(error)
	copies, column []byte
	tables         int
}

// New returns a fence that calls a function with its finding.
func New(g *game.Game, found func(error)) *Fence { return &Fence{game: g, found: found} }

// Raise comes before the code, and the world must stay locked until the check.
func (f *Fence) Raise() {
	if f == nil || f.found == nil {
		return
	}
	tables := f.game.Space().Tables()
	f.copies, f.tables = f.copies[:0], len(tables)
	for _, t := range tables {
		for _, c := range t.Columns {
			f.copies = append(f.copies, f.contents(t, &c)...)
		}
	}
}

// contents returns bytes that change with a column, equally many for each row. They last until the next call.
func (f *Fence) contents(t *game.Table, c *game.Column) []byte {
	all := t.Bytes(c.ID)
	if !c.IsBulk() {
		return all
	}
	f.column = f.column[:0]
	for row := range t.Len() {
		size := len(all) / t.Len()
		f.column = binary.LittleEndian.AppendUint64(append(f.column, all[row*size:][:size]...), c.Fingerprint(t.Pointer(c.ID, row)))
	}
	return f.column
}

// CheckStep follows a step of an entity.
func (f *Fence) CheckStep(step *game.PredictedStep, e ecs.Entity) {
	if what := f.trespass(game.Views{step.View}, e); what != "" {
		f.report(fmt.Errorf("the step %q wrote outside its view %v: %s; a step changes its own entity alone, "+
			"so do that in a system", step.Name, step.View.Go, what))
	}
}

// CheckSystem follows a predicted system.
func (f *Fence) CheckSystem(name string) {
	if f == nil {
		return
	}
	if what := f.trespass(f.game.Rules().Rollback.Views, 0); what != "" {
		f.report(fmt.Errorf("the predicted system %q wrote outside the predicted views: %s; reach that through "+
			"netsys.NewPredictedView, or change it in an ordinary system", name, what))
	}
}

func (f *Fence) report(finding error) {
	f.found(finding)
	f.found = nil
}

// trespass describes a change that is not to the views' components, of any entity or else of only one.
func (f *Fence) trespass(views game.Views, only ecs.Entity) string {
	if f == nil || f.found == nil {
		return ""
	}
	copies := f.copies
	for _, t := range f.game.Space().Tables()[:f.tables] {
		for _, c := range t.Columns {
			is, named := f.contents(t, &c), views.Writable(t.Mask()).Has(c.Component)
			was := copies[:len(is)]
			if copies = copies[len(is):]; named && only == 0 || bytes.Equal(is, was) {
				continue
			}
			size := len(is) / t.Len()
			for row, e := range t.Entities() {
				if (!named || e != store.Entity(only)) && !bytes.Equal(is[row*size:][:size], was[row*size:][:size]) {
					return fmt.Sprintf("in tick %d it changed the %s of entity %v", f.game.Now(), c.Name, ecs.Entity(e))
				}
			}
		}
	}
	return ""
}
