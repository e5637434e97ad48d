package recording

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/stream"
)

// Detail is how much of each tick is decoded.
type Detail bool

// The choices. Leaving the entities out is several times faster.
const (
	WithEntities    Detail = true
	WithoutEntities Detail = false
)

// Takes yields the ticks in order, from the key frame at or before a tick. A take lasts until the next.
// What is damaged is passed over up to the next key frame, and noted in Damage.
func (r *Reader) Takes(from history.Tick, detail Detail) iter.Seq[*stream.RecordedFrame] {
	return func(yield func(*stream.RecordedFrame) bool) {
		start, _ := slices.BinarySearchFunc(r.segments, from, func(c chunk, tick history.Tick) int { return cmp.Compare(c.last(), tick) })
		p := player{reader: r, causes: newCauses(&r.Header), detail: detail}
		for _, c := range r.segments[start:] {
			if !p.open(c) {
				r.note("ticks %d to %d fail their checksum", c.first, c.last())
				continue
			}
			for tick := c.first; tick <= c.last(); tick++ {
				if !p.next(tick, tick == c.first) {
					r.note("tick %d is malformed", tick)
					break
				}
				if !yield(&p.take) {
					return
				}
			}
		}
	}
}

// A player decodes one segment at a time.
type player struct {
	reader               *Reader
	detail               Detail
	causes               causes
	causeBits, worldBits bitio.Reader
	decoder              *snapshot.Decoder
	indexes              []uint32
	take                 stream.RecordedFrame
}

func (p *player) open(c chunk) bool {
	body, ok := p.reader.body(c)
	if !ok || len(body) < 4 || int64(binary.LittleEndian.Uint32(body)) > int64(len(body)-4) {
		return false
	}
	split := 4 + binary.LittleEndian.Uint32(body)
	p.causeBits, p.worldBits = bitio.NewReader(body[4:split]), bitio.NewReader(body[split:])
	p.causes.restart()
	p.causes.r = &p.causeBits
	if p.detail == WithEntities {
		p.decoder = snapshot.NewDecoder(p.reader.Schema, p.reader.Rate())
		p.decoder.Limit(maxSegmentWords)
	}
	return true
}

func (p *player) next(tick history.Tick, key bool) bool {
	p.take.Reset(tick, key)
	if p.causes.take(&p.take); p.causeBits.Failed() || p.detail == WithoutEntities {
		return !p.causeBits.Failed()
	}
	age := history.Tick(1)
	if key {
		age = 0
	}
	if _, err := p.decoder.Read(&p.worldBits, tick, age); err != nil {
		return false
	}
	p.indexes = p.indexes[:0]
	for _, u := range p.decoder.Commit(tick) {
		p.indexes = append(p.indexes, u.Index)
	}
	slices.Sort(p.indexes)
	for _, index := range slices.Compact(p.indexes) {
		p.take.AddState(p.reader.Schema, index, p.decoder.Tracks[index].Newest())
	}
	return true
}
