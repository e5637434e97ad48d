package relay

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/retick/retick/internal/transport/link"
)

// Format changes with the messages. Servers that differ in it do not meet.
const Format = 1

// MaxMessage is in bytes.
const MaxMessage = 4 << 20

const (
	keyFrame byte = iota + 1
	deltaFrame
	ending
)

func seal(message []byte) []byte {
	return binary.LittleEndian.AppendUint32(message, crc32.ChecksumIEEE(message))
}

func unseal(message []byte) (kind byte, body []byte, ok bool) {
	end := len(message) - crc32.Size
	if end < 1 || len(message) > MaxMessage || binary.LittleEndian.Uint32(message[end:]) != crc32.ChecksumIEEE(message[:end]) {
		return 0, nil, false
	}
	return message[0], message[1:end], true
}

func endMessage(why link.Refusal) []byte {
	return seal(append([]byte{ending, byte(why.Reason)}, why.Detail[:min(len(why.Detail), link.MaxDetail)]...))
}

// A cursor reads the part of a frame before its snapshot. After a fault it yields zeros.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) number(limit uint64) uint64 {
	n, size := binary.Uvarint(c.rest)
	if c.failed = c.failed || size <= 0 || n > limit; c.failed {
		return 0
	}
	c.rest = c.rest[size:]
	return n
}

func (c *cursor) bytes() []byte {
	n := int(c.number(MaxMessage))
	if c.failed = c.failed || n > len(c.rest); c.failed {
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}
