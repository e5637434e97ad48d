package link

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/transport/netsim"
)

func TestHandshakeCarriesClaimsAndPayloads(t *testing.T) {
	r := newRig(t)
	conn, hello := r.dial(r.ticket())
	require.True(t, IsHello(hello))
	assert.Empty(t, conn.Seal(nil, []byte("too early")))

	event := r.receive(r.home, hello)
	assert.Equal(t, Nothing, event.Kind)
	assert.Nil(t, event.Peer)
	assert.Equal(t, ConnEvent{Kind: Welcomed, Payload: []byte("welcome")}, conn.Receive(0, event.Reply))

	event = r.receive(r.home, r.poll(conn)[0])
	require.Equal(t, Connected, event.Kind)
	assert.Nil(t, event.Payload)
	assert.Equal(t, "ada", event.Peer.Hello().Account)
	assert.Equal(t, "hello", string(event.Peer.Hello().Payload))
	assert.EqualValues(t, 42, event.Peer.Route())
	assert.Equal(t, conn.sealer.id, event.Peer.id)
	assert.Equal(t, r.home, event.Peer.path.addr)
}

func TestLargestHandshakeFits(t *testing.T) {
	r := newRig(t, admitting(make([]byte, MaxWelcome), nil), func(c *GateConfig) { c.MaxDatagram = largeHello })
	claims := Claims{Account: strings.Repeat("a", MaxAccount), Session: strings.Repeat("s", MaxSession), Data: make([]byte, MaxClaimData)}
	ticket, err := Issue(testKey(), claims, r.rand)
	require.NoError(t, err)
	require.Len(t, ticket.Token, MaxToken)
	conn, err := Dial(ticket, make([]byte, MaxHello), r.rand)
	require.NoError(t, err)
	assert.Nil(t, r.receive(r.home, r.poll(conn)[0]).Reply, "the small hello does not pay for this welcome")
	r.now += helloInterval
	assert.Len(t, r.answer(conn, r.poll(conn)[0]).Payload, MaxWelcome)
	assert.Equal(t, 1, r.gate.Len(), "both are one handshake")

	_, err = Dial(ticket, make([]byte, MaxHello+1), r.rand)
	assert.ErrorContains(t, err, "payload")
	_, err = Dial(Ticket{}, nil, r.rand)
	assert.ErrorContains(t, err, "token")
}

func TestSmallestPathCarriesAHandshake(t *testing.T) {
	for size, want := range map[int]Kind{MinDatagram - WelcomeOverhead: Welcomed, MinDatagram - WelcomeOverhead + 1: Refused} {
		r := newRig(t, admitting(make([]byte, size), nil), func(c *GateConfig) { c.MaxDatagram = MinDatagram })
		conn, hello := r.dial(r.ticket())
		require.Len(t, hello, MinDatagram)
		assert.Equal(t, want, r.answer(conn, hello).Kind)
	}
}

func TestLargeHelloOfAnotherVersionIsAnsweredAtAnyDatagramLimit(t *testing.T) {
	r := newRig(t, func(c *GateConfig) { c.MaxDatagram = MinDatagram })
	hello := bytes.Repeat([]byte{0xAB}, 1000)
	copy(hello, appendField([]byte{byte(typeHello), Version - 1, 0}, r.ticket().Token))
	assert.Len(t, r.receive(r.home, hello).Reply, versionSize)
}

func TestSameSeedsGiveTheSameBytes(t *testing.T) {
	_, first := newRig(t).connect()
	_, second := newRig(t).connect()
	assert.Equal(t, sealed(first, "x"), sealed(second, "x"))
}

func TestConfirmingDataIsDelivered(t *testing.T) {
	r := newRig(t)
	event := r.receive(r.home, r.welcomed().Seal(nil, []byte("input")))
	assert.Equal(t, Connected, event.Kind)
	assert.Equal(t, "input", string(event.Payload))
}

func TestRefusalReachesTheClient(t *testing.T) {
	for want, change := range map[Reason]func(*GateConfig){
		Draining: admitting(nil, &Refusal{Reason: Draining}),
		Failed:   admitting(make([]byte, MaxWelcome+1), nil),
	} {
		r := newRig(t, change)
		conn, hello := r.dial(r.ticket())
		event := r.answer(conn, hello)
		require.Equal(t, Refused, event.Kind)
		assert.Equal(t, want, event.Refusal.Reason)
		assert.Zero(t, r.gate.Len())
		r.now += time.Second
		assert.Empty(t, r.poll(conn))
	}
}

