package reliable

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"
)

// The default limits, in bytes.
const (
	DefaultMaxMessage = 64 << 10
	DefaultMaxBacklog = 256 << 10
)

const (
	// window is how far past the acknowledged offset a sender goes and a receiver listens.
	window = 32 << 10
	// keptCapacity is the largest buffer that an idle channel holds on to.
	keptCapacity  = 16 << 10
	usualCapacity = 2 << 10
)

// Errors from Send and Read, to be matched with [errors.Is].
var (
	ErrTooLarge    = errors.New("reliable message is too large")
	ErrBacklogFull = errors.New("too many reliable bytes are unacknowledged")
	ErrMalformed   = errors.New("reliable section is malformed")
	ErrBadAck      = errors.New("reliable section acknowledges bytes that were never sent")
)

// Config sets a channel's limits. The zero value works.
type Config struct {
	// MaxMessage limits a message in either direction. Zero means DefaultMaxMessage.
	MaxMessage int
	// MaxBacklog limits [Channel.Backlog]. Zero means DefaultMaxBacklog.
	MaxBacklog int
	// Start is the offset of each stream's first byte. Both ends must agree on it.
	Start uint32
}

// offset is a position in a stream. Only its low offsetBits are sent, so offsets are compared only through minus.
// A late packet is misread only if it has been overtaken by megabytes, and the link drops one long before that.
type offset uint32

const offsetBits = 8*markSize - flagBits

func (o offset) minus(other offset) int {
	return int(int32(o-other) << (32 - offsetBits) >> (32 - offsetBits))
}

func (o offset) plus(n int) offset { return o + offset(n) }

// Channel is one end of a pair of streams. One goroutine uses it at a time.
type Channel struct {
	maxMessage, maxBacklog int

	out sender
	in  receiver
}

// New returns a channel that holds no buffer until it needs one.
func New(config Config) *Channel {
	start := offset(config.Start)
	return &Channel{
		maxMessage: cmp.Or(config.MaxMessage, DefaultMaxMessage),
		maxBacklog: cmp.Or(config.MaxBacklog, DefaultMaxBacklog),
		out:        sender{acked: start, fresh: start, cursor: start, sent: start},
		in:         receiver{base: start},
	}
}

// Send queues a copy of msg. If it fails, with ErrTooLarge or ErrBacklogFull, nothing is queued.
func (c *Channel) Send(msg []byte) error { return c.SendJoined(nil, msg) }

// SendJoined is Send for a message in two parts.
func (c *Channel) SendJoined(head, rest []byte) error {
	size := len(head) + len(rest)
	if size > c.maxMessage {
		return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, size, c.maxMessage)
	}
	if err := c.makeRoom((bits.Len(uint(size)|1)+6)/7 + size); err != nil {
		return err
	}
	c.out.buffer = AppendFramed(c.out.buffer, head, rest)
	return nil
}

// AppendFramed appends a message in two parts in the form that it has in a stream.
func AppendFramed(stream, head, rest []byte) []byte {
	return append(append(binary.AppendUvarint(stream, uint64(len(head)+len(rest))), head...), rest...)
}

// SendFramed queues all or none of the messages that AppendFramed made, each of which must be within the limit.
func (c *Channel) SendFramed(stream []byte) error {
	if err := c.makeRoom(len(stream)); err != nil {
		return err
	}
	c.out.buffer = append(c.out.buffer, stream...)
	return nil
}

func (c *Channel) makeRoom(size int) error {
	if c.Backlog()+size > c.maxBacklog {
		return ErrBacklogFull
	}
	if c.out.buffer == nil {
		// Room for the usual traffic saves growing in small steps all through a match.
		c.out.buffer, c.out.flights = make([]byte, 0, usualCapacity), slices.Grow(c.out.flights, maxFlights/2)
	}
	return nil
}

// Backlog returns how many bytes are queued or unacknowledged, length prefixes included.
func (c *Channel) Backlog() int { return len(c.out.backlog()) }

// Append writes this packet's section to dst: at most limit bytes, but always at least one. A limit
// under MinLimit may leave no room for progress. Bytes that have gone unacknowledged for timeout
// are sent again.
func (c *Channel) Append(dst []byte, now, timeout time.Duration, limit int) []byte {
	if c.in.acksOwed == 0 && c.Backlog() == 0 {
		return append(dst, 0)
	}
	var s section
	room := limit
	if c.in.acksOwed > 0 && room >= markSize {
		c.in.acksOwed--
		s.hasAck, s.ack = true, c.in.ack()
		room -= markSize
	}
	if room > chunkHeaderSize {
		s.start, s.chunk = c.out.take(now, timeout, min(room-chunkHeaderSize, maxChunk))
	}
	return s.appendTo(dst)
}

// Read takes in the section at the start of packet and returns what follows it. An honest peer
// never causes an error. ErrMalformed and ErrBadAck leave the channel as it was; after ErrTooLarge
// the incoming stream cannot go on.
func (c *Channel) Read(packet []byte) (rest []byte, err error) {
	s, rest, ok := parseSection(packet)
	if !ok {
		return nil, ErrMalformed
	}
	if s.hasAck && !c.out.acknowledge(s.ack) {
		return nil, ErrBadAck
	}
	c.in.discardRead()
	if len(s.chunk) > 0 {
		c.in.store(s.start, s.chunk, c.maxMessage, maxIslands)
		if !c.in.findMessages(c.maxMessage) {
			return nil, ErrTooLarge
		}
	}
	return rest, nil
}

// Next pops the next whole message. It is valid until the next Read. A caller that stops popping
// stalls the other end and loses nothing.
func (c *Channel) Next() (msg []byte, ok bool) { return c.in.next() }

// Waiting reports whether Next has a message.
func (c *Channel) Waiting() bool { return c.in.read < c.in.whole }

// dropFront removes the first n bytes of a buffer, and lets go of a large one that is left empty.
func dropFront(buffer []byte, n int) []byte {
	if n == len(buffer) && cap(buffer) > keptCapacity {
		return nil
	}
	return buffer[:copy(buffer, buffer[n:])]
}
