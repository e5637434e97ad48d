package server

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/ticket"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools take two
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// A listeningSocket is a loopback socket with a goroutine that reads it until the test ends.
type listeningSocket struct{ *net.UDPConn }

func listenOnLoopback(t *testing.T, receive func(s listeningSocket, from netip.AddrPort, datagram []byte)) listeningSocket {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	s := listeningSocket{conn}
	var reading sync.WaitGroup
	reading.Go(func() {
		for buffer := make([]byte, 2048); ; {
			n, from, err := conn.ReadFromUDPAddrPort(buffer)
			if err != nil {
				return
			}
			receive(s, from, buffer[:n])
		}
	})
	t.Cleanup(func() {
		_ = conn.Close()
		reading.Wait()
	})
	return s
}

func (s listeningSocket) send(to netip.AddrPort, datagram []byte) {
	_, _ = s.WriteToUDPAddrPort(datagram, to)
}

// wiretap stands between one client and the server, and keeps the first datagrams that the client sends.
func wiretap(t *testing.T, server netip.AddrPort) (addr string, overheard chan []byte) {
	overheard = make(chan []byte, 64)
	var player netip.AddrPort
	tap := listenOnLoopback(t, func(s listeningSocket, from netip.AddrPort, datagram []byte) {
		if from == server {
			s.send(player, datagram)
			return
		}
		player = from
		s.send(server, datagram)
		select {
		case overheard <- slices.Clone(datagram):
		default:
		}
	})
	return tap.LocalAddr().String(), overheard
}

// A nuisance is one kind of unwanted datagram, sent from a socket of its own so that its replies can be told apart.
type nuisance struct {
	datagrams        [][]byte
	socket           listeningSocket
	replies, largest atomic.Int64
}

func newNuisance(t *testing.T, count int, next func(i int) []byte) *nuisance {
	n := &nuisance{}
	for i := range count {
		n.datagrams = append(n.datagrams, next(i))
	}
	n.socket = listenOnLoopback(t, func(_ listeningSocket, _ netip.AddrPort, reply []byte) {
		n.replies.Add(1)
		n.largest.Store(max(n.largest.Load(), int64(len(reply))))
	})
	return n
}

// junkDatagram has any size and each type in turn. One in ten looks like a hello up to its token.
func junkDatagram(i int) []byte {
	datagram := make([]byte, 1+rand.N(1400))
	if i%10 == 1 {
		datagram = make([]byte, 1000)
	}
	for j := range datagram {
		datagram[j] = byte(rand.Uint32())
	}
	if datagram[0] = byte(i % 10); i%10 == 1 {
		copy(datagram[1:], []byte{1, 0, 120, 0, 1, 1, 0, 0, 0})
	}
	return datagram
}

// flood sends the kinds in turn. If it falls behind it catches up, so the count is exact on any machine.
func flood(to netip.AddrPort, perSecond, seconds int, kinds ...*nuisance) {
	start, ticker := time.Now(), time.NewTicker(time.Millisecond)
	defer ticker.Stop()
	for i := range perSecond * seconds {
		for time.Since(start) < time.Duration(i)*time.Second/time.Duration(perSecond) {
			<-ticker.C
		}
		kind := kinds[i%len(kinds)]
		kind.socket.send(to, kind.datagrams[i/len(kinds)%len(kind.datagrams)])
	}
}

// walk runs a client's frames until it is closed or the context ends.
func walk(ctx context.Context, c *client.Client) {
	frames := time.NewTicker(time.Second / 30)
	defer frames.Stop()
	for ctx.Err() == nil && c.Status() != client.Closed {
		<-frames.C
		client.SetInput(c, stick{DX: 1})
		c.Update()
	}
}

func TestPlayersRideOutAFlood(t *testing.T) { testFlood(t, 4, 3000, 2) }

func TestPlayersRideOutAFloodAtFullSize(t *testing.T) {
	workload.SkipUnlessFull(t, "it takes 10 s or more")
	testFlood(t, 64, 20_000, 10)
}

