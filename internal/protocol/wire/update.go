package wire

import (
	"math"
	"slices"
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
)

// An update is the reliable section, then an UpdateHead, then the controlled entity's exact state,
// then the entities (package snapshot), then an UpdateTail, and in a game with bulk a section of its pipe (package reliable).

// An UpdateHead is the fixed part of an update.
type UpdateHead struct {
	Tick history.Tick
	// Skew is how much later than its number says the tick was due. It grows when the server stalls.
	Skew time.Duration
	// Age is how many ticks older the baseline is, or zero in a full snapshot.
	Age history.Tick
	// Player is sent in a full snapshot only.
	Player PlayerID
	// Applied is the last input applied, if Started.
	Started bool
	Applied int64
	// LossPercent is how many of the client's packets go missing, rounded up.
	LossPercent uint8
	Echo        Echo
}

// An Echo is the server's answer to the timing of the last input packet.
type Echo struct {
	Valid bool
	Stamp Stamp
	// Held is how long the server had the packet before this update.
	Held time.Duration
	// Slack is how early the packet came for its newest input, Input. It is negative if it was late.
	Slack time.Duration
	Input int64
}

const (
	ageOrder    = 2
	playerOrder = 6
	lossOrder   = 0
	maxSlack    = 60_000 // milliseconds
)

// sizes returns how many bits the tick and the applied input take. A client has the baseline of a delta, so it is
// at most Age ticks behind, and it never has more than a few hundred inputs unconfirmed.
func (h *UpdateHead) sizes() (tick, applied uint) {
	if h.Age > 0 && h.Age <= BriefReach {
		return briefBits, 10
	}
	return fullBits, 16
}

// slackOrder suits the slack's difference from Held. An input that this tick applied was early by as long as it was held.
func (h *UpdateHead) slackOrder() uint {
	if h.Echo.Input == h.Applied {
		return 0
	}
	return 6
}

// Write appends the head.
func (h *UpdateHead) Write(w *bitio.Writer) {
	if w.Count(uint32(h.Age), ageOrder); h.Age == 0 {
		w.Count(uint32(h.Player), playerOrder)
	}
	tickBits, appliedBits := h.sizes()
	writeLow(w, int64(h.Tick), tickBits)
	w.Int(int32(h.Skew.Milliseconds()))
	w.Count(uint32(h.LossPercent), lossOrder)
	if w.Bool(h.Started) && w.Bool(h.Applied != int64(h.Tick)) {
		writeLow(w, h.Applied, appliedBits)
	}
	if w.Bool(h.Echo.Valid) {
		w.Write(uint64(h.Echo.Stamp), 16)
		held := writeHeld(w, h.Echo.Held)
		w.Count(fold(int32(h.Applied-h.Echo.Input)), 0)
		w.Count(fold(milliseconds(h.Echo.Slack, -maxSlack, maxSlack)-held), h.slackOrder())
	}
}

// ReadUpdateHead reads a head, and expands its numbers around ones that are known to be close.
func ReadUpdateHead(r *bitio.Reader, tick history.Tick, input int64) UpdateHead {
	h := UpdateHead{Age: history.Tick(r.Count(ageOrder))}
	if h.Age == 0 {
		h.Player = PlayerID(r.Count(playerOrder))
	}
	tickBits, appliedBits := h.sizes()
	h.Tick = readLow(r, tick, tickBits)
	h.Skew = time.Duration(r.Int()) * time.Millisecond
	h.LossPercent = uint8(min(r.Count(lossOrder), 100))
	if h.Started = r.Bool(); h.Started {
		if h.Applied = int64(h.Tick); r.Bool() {
			h.Applied = readLow(r, input, appliedBits)
		}
	}
	if r.Bool() {
		h.Echo = Echo{Valid: true, Stamp: Stamp(r.Read(16)), Held: readHeld(r)}
		h.Echo.Input = h.Applied - int64(unfold(r.Count(0)))
		h.Echo.Slack = h.Echo.Held + time.Duration(unfold(r.Count(h.slackOrder())))*time.Millisecond
	}
	return h
}

// An UpdateTail ends an update. Of Reach, Events and Level, a game has only those that it needs.
type UpdateTail struct {
	// Reach is the distance from the player within which the update lacks nothing of the kinds that clients predict. It
	// is infinite unless the packet was full.
	Reach float32
	// Events counts those that the client has been sent, up to the update's tick. Some may still be on their way.
	Events uint16
	Level  Level
	// Arriving is set until the client is known to have the entities that were relevant when it joined or the level began.
	Arriving bool
	// RateLimit, in bits a second, and DatagramLimit are what the server holds itself to for this client, or zero.
	RateLimit, DatagramLimit int
}

const (
	rateOrder    = 6
	rateUnit     = 1000
	maxRateUnits = 1 << 20
	datagramBits = 11
)

