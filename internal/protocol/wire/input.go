package wire

import (
	"math"
	"time"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// An input packet is the reliable section, then an InputHead, then inputs from the newest back, each
// announced by a one bit and coded against the one before it. The server stops at the first that it
// already has, so redundancy costs it nothing.

// An InputHead is the fixed part of an input packet.
type InputHead struct {
	// Stamp is the client's clock, which the server echoes.
	Stamp Stamp
	Ack   snapshot.Ack
	// AckHeld is how long the client has had the acknowledged snapshot.
	AckHeld time.Duration
	// Resyncs counts the client's requests for a full snapshot. The server acts when it changes.
	Resyncs uint8
	// Newest is the number of the first input that follows.
	Newest int64
}

// A Stamp is the low 16 bits of a time in milliseconds.
type Stamp uint16

// StampOf makes the stamp of a time.
func StampOf(t time.Duration) Stamp { return Stamp(t.Milliseconds()) }

// Time is the latest time, up to now, that has the stamp.
func (s Stamp) Time(now time.Duration) time.Duration {
	return now.Truncate(time.Millisecond) - time.Duration(StampOf(now)-s)*time.Millisecond
}

const (
	// ResyncBits is the size of InputHead.Resyncs, which wraps.
	ResyncBits = 3
	heldOrder  = 4
	fadeOrder  = 1
)

// Write appends the head.
func (h *InputHead) Write(w *bitio.Writer) {
	w.Write(uint64(uint32(h.Ack.Tick))|uint64(h.Ack.Earlier)<<32, 32+snapshot.AckBits)
	w.Write(uint64(uint32(h.Newest))|uint64(h.Stamp)<<32|uint64(h.Resyncs%(1<<ResyncBits))<<48, 48+ResyncBits)
	writeHeld(w, h.AckHeld)
}

// ReadInputHead reads a head, and expands its numbers around ones that are known to be close.
func ReadInputHead(r *bitio.Reader, tick history.Tick, input int64) InputHead {
	var h InputHead
	h.Ack = snapshot.Ack{Tick: history.Expand(uint32(r.Read(32)), tick), Earlier: uint16(r.Read(snapshot.AckBits))}
	h.Newest = history.Expand(uint32(r.Read(32)), input)
	h.Stamp, h.Resyncs, h.AckHeld = Stamp(r.Read(16)), uint8(r.Read(ResyncBits)), readHeld(r)
	return h
}

func writeHeld(w *bitio.Writer, d time.Duration) {
	w.Count(uint32(min(max(d.Round(time.Millisecond).Milliseconds(), 0), math.MaxUint16)), heldOrder)
}

func readHeld(r *bitio.Reader) time.Duration {
	return time.Duration(r.Count(heldOrder)) * time.Millisecond
}

// An Input is one tick's controls, and what the player was looking at.
type Input struct {
	Words      []int32
	RenderTime history.RenderTime
	// PredictedTime is when the frame showed the predicted entities. It is sent among the words, if the game needs it.
	PredictedTime history.Instant
	// Origin is where the player's own entity was drawn, if Placed.
	Origin geom.Vec3
	Placed bool
	// Present asks that shots be tested against the present, with no lag compensation.
	Present bool
}

// Set copies another input.
func (in *Input) Set(other *Input) {
	room := in.Words[:0]
	*in = *other
	in.Words = room
	in.Words = append(in.Words, other.Words...)
}

// Blank makes the input the one that a packet's first is coded against.
func (in *Input) Blank(words int, ack history.Tick) {
	*in = Input{Words: append(in.Words[:0], make([]int32, words)...), RenderTime: history.RenderTime{At: ack.Instant()}}
}

// Write appends the input, coded against the next newer one.
func (in *Input) Write(w *bitio.Writer, plan *schema.Inputs, newer *Input) {
	for i := range plan.Words {
		w.Int(plan.Words[i].Wrap(in.Words[i] - newer.Words[i]))
	}
	v := &in.RenderTime
	w.Int(int32(newer.RenderTime.At - history.PerTick - v.At))
	w.Count(uint32(v.At.Tick()-v.From), 0)
	w.Count(uint32(v.To-v.From), 0)
	if in.Present {
		// A fade with no weight, so that the flag costs nothing to all who leave it off.
		w.Write(1, 1+8)
	}
	if w.Bool(v.FadeWeight > 0) {
		w.Write(uint64(v.FadeWeight), 8)
		w.Count(uint32(v.From-v.Fade), fadeOrder)
	}
	if w.Bool(in.Placed) {
		from := originBits(newer)
		for axis, bits := range originBits(in) {
			w.Int(int32(bits - from[axis]))
		}
	}
}

func originBits(in *Input) (bits [3]uint32) {
	if in.Placed {
		bits = [3]uint32{math.Float32bits(in.Origin.X), math.Float32bits(in.Origin.Y), math.Float32bits(in.Origin.Z)}
	}
	return bits
}

// Read reads what Write wrote. An origin that is not finite is malformed.
func (in *Input) Read(r *bitio.Reader, plan *schema.Inputs, newer *Input) {
	*in = Input{Words: in.Words[:0]}
	for i := range plan.Words {
		in.Words = append(in.Words, plan.Words[i].Wrap(newer.Words[i]+r.Int()))
	}
	v := &in.RenderTime
	v.At = newer.RenderTime.At - history.PerTick - history.Instant(r.Int())
	v.From = v.At.Tick() - history.Tick(r.Count(0))
	v.To = v.From + history.Tick(r.Count(0))
	if in.Present = r.Peek()&0x1ff == 1; in.Present {
		r.Read(1 + 8)
	}
	if r.Bool() {
		v.FadeWeight = uint8(r.Read(8))
		v.Fade = v.From - history.Tick(r.Count(fadeOrder))
	}
	if in.Placed = r.Bool(); in.Placed {
		from := originBits(newer)
		axis := func(i int) float32 { return math.Float32frombits(from[i] + uint32(r.Int())) }
		if in.Origin = (geom.Vec3{X: axis(0), Y: axis(1), Z: axis(2)}); !(in.Origin.LengthSquared() <= math.MaxFloat32) {
			r.Fail()
		}
	}
}

// WriteFollow appends what a spectator sends in place of inputs: the player that it follows, or zero.
func WriteFollow(w *bitio.Writer, player PlayerID) { w.Count(uint32(player), playerOrder) }

// ReadFollow reads what WriteFollow wrote.
func ReadFollow(r *bitio.Reader) PlayerID { return PlayerID(r.Count(playerOrder)) }
