package reliable

import (
	"slices"

	"github.com/retick/retick/internal/base/bitio"
)

// A pipe is a one-way stream of messages for bulk data. It has no acknowledgements of its own: its writer is told which
// packets arrived, and sends again just what the others held. Its reader must be given packets in order, with any gaps.
//
//	section = for each segment: a one, the low bits of its offset, its length as a count, and its bytes; then a zero

const (
	// MaxPipeMessage is in bytes.
	MaxPipeMessage = 2 << 10
	// SegmentBytes is the most that a segment takes beside its bytes.
	SegmentBytes = 5

	pipeOffsetBits  = 17 // for twice the window either way
	pipeLengthOrder = 5
	// mostRepeated is the most unacknowledged bytes that are worth sending again before they are known to be lost.
	mostRepeated = 128
)

// A PipeWriter is the sending end. The zero value is ready.
type PipeWriter struct {
	// buffer holds the stream from base on.
	buffer     []byte
	base, sent int64
	// pending is what was sent and is not known to have arrived, in the order of the stream.
	pending []segment
}

type segment struct {
	start, end int64
	// packet is the one that carries it, unless it is lost.
	packet int64
	lost   bool
}

// SendFramed queues messages that AppendFramed made, each of at most MaxPipeMessage.
func (p *PipeWriter) SendFramed(stream []byte) { p.buffer = append(p.buffer, stream...) }

func (p *PipeWriter) end() int64 { return p.base + int64(len(p.buffer)) }

// Owed is the bytes that wait for a packet.
func (p *PipeWriter) Owed() int {
	owed := p.end() - p.sent
	for _, s := range p.pending {
		if s.lost {
			owed += s.end - s.start + SegmentBytes
		}
	}
	return int(owed)
}

// Acknowledge settles all packets up to the newest that the reader has had.
func (p *PipeWriter) Acknowledge(newest int64, arrived func(packet int64) bool) {
	kept, base := p.pending[:0], p.sent
	for _, s := range p.pending {
		if settled := !s.lost && s.packet <= newest; !settled || !arrived(s.packet) {
			s.lost = s.lost || settled
			kept, base = append(kept, s), min(base, s.start)
		}
	}
	if p.pending = kept; base > p.base {
		p.buffer, p.base = dropFront(p.buffer, int(base-p.base)), base
	}
}

// Write appends a packet's section, in at most so many bytes and one bit. With repeat, a few bytes go in every packet
// until they are acknowledged, so that a loss does not delay them.
func (p *PipeWriter) Write(w *bitio.Writer, packet int64, room int, repeat bool) {
	all := len(p.buffer)
	if repeat = repeat && all > 0 && all <= min(mostRepeated, room-SegmentBytes); repeat {
		p.writeSegment(w, p.base, p.end())
	}
	// A repeat does not count as carrying a byte, or none would ever be in a packet that is settled.
	carry := func(start, end int64) segment {
		if !repeat {
			p.writeSegment(w, start, end)
			room -= int(end-start) + SegmentBytes
		}
		return segment{start: start, end: end, packet: packet}
	}
	for i := 0; i < len(p.pending) && room > SegmentBytes; i++ {
		if s := p.pending[i]; s.lost {
			end := min(s.end, s.start+int64(room-SegmentBytes))
			if p.pending[i] = carry(s.start, end); end < s.end {
				p.pending = slices.Insert(p.pending, i+1, segment{start: end, end: s.end, lost: true})
			}
		}
	}
	if end := min(p.end(), p.sent+int64(room-SegmentBytes), p.base+window); end > p.sent {
		p.pending, p.sent = append(p.pending, carry(p.sent, end)), end
	}
	w.Bool(false)
}

func (p *PipeWriter) writeSegment(w *bitio.Writer, start, end int64) {
	w.Bool(true)
	w.Write(uint64(start)&(1<<pipeOffsetBits-1), pipeOffsetBits)
	w.Count(uint32(end-start), pipeLengthOrder)
	for _, b := range p.buffer[start-p.base : end-p.base] {
		w.Write(uint64(b), 8)
	}
}

// A PipeReader is the receiving end. The zero value is ready.
type PipeReader struct {
	in    receiver
	chunk []byte
}

// Read takes in a packet's section, and fails the reader if that is malformed. The caller must then take all the messages.
func (p *PipeReader) Read(r *bitio.Reader) {
	p.in.discardRead()
	for r.Bool() {
		low, length := offset(r.Read(pipeOffsetBits)), int(r.Count(pipeLengthOrder))
		if 8*length > r.Left() {
			r.Fail()
			return
		}
		for p.chunk = p.chunk[:0]; len(p.chunk) < length; {
			p.chunk = append(p.chunk, byte(r.Read(8)))
		}
		ahead := int32(low-p.in.ack()) << (32 - pipeOffsetBits) >> (32 - pipeOffsetBits)
		// The writer takes the packet's acknowledgement for that of these bytes, so none may be dropped for want of islands.
		p.in.store(p.in.ack().plus(int(ahead)), p.chunk, 2*window, window)
	}
	if !p.in.findMessages(MaxPipeMessage) {
		r.Fail()
	}
}

// Next pops the next whole message. It is valid until the next Read.
func (p *PipeReader) Next() (message []byte, ok bool) { return p.in.next() }
