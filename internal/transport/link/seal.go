package link

import (
	"crypto/cipher"
	"encoding/binary"
	"slices"
	"time"

	"github.com/flynn/noise"
	"golang.org/x/crypto/chacha20poly1305"
)

// A sealed packet:
//
//	type (4 bits), low bits of the counter (12) | a client's connection id (8) | encrypted body | tag (16)
const (
	headerSize  = 2
	typeBits    = 4
	counterBits = 8*headerSize - typeBits
	idSize      = 8

	// A ping is padded to hold as much as a pong, which has two times.
	pingSize     = 16
	responseSize = 8
)

// sealer is one end's keys and counters for a connection.
type sealer struct {
	send, receive cipher.AEAD
	counter       uint64
	window        window
	// id follows the header of a client's packets. A client has one connection, so the server's need none.
	id     uint64
	client bool
	// nonce lives here because a local one would escape to the heap through the cipher's interface.
	nonce [chacha20poly1305.NonceSize]byte
}

// packet is a sealed packet that has been opened.
type packet struct {
	typ    packetType
	body   []byte
	newest bool
}

// newSealer takes the keys out of Noise's cipher states, which allocate for every packet. The
// nonces keep Noise's layout.
func newSealer(send, receive *noise.CipherState) (s sealer, err error) {
	sendKey, receiveKey := send.UnsafeKey(), receive.UnsafeKey()
	if s.send, err = chacha20poly1305.New(sendKey[:]); err != nil {
		return s, err
	}
	s.receive, err = chacha20poly1305.New(receiveKey[:])
	return s, err
}

func sealedType(datagram []byte) packetType { return packetType(datagram[0] % (1 << typeBits)) }

func isSealed(datagram []byte, overhead int) bool {
	return len(datagram) >= overhead && sealedType(datagram) >= typeData && sealedType(datagram) <= typeClose
}

func sealedID(datagram []byte) uint64 {
	return binary.LittleEndian.Uint64(datagram[headerSize:])
}

// seal appends a packet to dst, whose spare room must not hold the body.
func (s *sealer) seal(dst []byte, typ packetType, body []byte) []byte {
	start, overhead := len(dst), Overhead
	if s.client {
		overhead = ClientOverhead
	}
	dst = binary.LittleEndian.AppendUint16(slices.Grow(dst, overhead+len(body)), uint16(typ)|uint16(s.counter)<<typeBits)
	if s.client {
		dst = binary.LittleEndian.AppendUint64(dst, s.id)
	}
	// Sealing a copy in place lets callers keep small bodies on the stack.
	plain := append(dst, body...)[len(dst):]
	nonce := s.nonceFor(s.counter)
	s.counter++
	return s.send.Seal(dst, nonce, plain, dst[start:])
}

// sealTimes appends a ping or a pong.
func (s *sealer) sealTimes(dst []byte, typ packetType, client, server time.Duration) []byte {
	var body [pingSize]byte
	binary.LittleEndian.PutUint64(body[:], uint64(client))
	binary.LittleEndian.PutUint64(body[8:], uint64(server))
	return s.seal(dst, typ, body[:])
}

func parseTimes(body []byte) (client, server time.Duration) {
	return time.Duration(binary.LittleEndian.Uint64(body)), time.Duration(binary.LittleEndian.Uint64(body[8:]))
}

// open decrypts a datagram that passed isSealed into scratch. Only an authentic one moves the window.
func (s *sealer) open(scratch, datagram []byte) (packet, Drop) {
	counter := s.window.expand(binary.LittleEndian.Uint16(datagram) >> typeBits)
	if !s.window.fresh(counter) {
		return packet{}, DropReplayed
	}
	header := headerSize
	if !s.client {
		header += idSize
	}
	body, err := s.receive.Open(scratch[:0], s.nonceFor(counter), datagram[header:], datagram[:header])
	if err != nil {
		return packet{}, DropForged
	}
	newest := s.window.mark(counter)
	return packet{typ: sealedType(datagram), body: body, newest: newest}, kept
}

func (s *sealer) nonceFor(counter uint64) []byte {
	binary.LittleEndian.PutUint64(s.nonce[4:], counter)
	return s.nonce[:]
}
