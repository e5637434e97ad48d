package link

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/flynn/noise"
)

// The handshake's datagrams:
//
//	hello:   type | version (2) | token field | Noise message 1 (payload field, padding)
//	welcome: type | echo (8) | Noise message 2 (0, connection id, datagram limit, payload; or a refusal)
//	version: type | echo (8) | the server's version (2)
//
// The echo is the end of the hello, so a client drops stale and blindly forged answers for free.
const (
	// MaxHello is the most bytes of payload that a hello carries.
	MaxHello = 256
	// MaxWelcome is the most bytes of payload that a welcome carries. With it, a welcome is still
	// smaller than a hello.
	MaxWelcome = 900

	helloSize     = 1000
	echoSize      = 8
	answerHeader  = 1 + echoSize
	versionSize   = answerHeader + 2
	ephemeralSize = 32
	admissionSize = 1 + 8 + 2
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
func writeHello(ticket Ticket, payload []byte, ephemeral [ephemeralSize]byte) (*noise.HandshakeState, []byte, error) {
	prologue := binary.LittleEndian.AppendUint16([]byte{byte(typeHello)}, Version)
	prologue = appendField(prologue, ticket.Token)
	state, err := newNoise(true, ticket.Secret, prologue, bytes.NewReader(ephemeral[:]))
	if err != nil {
		return nil, nil, err
	}
	padded := make([]byte, helloSize-len(prologue)-ephemeralSize-tagSize)
	copy(padded, appendField(nil, payload))
	hello, _, _, err := state.WriteMessage(prologue, padded)
	return state, hello, err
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
