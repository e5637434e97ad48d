package bridge

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
)

// A buffer is memory as C and a DataView read it. The caller keeps each number aligned.
type buffer []byte

var order = binary.LittleEndian

func (b *buffer) uint32(values ...uint32) {
	for _, v := range values {
		*b = order.AppendUint32(*b, v)
	}
}

func (b *buffer) entity(values ...ecs.Entity) {
	for _, v := range values {
		*b = order.AppendUint64(*b, uint64(v))
	}
}

func (b *buffer) float64(values ...float64) {
	for _, v := range values {
		*b = order.AppendUint64(*b, math.Float64bits(v))
	}
}

func (b *buffer) vector(values ...geom.Vec3) {
	for _, v := range values {
		*b = order.AppendUint32(order.AppendUint32(order.AppendUint32(*b, math.Float32bits(v.X)), math.Float32bits(v.Y)), math.Float32bits(v.Z))
	}
}

// flags is up to four bools, a byte each.
func flags(values ...bool) (word uint32) {
	for i, on := range values {
		if on {
			word |= 1 << (8 * i)
		}
	}
	return word
}

// text ends in a zero byte.
func (b *buffer) text(s string) { *b = append(append(*b, s...), 0) }

func (b *buffer) zeros(n int) []byte {
	start := len(*b)
	*b = slices.Grow(*b, n)[:start+n]
	clear((*b)[start:])
	return (*b)[start:]
}

// A kind says what a record of a frame is about.
type kind uint16

// retick.h explains these.
const (
	vanished kind = iota + 1
	replaced
	appeared
	entityState
	component
	pose
	removed
	event
	cue
	cancelledCue
	correction
	shot
	param
	level
	nextLevel
)

const recordSize, vectorSize = 16, 12

// record adds a retick_record and zeroed room for its payload. It returns that room as an empty buffer, which adding to fills in place.
func (b *buffer) record(k kind, typeID int, e ecs.Entity, size int) buffer {
	room := b.zeros(recordSize + (size+7)&^7)
	order.PutUint64(room, uint64(size)|uint64(k)<<32|uint64(typeID)<<48)
	order.PutUint64(room[8:], uint64(e))
	return room[recordSize : recordSize : recordSize+size]
}

// texts adds a record whose payload is C strings.
func (b *buffer) texts(k kind, texts ...string) {
	joined := strings.Join(texts, "\x00")
	payload := b.record(k, 0, 0, len(joined)+1)
	payload.text(joined)
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
