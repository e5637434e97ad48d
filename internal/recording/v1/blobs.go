package v1

import (
	"encoding/binary"
	"math"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/stream"
)

// MaxSegmentBlobBytes bounds the blobs that a segment can ask a reader to rebuild, and maxBlobBytes each.
const (
	MaxSegmentBlobBytes = 256 << 20
	maxBlobBytes        = 4 << 20
)

// The kinds of message about a blob.
const (
	dropBlob = iota
	partOfBlob
	wholeBlob
	changedBlob
)

// A blobDecoder reads the messages that follow each tick's entities, from version 3.
type blobDecoder struct {
	held      map[blobSlot]*heldBlob
	allowance int
	messages  []byte
}

type blobSlot struct {
	index     uint32
	component int
}

type heldBlob struct {
	generation   uint32
	tick         history.Tick
	bytes, parts []byte
}

// next adds a tick's blobs to a frame, and reports whether they were well formed.
func (d *blobDecoder) next(r *bitio.Reader, f *stream.Frame) bool {
	size := int(readCount(r, 0))
	if 8*size > r.Left() {
		return false
	}
	for d.messages = d.messages[:0]; len(d.messages) < size; {
		d.messages = append(d.messages, byte(r.Read(8)))
	}
	for all := (varints{rest: d.messages}); len(all.rest) > 0; {
		if message := all.take(all.next(size)); all.failed || !d.apply(&varints{rest: message}, f) {
			return false
		}
	}
	return true
}

func (d *blobDecoder) apply(m *varints, f *stream.Frame) bool {
	index, head := uint32(m.next(maxEntities-1)), m.take(1)
	if m.failed {
		return false
	}
	slot, kind := blobSlot{index, int(head[0] & 63)}, head[0]>>6
	held := d.held[slot]
	if held == nil {
		held = &heldBlob{}
		d.held[slot] = held
	}
	switch kind {
	case dropBlob:
		delete(d.held, slot)
		return true
	case partOfBlob:
		held.parts = append(held.parts, m.rest...)
		return true
	case wholeBlob:
		*held = heldBlob{generation: uint32(m.next(math.MaxUint32)), parts: held.parts}
	}
	held.tick += history.Tick(m.next(int(f.Tick - held.tick)))
	bytes, ok := applyPatch(held.bytes, append(held.parts, m.rest...), min(d.allowance, maxBlobBytes))
	held.bytes, held.parts, d.allowance = bytes, nil, d.allowance-len(bytes)
	f.Blobs = append(f.Blobs, stream.Blob{
		Key: history.KeyOf(index, held.generation, slot.component), Version: history.Version{Tick: held.tick, Blob: &schema.Blob{Bytes: bytes}},
	})
	return ok && !m.failed && held.generation != 0
}

func applyPatch(old, patch []byte, most int) (updated []byte, ok bool) {
	p := varints{rest: patch}
	size, source := p.next(most), 0
	for updated = make([]byte, 0, size); len(updated) < size && !p.failed; {
		literal := p.take(p.next(size - len(updated)))
		if updated, source = append(updated, literal...), source+len(literal); len(updated) == size {
			break
		}
		n, distance := p.next(size-len(updated)), p.next(math.MaxInt32)
		if source += distance>>1 ^ -(distance & 1); n == 0 || source < 0 || source >= len(old)+len(updated) {
			return nil, false
		}
		for end := source + n; source < end; source++ {
			if source < len(old) {
				updated = append(updated, old[source])
			} else {
				updated = append(updated, updated[source-len(old)])
			}
		}
	}
	return updated, !p.failed && len(p.rest) == 0
}

// varints reads bytes. After a fault it yields zeros.
type varints struct {
	rest   []byte
	failed bool
}

func (v *varints) next(limit int) int {
	n, size := binary.Uvarint(v.rest)
	if v.failed = v.failed || size <= 0 || n > uint64(limit); v.failed {
		return 0
	}
	v.rest = v.rest[size:]
	return int(n)
}

func (v *varints) take(n int) (taken []byte) {
	if v.failed = v.failed || n > len(v.rest); !v.failed {
		taken, v.rest = v.rest[:n], v.rest[n:]
	}
	return taken
}