// TailParts says which parts a game's updates have.
type TailParts struct {
	Reach, Events bool
	// Levels is how many the game changes between.
	Levels int
}

func (t UpdateTail) limited() bool { return t.RateLimit > 0 || t.DatagramLimit > 0 }

func (t UpdateTail) rateUnits() uint32 { return uint32(min(t.RateLimit/rateUnit, maxRateUnits)) }

// LimitBits is what the tail takes beside its parts.
func (t UpdateTail) LimitBits() int {
	if t.limited() {
		return 2 + bitio.CountLen(t.rateUnits(), rateOrder) + datagramBits
	}
	return 2
}

// MaxBits is the most that the parts take.
func (p TailParts) MaxBits() (bits int) {
	if p.Reach {
		bits += 1 + 16
	}
	if p.Events {
		bits += 16
	}
	if p.Levels > 0 {
		bits += maxLevelBits
	}
	return bits
}

// Write appends the tail. A reach is rounded down to the high half of its bits.
func (t UpdateTail) Write(w *bitio.Writer, parts TailParts) {
	if parts.Reach && w.Bool(t.Reach <= math.MaxFloat32) {
		w.Write(uint64(math.Float32bits(t.Reach)>>16), 16)
	}
	if parts.Events {
		w.Write(uint64(t.Events), 16)
	}
	if parts.Levels > 0 {
		t.Level.write(w)
	}
	w.Bool(t.Arriving)
	if w.Bool(t.limited()) {
		w.Count(t.rateUnits(), rateOrder)
		w.Write(uint64(t.DatagramLimit), datagramBits)
	}
}

// ReadUpdateTail reads a tail.
func ReadUpdateTail(r *bitio.Reader, parts TailParts) UpdateTail {
	t := UpdateTail{Reach: float32(math.Inf(1))}
	if parts.Reach && r.Bool() {
		if t.Reach = math.Float32frombits(uint32(r.Read(16)) << 16); !(t.Reach >= 0) {
			r.Fail()
		}
	}
	if parts.Events {
		t.Events = uint16(r.Read(16))
	}
	if parts.Levels > 0 {
		t.Level = readLevel(r, parts.Levels)
	}
	if t.Arriving = r.Bool(); r.Bool() {
		t.RateLimit, t.DatagramLimit = int(min(r.Count(rateOrder), maxRateUnits))*rateUnit, int(r.Read(datagramBits))
	}
	return t
}

// ExactHeader is how many words at the start of an exact state name the entity and the player. They seldom change.
const ExactHeader = 7

// ExactRing holds a player's exact states by tick, as baselines for later ones.
type ExactRing struct {
	words int
	ticks []history.Tick
	all   []int32 // the last state is always zero: the baseline of a full snapshot
}

// NewExactRing returns a ring for states of that many words.
func NewExactRing(rate history.Rate, words int) ExactRing {
	size := int(rate.Baselines()) + 1
	return ExactRing{words: words, ticks: make([]history.Tick, size), all: make([]int32, (size+1)*words)}
}

func (x *ExactRing) state(i int) []int32 { return x.all[i*x.words : (i+1)*x.words] }

func (x *ExactRing) slot(tick history.Tick) int { return int(uint64(tick) % uint64(len(x.ticks))) }

// Keep stores the state of a tick.
func (x *ExactRing) Keep(tick history.Tick, exact []int32) {
	i := x.slot(tick)
	x.ticks[i] = tick
	copy(x.state(i), exact)
}

func (x *ExactRing) baseline(h *UpdateHead) ([]int32, bool) {
	if h.Age == 0 {
		return x.state(len(x.ticks)), true
	}
	i := x.slot(h.Tick - h.Age)
	return x.state(i), x.ticks[i] == h.Tick-h.Age
}

// Write appends a state, coded against that of the update's baseline, and keeps it.
func (x *ExactRing) Write(w *bitio.Writer, h *UpdateHead, exact []int32) {
	base, _ := x.baseline(h)
	words := exact
	if n := min(ExactHeader, len(exact)); !w.Bool(!slices.Equal(exact[:n], base[:n])) {
		words, base = exact[n:], base[n:]
	}
	buf, at := w.Open(len(words) * bitio.MaxIntLen)
	for i, word := range words {
		value, size := bitio.SpellInt(word - base[i])
		at = at.Put(buf, value, size)
	}
	w.Close(at)
	x.Keep(h.Tick, exact)
}

// Read reads a state, and reports whether its baseline was held. The caller keeps it once the whole
// update has proved sound.
func (x *ExactRing) Read(r *bitio.Reader, h *UpdateHead, exact []int32) bool {
	base, held := x.baseline(h)
	if n := min(ExactHeader, len(exact)); !r.Bool() {
		copy(exact, base[:n])
		exact, base = exact[n:], base[n:]
	}
	for i := range exact {
		exact[i] = base[i] + r.Int()
	}
	return held
}
