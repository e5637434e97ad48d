package link

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"io"

	"github.com/flynn/noise"
)

// The handshake's datagrams:
//
//	hello:   type | version (2) | token field | padding field | Noise message 1 (payload)
//	welcome: type | echo (8) | Noise message 2 (0, connection id, datagram limit, payload; or a refusal)
//	version: type | echo (8) | the server's version (2)
//
// The echo is the end of the hello, so a client drops stale and blindly forged answers for free.
//
// No answer is larger than its hello. A client sends the same hello with two paddings in turn: the small one gets
// through any path, and the large one pays for any welcome.
const (
	// MaxHello is the most bytes of payload that a hello carries.
	MaxHello = 256
	// MaxWelcome is the most bytes of payload that a welcome carries. With it, a welcome is still
	// smaller than a large hello.
	MaxWelcome = 900

	largeHello    = 1000
	echoSize      = 8
	answerHeader  = 1 + echoSize
	versionSize   = answerHeader + 2
	ephemeralSize = 32
	admissionSize = 1 + 8 + 2
	// WelcomeOverhead is what a welcome's datagram has beside its payload.
	WelcomeOverhead = answerHeader + ephemeralSize + admissionSize + tagSize
)

// newNoise starts either side of a handshake. The prologue is the hello's clear part, which binds
// the version and the token to the keys.
func newNoise(initiator bool, secret [secretSize]byte, prologue []byte, rand io.Reader) (*noise.HandshakeState, error) {
	return noise.NewHandshakeState(noise.Config{
		CipherSuite:  noise.NewCipherSuite(noise.DH25519, noise.CipherChaChaPoly, noise.HashSHA256),
		Pattern:      noise.HandshakeNN,
		Initiator:    initiator,
		Prologue:     prologue,
		PresharedKey: secret[:],
		Random:       rand,
	})
}

// writeHello gives the same bytes and the same state for the same arguments.
func writeHello(ticket Ticket, payload []byte, ephemeral [ephemeralSize]byte) (*noise.HandshakeState, helloParts, error) {
	prologue := binary.LittleEndian.AppendUint16([]byte{byte(typeHello)}, Version)
	prologue = appendField(prologue, ticket.Token)
	state, err := newNoise(true, ticket.Secret, prologue, bytes.NewReader(ephemeral[:]))
	if err != nil {
		return nil, helloParts{}, err
	}
	message, _, _, err := state.WriteMessage(nil, payload)
	return state, helloParts{prologue: prologue, message: message}, err
}

// helloParts is a hello cut into the parts that every protocol version shares.
type helloParts struct {
	version                  uint16
	token, prologue, message []byte
}

func splitHello(datagram []byte) (helloParts, bool) {
	if len(datagram) < versionSize {
		return helloParts{}, false
	}
	token, message, ok := cutField(datagram[3:])
	return helloParts{
		version:  binary.LittleEndian.Uint16(datagram[1:]),
		token:    token,
		prologue: datagram[:len(datagram)-len(message)],
		message:  message,
	}, ok
}

// padTo makes a datagram of a size, or larger if the parts need that.
func (h helloParts) padTo(size int) []byte {
	padding := make([]byte, max(size-len(h.prologue)-2-len(h.message), 0))
	return append(appendField(bytes.Clone(h.prologue), padding), h.message...)
}

// unpad takes the padding off the message, and reports whether it was all zeros.
func (h *helloParts) unpad() bool {
	padding, message, ok := cutField(h.message)
	h.message = message
	return ok && len(bytes.TrimLeft(padding, "\x00")) == 0
}

// id is the same for any padding.
func (h helloParts) id() helloID {
	var joined [largeHello]byte
	digest := sha256.Sum256(append(append(joined[:0], h.prologue...), h.message...))
	return helloID(digest[:])
}

func echoOf(hello []byte) []byte { return hello[len(hello)-echoSize:] }

func startAnswer(typ packetType, hello []byte) []byte {
	return append([]byte{byte(typ)}, echoOf(hello)...)
}

// admission is the body of a welcome that lets the client in.
type admission struct {
	id          uint64
	maxDatagram int
	payload     []byte
}

func (a admission) encode() []byte {
	b := binary.LittleEndian.AppendUint64([]byte{0}, a.id)
	b = binary.LittleEndian.AppendUint16(b, uint16(a.maxDatagram))
	return append(b, a.payload...)
}

func parseAdmission(body []byte) (admission, bool) {
	if len(body) < admissionSize || body[0] != 0 {
		return admission{}, false
	}
	a := admission{
		id:          binary.LittleEndian.Uint64(body[1:]),
		maxDatagram: int(binary.LittleEndian.Uint16(body[9:])),
		payload:     body[admissionSize:],
	}
	return a, a.maxDatagram >= MinDatagram && a.maxDatagram <= MaxDatagram && len(a.payload) <= MaxWelcome
}