func TestGateAtItsLimitSaysFull(t *testing.T) {
	r := newRig(t, func(c *GateConfig) { c.MaxPeers = 1 })
	r.connect()
	assert.Equal(t, Full, r.answer(r.dial(r.ticket())).Refusal.Reason)
}

func TestTicketWithNoAccountIsRefused(t *testing.T) {
	r := newRig(t)
	ticket, err := Issue(testKey(), Claims{Expires: r.epoch.Add(time.Minute)}, r.rand)
	require.NoError(t, err)
	event := r.answer(r.dial(ticket))
	require.Equal(t, Refused, event.Kind)
	assert.Contains(t, event.Refusal.Detail, "no account")
	assert.Zero(t, r.gate.Len())
	_, known := r.gate.Identify(ticket.Token, ticket.Secret[:])
	assert.False(t, known)
}

func TestExpiryIsLeftToAdmit(t *testing.T) {
	r := newRig(t)
	r.now = time.Minute - 1
	r.connect()
	r.now = time.Minute
	r.connect()
	assert.False(t, r.hellos[0].Expired)
	assert.True(t, r.hellos[1].Expired)
}

func TestDamagedHelloGetsNoWelcome(t *testing.T) {
	r := newRig(t)
	_, hello := r.dial(r.ticket())
	for i := range hello {
		assert.Nil(t, r.receive(r.home, hello[:i]).Reply, "cut at %d", i)
		if isVersion := i == 1 || i == 2; !isVersion {
			assert.Nil(t, r.receive(r.home, flipped(hello, i)).Reply, "byte %d changed", i)
		}
	}
	assert.Empty(t, r.hellos)
	assert.EqualValues(t, 2*len(hello)-2, r.gate.Drops().Total())
}

func TestTokenWithoutItsSecretCannotLockItsOwnerOut(t *testing.T) {
	r := newRig(t)
	ticket := r.ticket()
	for range 2 * maxAttemptsPerToken {
		_, hello := r.dial(Ticket{Token: ticket.Token})
		assert.Nil(t, r.receive(addr(9), hello).Reply)
	}
	assert.Equal(t, Drops{DropForged: 2 * maxAttemptsPerToken}, r.gate.Drops())
	assert.Equal(t, Welcomed, r.answer(r.dial(ticket)).Kind)
}

func TestOtherVersionIsRememberedAndDoesNotEndTheHandshake(t *testing.T) {
	r := newRig(t)
	conn, hello := r.dial(r.ticket())
	notice := r.receive(r.home, flipped(hello, 2)).Reply
	require.Len(t, notice, versionSize)
	assert.Equal(t, Drops{DropOtherVersion: 1}, r.gate.Drops())

	notice[answerHeader]++ // as a newer server would send it
	assert.Equal(t, Nothing, conn.Receive(0, notice).Kind)
	assert.Equal(t, Outdated, conn.VersionMismatch().Reason)
	assert.Equal(t, Welcomed, r.answer(conn, hello).Kind)
	assert.Nil(t, conn.VersionMismatch())
}

func TestForgedOrStaleWelcomeDoesNotSpoilTheRealOne(t *testing.T) {
	r := newRig(t)
	ticket := r.ticket()
	_, earlier := r.dial(ticket)
	conn, hello := r.dial(ticket)
	welcome := r.receive(r.home, hello).Reply
	lowOrder := bytes.Clone(welcome)
	clear(lowOrder[answerHeader:][:ephemeralSize])

	for _, bad := range [][]byte{r.receive(r.home, earlier).Reply, lowOrder, flipped(welcome, 50), welcome[:20]} {
		assert.Equal(t, Nothing, conn.Receive(0, bad).Kind)
	}
	assert.Equal(t, Welcomed, conn.Receive(0, welcome).Kind)
	assert.Equal(t, Nothing, conn.Receive(0, welcome).Kind)
	assert.Equal(t, Drops{DropUnknown: 1, DropForged: 3, DropReplayed: 1}, conn.Drops())
	r.confirm(conn)
}

func TestRepeatedHelloGetsTheCachedWelcome(t *testing.T) {
	r := newRig(t)
	conn, hello := r.dial(r.ticket())
	welcome := r.receive(r.home, hello).Reply
	r.now = helloInterval - 1
	require.Empty(t, r.poll(conn))
	r.now = helloInterval
	large := r.poll(conn)[0]
	require.Len(t, large, largeHello)
	assert.Equal(t, welcome, r.receive(r.home, large).Reply)
	r.now += helloInterval
	require.Equal(t, [][]byte{hello}, r.poll(conn))
	assert.Equal(t, welcome, r.receive(r.home, hello).Reply)
	assert.Len(t, r.hellos, 1)
}

