package link

import (
	"encoding/binary"

	"golang.org/x/crypto/chacha20poly1305"
)

// Version is the protocol version. It changes with any change to the bytes on the wire, those of
// the layers above included.
const Version = 2

// Sizes of datagrams, in bytes.
const (
	// Overhead is what sealing adds to a server's payload, and ClientOverhead to a client's.
	Overhead       = headerSize + tagSize
	ClientOverhead = Overhead + idSize
	// DefaultDatagram is the limit that fits nearly every path on the internet.
	DefaultDatagram = 1200
	// MinDatagram is the lowest limit that a gate can have. It is the size of a small hello, and every path must carry it.
	MinDatagram = 600
	// MaxDatagram is the highest limit that a gate can have.
	MaxDatagram = 1399
)

const tagSize = chacha20poly1305.Overhead

// packetType is the low four bits of every datagram's first byte.
type packetType uint8

const (
	typeHello packetType = iota + 1
	typeWelcome
	typeVersion
	typeData // this type and those after it are sealed
	typePing
	typePong
	typeChallenge
	typeResponse
	typeClose
)

// HelloType is the first byte of a hello, for a filter that cannot call [IsHello].
const HelloType = byte(typeHello)

// IsHello reports whether a datagram claims to start a handshake. Those can cost a gate a hundred
// times more than any other, so a server hands them to a goroutine of their own.
func IsHello(datagram []byte) bool {
	return len(datagram) > 0 && packetType(datagram[0]) == typeHello
}

// IsData reports whether a datagram claims to be a data packet.
func IsData(datagram []byte) bool { return len(datagram) > 0 && sealedType(datagram) == typeData }

// appendField appends bytes behind their 16-bit length.
func appendField(dst, field []byte) []byte {
	dst = binary.LittleEndian.AppendUint16(dst, uint16(len(field)))
	return append(dst, field...)
}

// cutField undoes appendField.
func cutField(b []byte) (field, rest []byte, ok bool) {
	if len(b) < 2 {
		return nil, nil, false
	}
	end := 2 + int(binary.LittleEndian.Uint16(b))
	if end > len(b) {
		return nil, nil, false
	}
	return b[2:end:end], b[end:], true
}
