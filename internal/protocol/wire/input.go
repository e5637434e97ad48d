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
	// Brief sends only the low bits of Ack.Tick and Newest. Each must then be within BriefReach of the server's own.
	Brief bool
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
	// BriefReach is how far apart the two ends' numbers can be in a brief head.
	BriefReach = 1<<(briefBits-1) - 1
	fadeOrder  = 1
)

func (h *InputHead) numberBits() uint {
	if h.Brief {
		return briefBits
	}
	return fullBits
}

// Write appends the head.
func (h *InputHead) Write(w *bitio.Writer) {
	w.Bool(h.Brief)
	writeLow(w, int64(h.Ack.Tick), h.numberBits())
	if w.Bool(h.Ack.Earlier != math.MaxUint16) {
		w.Write(uint64(h.Ack.Earlier), snapshot.AckBits)
	}
	writeLow(w, h.Newest, h.numberBits())
	w.Write(uint64(h.Stamp), 16)
	if resyncs := h.Resyncs % (1 << ResyncBits); w.Bool(resyncs != 0) {
		w.Write(uint64(resyncs), ResyncBits)
	}
	writeHeld(w, h.AckHeld)
}

// ReadInputHead reads a head, and expands its numbers around ones that are known to be close.
func ReadInputHead(r *bitio.Reader, tick history.Tick, input int64) InputHead {
	h := InputHead{Brief: r.Bool()}
	if h.Ack = (snapshot.Ack{Tick: readLow(r, tick, h.numberBits()), Earlier: math.MaxUint16}); r.Bool() {
		h.Ack.Earlier = uint16(r.Read(snapshot.AckBits))
	}
	h.Newest = readLow(r, input, h.numberBits())
	if h.Stamp = Stamp(r.Read(16)); r.Bool() {
		h.Resyncs = uint8(r.Read(ResyncBits))
	}
	h.AckHeld = readHeld(r)
	return h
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
		writeWord(w, plan.Words[i].Word, in.Words[i], newer.Words[i])
	}
	v := &in.RenderTime
	w.Count(fold(int32(newer.RenderTime.At-history.PerTick-v.At)), instantOrder(newer))
	from, to := usualSnapshots(v.At, newer)
	if !w.Bool(v.From != from || v.To != to || v.FadeWeight > 0 || in.Placed || in.Present) {
		return
	}
	w.Count(uint32(v.At.Tick()-v.From), 0)
	w.Count(uint32(v.To-v.From), 0)
	w.Bool(in.Present)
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

// narrow reports whether a word's range says how large its changes are likely to be.
func narrow(word schema.Word) bool { return word.Width > 0 && word.Width <= 16 }

// writeWord takes a word that leaves zero to be anywhere in its range, as those of a packet's first input are.
func writeWord(w *bitio.Writer, word schema.Word, value, newer int32) {
	switch change := word.Wrap(value - newer); {
	case !narrow(word):
		w.Int(change)
	case !w.Bool(change != 0):
	case newer == 0:
		schema.WriteFull(w, []schema.Word{word}, []int32{value})
	default:
		w.Count(fold(change)-1, uint(word.Width/2))
	}
}

func readWord(r *bitio.Reader, word schema.Word, newer int32) int32 {
	switch {
	case !narrow(word):
		return word.Wrap(newer + r.Int())
	case !r.Bool():
		return newer
	case newer == 0:
		var value [1]int32
		schema.ReadFull(r, []schema.Word{word}, value[:])
		return value[0]
	}
	return word.Wrap(newer + unfold(r.Count(uint(word.Width/2))+1))
}

// instantOrder suits the error in guessing an input's instant. That is slight, unless the guess is from a blank.
func instantOrder(newer *Input) uint {
	if newer.RenderTime.To == 0 {
		return 11
	}
	return 3
}

// usualSnapshots are those around an instant, if they are as far apart as the newer input's were.
func usualSnapshots(at history.Instant, newer *Input) (from, to history.Tick) {
	span := max(newer.RenderTime.To-newer.RenderTime.From, 1)
	from = at.Tick() - history.Tick(uint64(at.Tick())%uint64(span))
	return from, from + span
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
		in.Words = append(in.Words, readWord(r, plan.Words[i].Word, newer.Words[i]))
	}
	v := &in.RenderTime
	v.At = newer.RenderTime.At - history.PerTick - history.Instant(unfold(r.Count(instantOrder(newer))))
	if v.From, v.To = usualSnapshots(v.At, newer); !r.Bool() {
		return
	}
	v.From = v.At.Tick() - history.Tick(r.Count(0))
	v.To = v.From + history.Tick(r.Count(0))
	in.Present = r.Bool()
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
