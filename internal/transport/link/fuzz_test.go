package link

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

// The rig is seeded, so a datagram from the seed corpus is authentic in each fresh rig too.

func FuzzGate(f *testing.F) {
	r := newRig(f)
	conn, _ := r.connect()
	_, hello := r.dial(r.ticket())
	f.Add(hello)
	f.Add(conn.Seal(nil, []byte("data")))
	f.Add(conn.SealPing(nil, 0))
	f.Fuzz(func(t *testing.T, datagram []byte) {
		r := newRig(t)
		conn, peer := r.connect()
		r.receive(addr(9), datagram)
		conn.sealer.counter = 100 // past the seeds
		require.Equal(t, Data, r.receive(r.home, conn.Seal(nil, nil)).Kind)
		require.Equal(t, r.home, peer.path.addr)
	})
}

func FuzzConn(f *testing.F) {
	r := newRig(f)
	conn, hello := r.dial(r.ticket())
	welcome := r.receive(r.home, hello).Reply
	conn.Receive(0, welcome)
	f.Add(welcome)
	f.Add(append(startAnswer(typeVersion, hello), 9, 0))
	f.Add(sealed(r.confirm(conn), "data"))
	f.Fuzz(func(t *testing.T, datagram []byte) {
		r := newRig(t)
		conn, hello := r.dial(r.ticket())
		conn.Receive(0, datagram)
		r.answer(conn, hello)
		conn.Receive(0, datagram)
		require.True(t, conn.Open())
	})
}

func FuzzToken(f *testing.F) {
	r := newRig(f)
	token := r.ticket().Token
	f.Add(token)
	f.Add(encodeClaims([32]byte{1}, Claims{Account: "ada", Session: "arena", Data: []byte{1}}))
	f.Fuzz(func(t *testing.T, b []byte) {
		_, ok := r.gate.keys.open(b)
		require.Equal(t, bytes.Equal(b, token), ok)
		if cred, ok := parseClaims(b); ok {
			require.Equal(t, b, encodeClaims(cred.secret, cred.claims))
		}
	})
}

func FuzzBehindTheSeal(f *testing.F) {
	for typ := typeData; typ <= typeClose; typ++ {
		for _, size := range []int{0, responseSize, pingSize} {
			f.Add(byte(typ), counting(1, size), uint32(size), size == 0)
		}
	}
	f.Fuzz(func(t *testing.T, typ byte, body []byte, skip uint32, moved bool) {
		r := newRig(t)
		conn, peer := r.connect()
		from := r.home
		if moved {
			from = addr(2)
		}
		conn.sealer.counter += uint64(skip)
		peer.sealer.counter += uint64(skip)
		r.receive(from, conn.sealer.seal(nil, packetType(typ), body))
		event := conn.Receive(0, peer.sealer.seal(nil, packetType(typ), body))
		require.GreaterOrEqual(t, int64(event.RTT), int64(0))
		r.poll(conn)
	})
}

// FuzzBehindTheHandshake puts arbitrary bodies into an authentic hello and an authentic welcome.
func FuzzBehindTheHandshake(f *testing.F) {
	f.Add(appendField(nil, []byte("hello")))
	f.Add(admission{id: 1, maxDatagram: DefaultDatagram}.encode())
	f.Add(appendRefusal(nil, Refusal{Reason: Full, Detail: "later"}))
	f.Fuzz(func(t *testing.T, body []byte) {
		r := newRig(t)
		ticket := r.ticket()
		conn, hello := r.dial(ticket)
		parts, _ := splitHello(hello)
		require.True(t, parts.unpad())

		client, err := newNoise(true, ticket.Secret, parts.prologue, r.rand)
		require.NoError(t, err)
		crafted, _, _, err := client.WriteMessage(nil, body[:min(len(body), largeHello)])
		require.NoError(t, err)
		r.receive(r.home, helloParts{prologue: parts.prologue, message: crafted}.padTo(MinDatagram))

		server, _, _ := r.gate.readHello(parts, credential{secret: ticket.Secret})
		crafted, _, _, _ = server.WriteMessage(startAnswer(typeWelcome, hello), body)
		conn.Receive(0, crafted)
		require.LessOrEqual(t, conn.MaxPayload(), MaxDatagram-ClientOverhead)
	})
}
