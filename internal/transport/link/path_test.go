package link

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// respond returns the client's answer to a challenge.
func (r *rig) respond(conn *Conn, challenge []byte) []byte {
	require.Equal(r.t, typeChallenge, sealedType(challenge))
	conn.Receive(r.now, challenge)
	return r.poll(conn)[0]
}

func TestPeerMovesOnlyAfterAnsweringFromTheNewAddress(t *testing.T) {
	r := newRig(t)
	conn, peer := r.connect()
	away := addr(2)
	event := r.receive(away, conn.Seal(nil, []byte("input")))
	assert.Equal(t, "input", string(event.Payload))
	assert.Equal(t, r.home, peer.path.addr)

	r.receive(addr(3), r.respond(conn, event.Reply))
	assert.Equal(t, r.home, peer.path.addr, "answered from elsewhere")
	r.receive(away, conn.sealer.seal(nil, typeResponse, make([]byte, responseSize)))
	assert.Equal(t, r.home, peer.path.addr, "guessed")

	r.receive(away, r.respond(conn, r.receive(away, conn.Seal(nil, nil)).Reply))
	var batch Batch
	peer.Seal(&batch, nil)
	to, _ := batch.At(0)
	assert.Equal(t, away, to)
	assert.Nil(t, r.receive(away, conn.Seal(nil, nil)).Reply)
}

func TestLatePacketFromElsewhereEarnsNoChallenge(t *testing.T) {
	r := newRig(t)
	conn, _ := r.connect()
	late := conn.Seal(nil, nil)
	r.receive(r.home, conn.Seal(nil, nil))
	event := r.receive(addr(2), late)
	assert.Equal(t, Data, event.Kind)
	assert.Nil(t, event.Reply)
}

func TestConfirmingFromAnotherAddressIsChallenged(t *testing.T) {
	r := newRig(t)
	conn := r.welcomed()
	event := r.receive(addr(2), r.poll(conn)[0])
	require.Equal(t, Connected, event.Kind)
	assert.Equal(t, r.home, event.Peer.path.addr)
	r.receive(addr(2), r.respond(conn, event.Reply))
	assert.Equal(t, addr(2), event.Peer.path.addr)
}

func TestWelcomeSentToTwoAddressesProvesNeither(t *testing.T) {
	r := newRig(t)
	conn, hello := r.dial(r.ticket())
	spoofed := addr(9)
	r.receive(spoofed, hello)
	r.answer(conn, hello)
	peer := r.receive(spoofed, conn.Seal(nil, nil)).Peer

	var batch Batch
	peer.Seal(&batch, []byte("snapshot"))
	assert.Zero(t, batch.Len())
	assert.Equal(t, Drops{DropUnverified: 1}, r.gate.Drops())

	r.receive(r.home, r.respond(conn, r.receive(r.home, conn.Seal(nil, nil)).Reply))
	assert.Equal(t, r.home, peer.path.addr)
	assert.Equal(t, "snapshot", string(conn.Receive(0, sealed(peer, "snapshot")).Payload))
}

func TestPeerIsAnsweredFromTheAddressOfItsHelloEvenAfterMoving(t *testing.T) {
	r := newRig(t)
	conn, hello := r.dial(r.ticket())
	home, away := r.home, addr(2)
	home.Local = netip.MustParseAddr("192.0.2.7")
	receive := func(from Addr, datagram []byte) GateEvent { return r.gate.Receive(r.now, from, datagram, nil) }
	welcome := receive(home, hello)
	require.Equal(t, home, welcome.ReplyTo)
	conn.Receive(r.now, welcome.Reply)
	pong := receive(r.home, r.poll(conn)[0])
	assert.Equal(t, typePong, sealedType(pong.Reply))
	assert.Equal(t, home, pong.ReplyTo)

	challenge := receive(away, conn.Seal(nil, nil))
	r.receive(away, r.respond(conn, challenge.Reply))
	away.Local = home.Local
	assert.Equal(t, away, challenge.ReplyTo)
	assert.Equal(t, away, pong.Peer.path.addr)
}
