package record

import (
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/changes"
)

// recordBulk codes the bulk of a table's components where that has changed, and adds those rows to the changed ones.
// Change detection cannot see into a slice or a map, so this looks at every row.
func (s *System) recordBulk(t *changes.Table) {
	for i := range t.Columns {
		c := &t.Columns[i]
		if !c.IsBulk() {
			continue
		}
		for row, e := range t.Entities() {
			key := history.KeyOf(e.Index(), e.Generation(), c.Component)
			last := s.history.Blobs.Newest(key).Blob
			blob, sanitized := c.EncodeCounting(t.Pointer(c.ID, row), last)
			if s.game.State().Sanitized += uint64(sanitized); blob != last {
				s.history.PutBlob(key, history.Version{Tick: s.game.Now(), Blob: blob})
				t.Changed.Add(uint32(row))
			}
		}
	}
}
