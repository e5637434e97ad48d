package turns

import (
	"encoding/binary"
	"iter"
	"strings"
	"unicode"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/state/history"
)

// AppendTurn appends a coded turn to an update, which ends with those of its tick and of the ticks before, newest first.
func AppendTurn(update, coded []byte) []byte { return reliable.AppendFramed(update, nil, coded) }

// InUpdate yields the turns at the end of the update of a tick, as far as they are whole.
func InUpdate(rest []byte, tick history.Tick) iter.Seq2[history.Tick, []byte] {
	return func(yield func(history.Tick, []byte) bool) {
		for ; ; tick-- {
			size, head := binary.Uvarint(rest)
			if head <= 0 || size > uint64(len(rest)-head) || !yield(tick, rest[head:][:size]) {
				return
			}
			rest = rest[head+int(size):]
		}
	}
}

// A datagram from the server begins, after its reliable section, with a bit that is set unless it is an update. It then belongs to
// the stream, and has a number and a section of a reliable.Pipe.

const numberBits = 16

// WriteStreamHead begins a datagram of the stream.
func WriteStreamHead(w *bitio.Writer, number int64) {
	w.Bool(true)
	w.Write(uint64(uint16(number)), numberBits)
}

// A Receipt says which of the stream's latest datagrams have come. It is the low bits of the newest one's number, and above
// those a bit for that and for each before it. The zero value says nothing.
type Receipt uint64

// Has reports whether the receipt covers a datagram that is not much older or newer than its own.
func (r Receipt) Has(number int64) bool { return r>>numberBits>>(uint16(r)-uint16(number))&1 != 0 }

// Take reads the number of a datagram, and adds it. It reports false for one that is too old to be understood.
func (r *Receipt) Take(from *bitio.Reader) bool {
	number := uint16(from.Read(numberBits))
	switch ahead := int(int16(number - uint16(*r))); {
	case ahead > 0:
		*r = (*r>>numberBits<<ahead|1)<<numberBits | Receipt(number)
	case ahead > numberBits-64:
		*r |= 1 << (numberBits - ahead)
	default:
		return false
	}
	return true
}

// A Piece is one message of the stream: a part of the turn of a tick, or of the state after one.
type Piece struct {
	// More says that the next piece goes on with the same.
	IsState, More bool
	Tick          history.Tick
	Bytes         []byte
}

const (
	stateFlag = 1 << iota
	moreFlag
	flagBits = iota
)

// AppendHead appends what comes before the piece's bytes.
func (p *Piece) AppendHead(head []byte) []byte {
	number := uint64(p.Tick) << flagBits
	if p.IsState {
		number |= stateFlag
	}
	if p.More {
		number |= moreFlag
	}
	return binary.AppendUvarint(head, number)
}

// ParsePiece reports false for a message that is none.
func ParsePiece(message []byte) (Piece, bool) {
	number, head := binary.Uvarint(message)
	if head <= 0 {
		return Piece{}, false
	}
	return Piece{number&stateFlag != 0, number&moreFlag != 0, history.Tick(number >> flagBits), message[head:]}, true
}

// A Report comes before each of a client's packets.
type Report struct {
	Receipt Receipt
	// Loads counts the states that the client has taken up. With none, the rest is zero.
	Loads uint32
	// Held is the tick up to which it has every turn, and Confirmed that up to which it has simulated them.
	Held, Confirmed history.Tick
	// Diverged is the first tick since the last load whose checksum was not the server's, or zero.
	Diverged history.Tick
	// Finding says how the last state that it was sent differed from its own.
	Finding string
}

// maxFinding is in bytes.
const maxFinding = 160

// Append appends the report.
func (r *Report) Append(b []byte) []byte {
	if r.Receipt == 0 {
		b = binary.AppendUvarint(b, uint64(r.Loads)<<1)
	} else {
		b = binary.LittleEndian.AppendUint64(binary.AppendUvarint(b, uint64(r.Loads)<<1|1), uint64(r.Receipt))
	}
	if r.Loads == 0 {
		return b
	}
	var diverged history.Tick
	if r.Diverged != 0 {
		diverged = r.Confirmed - r.Diverged + 1
	}
	finding := r.Finding[:min(len(r.Finding), maxFinding)]
	b = binary.LittleEndian.AppendUint16(b, uint16(r.Held))
	for _, n := range [...]uint64{uint64(r.Held - r.Confirmed), uint64(diverged), uint64(len(finding))} {
		b = binary.AppendUvarint(b, n)
	}
	return append(b, finding...)
}

// ParseReport returns what follows the report, or false if that is malformed. No tick in it is after newest. The finding
// keeps only printable text, since it ends up in a log.
func ParseReport(packet []byte, newest history.Tick) (r Report, rest []byte, ok bool) {
	rest, ok = packet, true
	number := func() uint32 {
		n, size := binary.Uvarint(rest)
		ok = ok && size > 0 && n < 1<<32
		rest = rest[max(size, 0):]
		return uint32(n)
	}
	fixed := func(size int) uint64 {
		var word [8]byte
		ok = ok && len(rest) >= size
		rest = rest[copy(word[:size], rest):]
		return binary.LittleEndian.Uint64(word[:])
	}
	first := number()
	if first&1 != 0 {
		r.Receipt = Receipt(fixed(8))
	}
	if r.Loads = first >> 1; r.Loads == 0 {
		return r, rest, ok
	}
	r.Held = newest - history.Tick(uint16(newest)-uint16(fixed(2)))
	r.Confirmed = r.Held - history.Tick(number())
	if diverged := number(); diverged != 0 {
		r.Diverged = r.Confirmed - history.Tick(diverged) + 1
	}
	size := number()
	if !ok || size > maxFinding || int(size) > len(rest) {
		return Report{}, nil, false
	}
	r.Finding = strings.Map(printable, string(rest[:size]))
	return r, rest[size:], true
}

func printable(r rune) rune {
	if r == unicode.ReplacementChar || !unicode.IsPrint(r) {
		return '?'
	}
	return r
}
