package link

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/flynn/noise"
)

const helloInterval = 100 * time.Millisecond

// dialer is the client's side of a handshake in progress.
type dialer struct {
	ticket    Ticket
	payload   []byte
	ephemeral [ephemeralSize]byte
	state     *noise.HandshakeState
	// hello is the one to send next, and other the same with the other padding.
	hello, other []byte
	mismatch     *Refusal
}

// Dial prepares a connection, with a payload of at most MaxHello bytes for the gate's Admit.
// Nothing is sent before [Conn.Poll]. To reconnect, dial again with the same ticket.
func Dial(ticket Ticket, payload []byte, rand io.Reader) (*Conn, error) {
	if len(ticket.Token) < minToken || len(ticket.Token) > MaxToken {
		return nil, fmt.Errorf("the connect token has %d bytes, and a real one has from %d to %d", len(ticket.Token), minToken, MaxToken)
	}
	if len(payload) > MaxHello {
		return nil, fmt.Errorf("the hello's payload has %d bytes, and the limit is %d", len(payload), MaxHello)
	}
	ticket.Token = slices.Clone(ticket.Token)
	d := &dialer{ticket: ticket, payload: slices.Clone(payload)}
	if _, err := io.ReadFull(rand, d.ephemeral[:]); err != nil {
		return nil, fmt.Errorf("start a handshake: read random bytes: %w", err)
	}
	state, hello, err := writeHello(d.ticket, d.payload, d.ephemeral)
	if err != nil {
		return nil, fmt.Errorf("start a handshake: %w", err)
	}
	d.state, d.hello, d.other = state, hello.padTo(MinDatagram), hello.padTo(largeHello)
	return &Conn{dialer: d, maxDatagram: MinDatagram}, nil
}

func (d *dialer) nextHello() []byte {
	d.hello, d.other = d.other, d.hello
	return d.other
}

// VersionMismatch returns an Outdated refusal if, during a handshake that is still unfinished,
// something answered that it speaks another protocol version. Such an answer cannot be
// authenticated, so report it only when giving up.
func (c *Conn) VersionMismatch() *Refusal {
	if c.dialer == nil {
		return nil
	}
	return c.dialer.mismatch
}

// receiveAnswer handles a welcome or a version notice.
func (c *Conn) receiveAnswer(datagram []byte) (ConnEvent, Drop) {
	switch {
	case len(datagram) < versionSize:
		return ConnEvent{}, DropMalformed
	case c.dialer == nil:
		return ConnEvent{}, DropReplayed
	case !bytes.Equal(datagram[1:answerHeader], echoOf(c.dialer.hello)):
		return ConnEvent{}, DropUnknown
	case packetType(datagram[0]) == typeVersion:
		return ConnEvent{}, c.dialer.noteVersion(binary.LittleEndian.Uint16(datagram[answerHeader:]))
	}
	body, keys, ok := c.dialer.readWelcome(datagram[answerHeader:])
	if !ok {
		return ConnEvent{}, DropForged
	}
	if refusal, ok := parseRefusal(body); ok {
		c.dialer, c.closed = nil, true
		return ConnEvent{Kind: Refused, Refusal: refusal}, kept
	}
	admitted, ok := parseAdmission(body)
	if !ok {
		return ConnEvent{}, DropMalformed
	}
	keys.client, keys.id = true, admitted.id
	c.dialer, c.sealer, c.maxDatagram = nil, keys, admitted.maxDatagram
	c.waiting = false
	return ConnEvent{Kind: Welcomed, Payload: admitted.payload}, kept
}

func (d *dialer) noteVersion(server uint16) Drop {
	if server == Version {
		return DropMalformed
	}
	detail := fmt.Sprintf("the server speaks protocol version %d, and this client speaks %d", server, Version)
	d.mismatch = &Refusal{Reason: Outdated, Detail: detail}
	return kept
}

// readWelcome uses each Noise state once and rebuilds it for the next try. Noise does not roll
// back after every kind of failure, so one forged welcome could otherwise spoil the real one.
func (d *dialer) readWelcome(message []byte) (body []byte, keys sealer, ok bool) {
	state := d.state
	d.state = nil
	var err error
	if state == nil {
		if state, _, err = writeHello(d.ticket, d.payload, d.ephemeral); err != nil {
			return nil, sealer{}, false
		}
	}
	body, send, receive, err := state.ReadMessage(nil, message)
	if err != nil {
		return nil, sealer{}, false
	}
	keys, err = newSealer(send, receive)
	return body, keys, err == nil
}