func testFlood(t *testing.T, players, perSecond, seconds int) {
	var owed atomic.Int64 // an update for each player in each tick
	key := newKey(1)
	r := newRig(t, Config{TickRate: 20, MaxPlayers: players + 1, TokenKeys: []ticket.Key{key}, Setup: func(g *netsys.Game) {
		walkers(g)
		g.AddSystem(netsys.Gameplay, "count", func(netsys.Tick) {
			for range g.Players() {
				owed.Add(1)
			}
		})
	}})
	// The spare player slot and the many tickets make the server do a whole handshake for as many of these as it will.
	halfOpen := newNuisance(t, perSecond/3, func(i int) []byte {
		return helloFor(t, r.ticket(key, ticket.Claims{Account: fmt.Sprint("idler ", i), Expires: time.Now().Add(time.Hour)}))
	})
	tap, overheard := wiretap(t, r.UDPAddr())
	crowd, left := r.gather(key, players, tap)
	r.until("a player has been overheard", func() bool { return len(overheard) == cap(overheard) })
	junk, replayed := newNuisance(t, 1000, junkDatagram), newNuisance(t, cap(overheard), func(int) []byte { return <-overheard })

	heap, owedBefore, start := liveHeap(), owed.Load(), time.Now()
	flood(r.UDPAddr(), perSecond, seconds, junk, replayed, halfOpen)
	took, owedDuring, grown, drops := time.Since(start), owed.Load()-owedBefore, liveHeap()-heap, r.sockets.dropped()
	require.NoError(t, r.EndSession(t.Context(), "main", "done"))
	left()

	lost := owed.Load()
	for _, c := range crowd {
		lost -= int64(c.Stats().Snapshots)
		assert.Zero(t, c.Stats().Reconnects)
		assert.ErrorContains(t, c.Err(), "done")
	}
	t.Logf("%d datagrams in %v; %d of %d updates lost; heap grew %d KiB; %d welcomes of up to %d bytes; drops %v",
		perSecond*seconds, took, lost, owedDuring, grown>>10, halfOpen.replies.Load(), halfOpen.largest.Load(), drops)
	assert.Less(t, 100*lost, owedDuring)
	assert.Less(t, grown, int64(32<<20))
	assert.Zero(t, junk.replies.Load()+replayed.replies.Load())
	assert.Positive(t, halfOpen.replies.Load())
	assert.LessOrEqual(t, halfOpen.largest.Load(), int64(len(halfOpen.datagrams[0])))
	for _, cause := range []link.Drop{link.DropMalformed, link.DropBadToken, link.DropReplayed} {
		assert.Positive(t, drops[cause.String()], cause)
	}
}

// gather has players walk about, the first by way of another address. They may be looked at once left has returned.
func (r *rig) gather(key ticket.Key, players int, firstAddr string) (crowd []*client.Client, left func()) {
	var walking sync.WaitGroup
	r.t.Cleanup(walking.Wait)
	crowd, joined := make([]*client.Client, players), make(chan error, players)
	for i := range crowd {
		issued := r.ticket(key, ticket.Claims{Account: fmt.Sprint("player ", i)})
		if i == 0 {
			issued.Addr = firstAddr
		}
		walking.Go(func() {
			c, err := client.DialTicket(r.t.Context(), issued, client.Config{Setup: walkers})
			crowd[i] = c
			if joined <- err; err == nil {
				walk(r.t.Context(), c)
				_ = c.Close()
			}
		})
	}
	for range crowd {
		require.NoError(r.t, <-joined)
	}
	return crowd, walking.Wait
}

func TestReceivingADatagramAllocatesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector allocates")
	}
	s, junk, scratch := newRig(t, Config{}).sockets, bytes.Repeat([]byte{0xFF}, 64), make([]byte, 0, link.MaxDatagram)
	assert.Zero(t, testing.AllocsPerRun(10_000, func() { s.receive(link.Addr{}, junk, scratch) }))
}
