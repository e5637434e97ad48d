package replica

import (
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/bulk"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// receivedBlobs is the bulk of the components that a client has been sent. A blob comes with the state that names it,
// unless it is large or its packet was lost. The last one then stands in for it.
type receivedBlobs struct {
	*bulk.Receiver
	schema *schema.Schema
	pipe   reliable.PipeReader
	// cut is the first update of the level. Nothing from before it may stand in.
	cut history.Tick
}

func newReceivedBlobs(s *schema.Schema) *receivedBlobs {
	return &receivedBlobs{Receiver: bulk.NewReceiver(s), schema: s}
}

// commit applies what the pipe has, after the update of a tick. Versions from before keep may be forgotten.
func (b *receivedBlobs) commit(tick, keep history.Tick) (changed []history.BlobKey, err error) {
	b.Changed = b.Changed[:0]
	for message, ok := b.pipe.Next(); ok && err == nil; message, ok = b.pipe.Next() {
		err = b.Take(message, tick)
	}
	b.Blobs.Forget(keep)
	return b.Changed, err
}

// of returns the blob to show for a part of an entity's state, or nil, and whether that is the one which the state names.
func (b *receivedBlobs) of(index uint32, state history.State, part *schema.Part) (blob *schema.Blob, current bool) {
	v := b.Blobs.At(history.KeyOf(index, state.Generation(), part.Component), state.Tick())
	if current = v.Reaches(*part.Version(state.Words())); !current && v.Tick < b.cut {
		return nil, false
	}
	return v.Blob, current
}

// missing is the components of a state that cannot be shown yet.
func (b *receivedBlobs) missing(index uint32, state history.State) (components schema.Mask) {
	layout := b.schema.Layout(state.LayoutID())
	for component := range layout.Bulk.All() {
		part, _ := layout.Part(component)
		if blob, _ := b.of(index, state, &part); blob == nil {
			components |= 1 << component
		}
	}
	return components
}

// without is a layout less some components.
func (b *receivedBlobs) without(layout *schema.Layout, components schema.Mask) *schema.Layout {
	if components == 0 {
		return layout
	}
	if less, ok := b.schema.LayoutOf(layout.Mask &^ components); ok {
		return less
	}
	return layout
}

// decode sets the bulk of a component, if it has one and that has come.
func (b *receivedBlobs) decode(value schema.Value, index uint32, state history.State, part *schema.Part) {
	if !part.IsBulk() {
		return
	}
	if blob, _ := b.of(index, state, part); blob != nil {
		part.Decode(value, blob)
	}
}

// fill gives a scene's entities the blobs of their newest states.
func (b *receivedBlobs) fill(s *scene, x *game.Exact, d *snapshot.Decoder) {
	for i := 0; i < len(s.entities) && len(x.Bulk) > 0; i++ {
		p := &s.entities[i]
		state := newestOf(d, p.entity)
		for place, component := range x.Bulk {
			p.blobs[place] = b.predictedBlob(p, state, component, place)
		}
	}
}

func (b *receivedBlobs) predictedBlob(p *posed, state history.State, component, place int) *schema.Blob {
	if state == nil {
		return nil
	}
	part, has := b.schema.Layout(state.LayoutID()).Part(component)
	if !has {
		return nil
	}
	blob, current := b.of(p.entity.Index(), state, &part)
	if blob != nil && !current {
		p.late |= 1 << place
	}
	return blob
}
