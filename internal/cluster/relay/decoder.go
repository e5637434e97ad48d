package relay

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/bulk"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/stream"
	"github.com/retick/retick/internal/transport/link"
)

// ErrMalformed is a message that no host writes, or one that has been played already.
var ErrMalformed = errors.New("the relayed message is malformed")

// These bound the memory that messages can ask for: maxWords from one key frame to the next.
const (
	maxWords  = 1 << 25
	maxEvents = 1 << 16
	maxTick   = 1 << 40
)

// A Decoder turns one outlet's messages back into frames.
type Decoder struct {
	// Skew is the host's, as of the last frame.
	Skew time.Duration
	// Gaps counts the times that messages went missing.
	Gaps int

	schema *schema.Schema
	rate   history.Rate
	// world is nil while a key frame is awaited.
	world      *snapshot.Decoder
	blobs      *bulk.Receiver
	last       history.Tick
	viewpoints []stream.Viewpoint
	frame      stream.Frame
	indexes    []uint32
}

// NewDecoder returns one that awaits a key frame.
func NewDecoder(s *schema.Schema, rate history.Rate) *Decoder {
	return &Decoder{schema: s, rate: everyTick(rate)}
}

// Read returns a message's frame, which lasts until the next call, or nil if it needs one that was missed. The
// error is a link.Refusal at the session's end. After ErrMalformed the stream goes on as if nothing had come.
func (d *Decoder) Read(message []byte) (*stream.Frame, error) {
	switch kind, body, ok := unseal(message); {
	case ok && (kind == keyFrame || kind == deltaFrame):
		return d.readFrame(&cursor{rest: body}, kind == keyFrame)
	case ok && kind == ending && len(body) > 0 && len(body) <= 1+link.MaxDetail:
		return nil, link.Refusal{Reason: link.Reason(body[0]), Detail: string(body[1:])}
	}
	return nil, ErrMalformed
}

func (d *Decoder) readFrame(c *cursor, key bool) (*stream.Frame, error) {
	tick, skew := history.Tick(c.number(maxTick)), time.Duration(c.number(math.MaxInt32))*time.Millisecond
	d.frame.Reset(tick, key)
	d.readEvents(c)
	if d.readViewpoints(c); c.failed || tick <= d.last {
		return nil, ErrMalformed
	}
	if d.world != nil && tick != d.last+1 {
		d.world = nil
		d.Gaps++
	}
	world, blobs, age := d.world, d.blobs, history.Tick(1)
	if key {
		blobs = bulk.NewReceiver(d.schema)
		world, age = snapshot.NewDecoder(d.schema, d.rate, snapshot.Dialect{}), 0
		world.Limit(maxWords)
	} else if world == nil {
		return nil, nil
	}
	bits := bitio.NewReader(c.rest)
	if _, err := world.Read(&bits, tick, age); err != nil {
		return nil, ErrMalformed
	}
	if !d.readTrailer(&cursor{rest: c.rest[len(c.rest)-bits.Left()/8:]}, blobs) {
		// A delta's blobs may have been applied in part.
		if !key {
			d.world = nil
		}
		return nil, ErrMalformed
	}
	d.blobs = blobs
	d.world, d.last, d.Skew, d.viewpoints = world, tick, skew, append(d.viewpoints[:0], d.frame.Viewpoints...)
	d.addEntities(world.Commit(tick))
	return &d.frame, nil
}

func (d *Decoder) readTrailer(c *cursor, blobs *bulk.Receiver) bool {
	if len(c.rest) == 0 {
		return true
	}
	d.frame.Level = wire.Level{Current: int(c.number(wire.MaxLevels)), Next: int(c.number(wire.MaxLevels)), Switches: uint8(c.number(math.MaxUint8))}
	blobs.Changed = blobs.Changed[:0]
	if c.failed || !d.frame.Level.Valid(wire.MaxLevels) || blobs.TakeAll(c.rest, d.frame.Tick) != nil {
		return false
	}
	for _, key := range blobs.Changed {
		if v := blobs.Blobs.Newest(key); v.Blob != nil {
			d.frame.Blobs = append(d.frame.Blobs, stream.Blob{Key: key, Version: v})
		}
	}
	blobs.Blobs.Forget(d.frame.Tick)
	return true
}

func (d *Decoder) readEvents(c *cursor) {
	for c.number(1) == 1 {
		d.frame.AddEvent(stream.Event{About: ecs.Entity(c.number(math.MaxUint64)), Message: c.bytes()})
		c.failed = c.failed || len(d.frame.Events) > maxEvents
	}
}

func (d *Decoder) readViewpoints(c *cursor) {
	n := c.number(wire.MaxPlayers + 1)
	if n == 0 {
		d.frame.Viewpoints = append(d.frame.Viewpoints, d.viewpoints...)
	}
	for ; n > 1 && !c.failed; n-- {
		player := wire.PlayerID(c.number(math.MaxUint32))
		d.frame.Viewpoints = append(d.frame.Viewpoints, stream.Viewpoint{Player: player, Entity: ecs.Entity(c.number(math.MaxUint64))})
	}
}

func (d *Decoder) addEntities(updates []snapshot.Update) {
	d.indexes = d.indexes[:0]
	for _, u := range updates {
		d.indexes = append(d.indexes, u.Index)
	}
	slices.Sort(d.indexes)
	for _, index := range slices.Compact(d.indexes) {
		d.frame.AddState(d.schema, index, d.world.Tracks[index].Newest())
	}
}
