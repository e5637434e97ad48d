package bulk

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/retick/retick/internal/base/patch"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// mostHeld bounds a receiver's memory, in bytes.
const mostHeld = 1 << 30

// After either error, the stream cannot go on.
var (
	ErrMalformed = errors.New("a component's slices or maps are malformed")
	ErrTooLarge  = fmt.Errorf("the slices and maps that are sent take more than %d MiB", mostHeld>>20)
)

// A Receiver rebuilds the blobs that a Sender sends.
type Receiver struct {
	Blobs history.Blobs
	// Changed lists the keys that have got a version. The caller empties it.
	Changed []history.BlobKey

	schema *schema.Schema
	slots  map[slot]incoming
	// partBytes is the size of all parts.
	partBytes int
}

type slot struct {
	index     uint32
	component int
}

type incoming struct {
	// generation is that of the entity whose blob is held, or zero.
	generation uint32
	parts      []byte
}

// NewReceiver returns one that holds nothing.
func NewReceiver(s *schema.Schema) *Receiver { return &Receiver{schema: s, slots: map[slot]incoming{}} }

// Take applies a message that was sent by a tick.
func (r *Receiver) Take(message []byte, now history.Tick) error {
	index, message := number(message, schema.MaxEntities-1)
	if len(message) == 0 {
		return ErrMalformed
	}
	at, k := slot{uint32(index), int(message[0] % (1 << componentBits))}, kind(message[0]>>componentBits<<componentBits)
	form, in := r.schema.BulkForm(at.component), r.slots[at]
	if message = message[1:]; form == nil || len(in.parts) > patch.MaxSize(form.MaxBulk) {
		return ErrMalformed
	}
	switch k {
	case drop:
		r.Blobs.End(history.KeyOf(at.index, in.generation, at.component), now)
		r.partBytes -= len(in.parts)
		delete(r.slots, at)
	case part:
		r.slots[at], r.partBytes = incoming{in.generation, append(in.parts, message...)}, r.partBytes+len(message)
	default:
		if !r.finish(at, k, message, form.MaxBulk, now) {
			return ErrMalformed
		}
	}
	// An empty blob takes memory too.
	if r.Blobs.Size+r.partBytes+128*len(r.slots) > mostHeld {
		return ErrTooLarge
	}
	return nil
}

func (r *Receiver) finish(at slot, k kind, message []byte, most int, now history.Tick) (ok bool) {
	in := r.slots[at]
	generation, old := uint64(in.generation), r.Blobs.Newest(history.KeyOf(at.index, in.generation, at.component))
	if (k == whole) != (old.Blob == nil) {
		return false
	}
	var base []byte
	if k == whole {
		generation, message = number(message, math.MaxUint32)
	} else {
		base = old.Blob.Bytes
	}
	later, message := number(message, uint64(max(now-old.Tick, 0)))
	bytes, ok := patch.Apply(base, append(in.parts, message...), most)
	if !ok || generation == 0 || message == nil {
		return false
	}
	key := history.KeyOf(at.index, uint32(generation), at.component)
	r.Blobs.Put(key, history.Version{Tick: old.Tick + history.Tick(later), Blob: &schema.Blob{Bytes: bytes}})
	r.slots[at], r.partBytes, r.Changed = incoming{generation: uint32(generation)}, r.partBytes-len(in.parts), append(r.Changed, key)
	return true
}

// TakeAll applies what Sender.All appended.
func (r *Receiver) TakeAll(stream []byte, now history.Tick) error {
	for len(stream) > 0 {
		size, rest := number(stream, math.MaxInt32)
		if int(size) > len(rest) {
			return ErrMalformed
		}
		if err := r.Take(rest[:size], now); err != nil {
			return err
		}
		stream = rest[size:]
	}
	return nil
}

// number returns a nil rest for one that is malformed or over the limit.
func number(bytes []byte, limit uint64) (n uint64, rest []byte) {
	n, size := binary.Uvarint(bytes)
	if size <= 0 || n > limit {
		return 0, nil
	}
	return n, bytes[size:]
}
