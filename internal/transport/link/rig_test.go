package link

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const ms = time.Millisecond

func testKey() Key { return Key{ID: 7, Secret: [32]byte{1, 2, 3}} }

func addr(port uint16) Addr {
	return Addr{AddrPort: netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port)}
}

// rig is a gate on a virtual clock. It checks that no reply is larger than its cause.
type rig struct {
	t      testing.TB
	gate   *Gate
	rand   *rand.ChaCha8
	epoch  time.Time
	now    time.Duration
	home   Addr
	hellos []Hello // those that reached Admit
}

func newRig(t testing.TB, changes ...func(*GateConfig)) *rig {
	r := &rig{t: t, rand: rand.NewChaCha8([32]byte{1}), epoch: time.Unix(1_800_000_000, 0), home: addr(1)}
	config := GateConfig{
		Keys: []Key{testKey()}, Rand: rand.NewChaCha8([32]byte{2}), Epoch: r.epoch,
		Admit: func(hello Hello) ([]byte, uint64, *Refusal) {
			r.hellos = append(r.hellos, hello)
			return []byte("welcome"), 42, nil
		},
	}
	for _, change := range changes {
		change(&config)
	}
	var err error
	r.gate, err = NewGate(config)
	require.NoError(t, err)
	return r
}

func admitting(welcome []byte, refusal *Refusal) func(*GateConfig) {
	return func(c *GateConfig) {
		c.Admit = func(Hello) ([]byte, uint64, *Refusal) { return welcome, 0, refusal }
	}
}

func (r *rig) ticket() Ticket {
	ticket, err := Issue(testKey(), Claims{Account: "ada", Expires: r.epoch.Add(time.Minute)}, r.rand)
	require.NoError(r.t, err)
	return ticket
}

// dial returns a connection and its hello.
func (r *rig) dial(ticket Ticket) (*Conn, []byte) {
	conn, err := Dial(ticket, []byte("hello"), r.rand)
	require.NoError(r.t, err)
	return conn, r.poll(conn)[0]
}

func (r *rig) poll(conn *Conn) (sent [][]byte) {
	conn.Poll(r.now, func(datagram []byte) { sent = append(sent, bytes.Clone(datagram)) })
	return sent
}

func (r *rig) receive(from Addr, datagram []byte) GateEvent {
	event := r.gate.Receive(r.now, from, datagram, make([]byte, MaxDatagram))
	require.LessOrEqual(r.t, len(event.Reply), len(datagram))
	if event.Reply != nil {
		require.Equal(r.t, from, event.ReplyTo)
	}
	return event
}

// answer delivers a datagram from home, and the reply to the client.
func (r *rig) answer(conn *Conn, datagram []byte) ConnEvent {
	return conn.Receive(r.now, r.receive(r.home, datagram).Reply)
}

// welcomed returns a connection that has its keys and has not used them.
func (r *rig) welcomed() *Conn {
	conn, hello := r.dial(r.ticket())
	require.Equal(r.t, Welcomed, r.answer(conn, hello).Kind)
	return conn
}

func (r *rig) confirm(conn *Conn) *Peer {
	event := r.receive(r.home, conn.Seal(nil, nil))
	require.Equal(r.t, Connected, event.Kind)
	return event.Peer
}

func (r *rig) connect() (*Conn, *Peer) {
	conn := r.welcomed()
	return conn, r.confirm(conn)
}

func sealed(peer *Peer, payload string) []byte {
	var batch Batch
	peer.Seal(&batch, []byte(payload))
	_, datagram := batch.At(0)
	return datagram
}

func flipped(datagram []byte, i int) []byte {
	datagram = bytes.Clone(datagram)
	datagram[i] ^= 1
	return datagram
}