func TestHelloReplayedAfterItsConnectionDisturbsNoOne(t *testing.T) {
	r := newRig(t)
	conn, hello := r.dial(r.ticket())
	r.answer(conn, hello)
	peer := r.confirm(conn)
	for range 3 {
		assert.Zero(t, r.receive(addr(9), hello))
		assert.Equal(t, Data, r.receive(r.home, conn.Seal(nil, nil)).Kind)
		assert.Equal(t, Data, conn.Receive(r.now, sealed(peer, "")).Kind)
		r.now += attemptLife
	}
	r.gate.Forget(peer)
	assert.Zero(t, r.receive(addr(9), hello))
	assert.Len(t, r.hellos, 1)
	assert.Zero(t, r.gate.Len())
}

func TestUnconfirmedConnectionExpires(t *testing.T) {
	r := newRig(t)
	conn := r.welcomed()
	r.now += attemptLife
	assert.Zero(t, r.receive(r.home, conn.Seal(nil, nil)))
	r.connect()
	assert.Equal(t, 1, r.gate.Len())
	assert.Len(t, r.gate.attempts.byHello, 1)
	assert.Len(t, r.gate.attempts.perToken, 1)
}

func TestOneTokenHasAnAllowanceOfItsOwn(t *testing.T) {
	r := newRig(t)
	ticket := r.ticket()
	for range maxAttemptsPerToken + 5 {
		r.answer(r.dial(ticket))
	}
	assert.Equal(t, Drops{DropRateLimited: 5}, r.gate.Drops())
	r.connect()
	r.now += attemptLife
	assert.Equal(t, Welcomed, r.answer(r.dial(ticket)).Kind)
}

func TestThousandClientsAtOnceGetInByRetrying(t *testing.T) {
	r := newRig(t)
	conns := make([]*Conn, 1000)
	for i := range conns {
		var hello []byte
		conns[i], hello = r.dial(r.ticket())
		r.answer(conns[i], hello)
	}
	require.Len(t, r.hellos, handshakeBurst)
	for ; r.now <= time.Second; r.now += helloInterval {
		for _, conn := range conns {
			for _, datagram := range r.poll(conn) {
				r.answer(conn, datagram)
			}
		}
	}
	for _, conn := range conns {
		require.True(t, conn.Open())
	}
}

func TestHandshakeAndClockSamplesSurviveABadLink(t *testing.T) {
	for seed := range uint64(20) {
		r := newRig(t)
		net := netsim.NewLink(netsim.Config{RTT: 200 * ms, Jitter: 30 * ms, Loss: 0.3, Duplicate: 0.2, Reorder: 0.2}, seed)
		conn, _ := r.dial(r.ticket())
		seen := map[Kind]int{}
		for ; r.now < 5*time.Second; r.now += 5 * ms {
			conn.Poll(r.now, func(datagram []byte) { net.Up.Send(r.now, datagram) })
			if datagram, _, ok := net.Up.Receive(r.now); ok {
				event := r.receive(r.home, datagram)
				seen[event.Kind]++
				if event.Reply != nil {
					net.Down.Send(r.now, event.Reply)
				}
			}
			if datagram, _, ok := net.Down.Receive(r.now); ok {
				seen[conn.Receive(r.now, datagram).Kind]++
			}
		}
		assert.Equal(t, 1, seen[Connected], "seed %d", seed)
		assert.Equal(t, 1, seen[Welcomed], "seed %d", seed)
		assert.GreaterOrEqual(t, seen[Pong], wantedPongs, "seed %d", seed)
	}
}

func TestNewGateNamesWhatIsWrong(t *testing.T) {
	for want, change := range map[string]func(*GateConfig){
		"at least one key": func(c *GateConfig) { c.Keys = nil },
		"two keys":         func(c *GateConfig) { c.Keys = []Key{testKey(), testKey()} },
		"all zeros":        func(c *GateConfig) { c.Keys = []Key{{ID: 1}} },
		"random":           func(c *GateConfig) { c.Rand = nil },
		"Admit":            func(c *GateConfig) { c.Admit = nil },
		"datagram limit":   func(c *GateConfig) { c.MaxDatagram = MaxDatagram + 1 },
	} {
		config := newRig(t).gate.config
		change(&config)
		_, err := NewGate(config)
		assert.ErrorContains(t, err, want)
	}
}
