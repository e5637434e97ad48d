package link

import (
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestDamagedPacketIsDroppedAndTheRealOneStillCountsOnce(t *testing.T) {
	r := newRig(t)
	conn, peer := r.connect()
	up, down := conn.Seal(nil, []byte("up")), sealed(peer, "dn")
	require.Len(t, up, 26+2)
	require.Len(t, down, 18+2)
	for i := range up {
		assert.Zero(t, r.receive(r.home, flipped(up, i)))
		assert.Zero(t, r.receive(r.home, up[:i]))
	}
	for i := range down {
		assert.Zero(t, conn.Receive(0, flipped(down, i)))
		assert.Zero(t, conn.Receive(0, down[:i]))
	}
	assert.Zero(t, conn.Receive(0, up), "reflected")
	assert.Equal(t, "up", string(r.receive(r.home, up).Payload))
	assert.Equal(t, "dn", string(conn.Receive(0, down).Payload))
	assert.Zero(t, r.receive(r.home, up))
	assert.Zero(t, conn.Receive(0, down))
	assert.EqualValues(t, 2*len(up)+1, r.gate.Drops().Total())
	assert.EqualValues(t, 2*len(down)+2, conn.Drops().Total())
}

func TestNoDatagramPassesTheLimit(t *testing.T) {
	for _, limit := range []int{MinDatagram, DefaultDatagram, MaxDatagram} {
		r := newRig(t, func(c *GateConfig) { c.MaxDatagram = limit })
		conn, peer := r.connect()
		most, mostUp := limit-Overhead, limit-ClientOverhead
		assert.Len(t, r.receive(r.home, conn.Seal(nil, make([]byte, mostUp))).Payload, mostUp)
		assert.Len(t, conn.Receive(0, sealed(peer, strings.Repeat("x", most))).Payload, most)

		var batch Batch
		peer.Seal(&batch, make([]byte, most+1))
		assert.Zero(t, batch.Len())
		assert.Empty(t, conn.Seal(nil, make([]byte, mostUp+1)))
		r.receive(r.home, make([]byte, limit+1))
		assert.Equal(t, Drops{DropOversized: 2}, r.gate.Drops())
	}
}

func TestCounterCrossesItsWrapOutOfOrder(t *testing.T) {
	r := newRig(t)
	conn, peer := r.connect()
	const start = math.MaxUint32 - 2
	conn.sealer.counter, peer.sealer.window.next = start, start
	var packets [][]byte
	for i := range 6 {
		packets = append(packets, conn.Seal(nil, []byte{byte(i)}))
	}
	for _, i := range []byte{0, 4, 2, 3, 1, 5} {
		assert.Equal(t, []byte{i}, r.receive(r.home, packets[i]).Payload)
	}
	for _, packet := range packets {
		r.receive(r.home, packet)
	}
	assert.Equal(t, Drops{DropReplayed: 6}, r.gate.Drops())
}

func TestLinkOutlastsTwoThousandLostPackets(t *testing.T) {
	r := newRig(t)
	conn, peer := r.connect()
	for range 5 {
		conn.sealer.counter += 2047
		peer.sealer.counter += 2047
		assert.Equal(t, Data, r.receive(r.home, conn.Seal(nil, nil)).Kind)
		assert.Equal(t, Data, conn.Receive(0, sealed(peer, "")).Kind)
	}
	assert.True(t, IsData(sealed(peer, "")))
	assert.False(t, IsData(conn.SealPing(nil, 0)))
	assert.Equal(t, Counts{Received: 5, Missed: 5 * 2047}, conn.Counts())
}

func TestPacketIsNotDeliveredAgainWhenItsCounterComesRound(t *testing.T) {
	r := newRig(t)
	conn, _ := r.connect()
	first := conn.Seal(nil, nil)
	r.receive(r.home, first)
	for range 1<<counterBits - 1 {
		r.receive(r.home, conn.Seal(nil, nil))
	}
	assert.Zero(t, r.receive(r.home, first))
	next := conn.Seal(nil, nil)
	require.Equal(t, first[:headerSize], next[:headerSize])
	assert.Equal(t, Data, r.receive(r.home, next).Kind)
}

func TestPacketOfAnEarlierLinkDoesNotDisturbTheNext(t *testing.T) {
	r := newRig(t)
	_, earlier := r.connect()
	conn, peer := r.connect()
	assert.Zero(t, conn.Receive(0, sealed(earlier, "old")))
	assert.Equal(t, "new", string(conn.Receive(0, sealed(peer, "new")).Payload))
}

func TestWindowAgreesWithASetOfEveryCounter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := window{next: rapid.SampledFrom([]uint64{0, math.MaxUint32 - 500}).Draw(t, "start")}
		seen := map[uint64]bool{}
		for _, step := range rapid.SliceOfN(rapid.Int64Range(-300, 300), 50, 200).Draw(t, "steps") {
			counter := uint64(max(int64(w.next)+step, 0))
			require.Equal(t, counter, w.expand(uint16(counter%(1<<counterBits))))
			require.Equal(t, !seen[counter] && counter+windowSize >= w.next, w.fresh(counter))
			if w.fresh(counter) {
				w.mark(counter)
				seen[counter] = true
			}
		}
	})
}

func TestLatePacketIsNoLongerMissed(t *testing.T) {
	conn, peer := newRig(t).connect()
	late := sealed(peer, "")
	conn.Receive(0, sealed(peer, ""))
	assert.Equal(t, Counts{Received: 1, Missed: 1}, conn.Counts())
	conn.Receive(0, late)
	assert.Equal(t, Counts{Received: 2}, conn.Counts())
	assert.Equal(t, Counts{Received: 1}, peer.Counts())
}

func TestPongGivesTheRoundTripAndTheServersTime(t *testing.T) {
	r := newRig(t)
	conn, _ := r.connect()
	r.now = time.Second
	pong := r.receive(r.home, conn.SealPing(nil, 5*ms)).Reply
	assert.Equal(t, ConnEvent{Kind: Pong, RTT: 40 * ms, ServerTime: time.Second}, conn.Receive(45*ms, pong))

	fromTheFuture := r.receive(r.home, conn.SealPing(nil, time.Hour)).Reply
	assert.Zero(t, conn.Receive(50*ms, fromTheFuture))
}

func TestOpeningPingsStop(t *testing.T) {
	for answered, want := range map[bool]int{true: wantedPongs, false: maxPings} {
		r := newRig(t)
		conn, pings := r.welcomed(), 0
		for ; r.now < time.Minute; r.now += pingInterval {
			for _, ping := range r.poll(conn) {
				if pings++; answered {
					r.answer(conn, ping)
				}
			}
		}
		assert.Equal(t, want, pings)
	}
}

func TestServersCloseCarriesABoundedPrintableReason(t *testing.T) {
	r := newRig(t)
	conn, peer := r.connect()
	r.gate.Forget(peer)
	assert.Zero(t, r.receive(r.home, conn.Seal(nil, nil)))

	var batch Batch
	peer.SealClose(&batch, Refusal{Reason: Kicked, Detail: "a\nb" + strings.Repeat("é", MaxDetail)})
	_, datagram := batch.At(0)
	event := conn.Receive(0, datagram)
	require.Equal(t, Closed, event.Kind)
	assert.EqualError(t, event.Refusal, "kicked: ab"+strings.Repeat("é", (MaxDetail-3)/2))
	assert.False(t, conn.Open())
	assert.Zero(t, conn.Receive(0, sealed(peer, "late")))
}

func TestClientsCloseIsReportedOnceAndOnlyForAKnownPeer(t *testing.T) {
	r := newRig(t)
	conn, peer := r.connect()
	assert.Equal(t, GateEvent{Kind: Closed, Peer: peer, Refusal: &Refusal{Reason: Left}}, r.receive(r.home, conn.SealClose(nil)))
	assert.Zero(t, r.receive(r.home, conn.SealClose(nil)))
	assert.Zero(t, r.receive(r.home, r.welcomed().SealClose(nil)))
	assert.Zero(t, r.gate.Len())
}

func TestDataAndPingsDoNotAllocate(t *testing.T) {
	r := newRig(t)
	conn, peer := r.connect()
	var batch Batch
	payload, out, scratch := make([]byte, 450), make([]byte, 0, MaxDatagram), make([]byte, MaxDatagram)
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		r.gate.Receive(0, r.home, conn.Seal(out, payload), scratch)
		r.gate.Receive(0, addr(9), conn.Seal(out, payload), scratch)
		conn.Receive(0, r.gate.Receive(0, r.home, conn.SealPing(out, 0), scratch).Reply)
		batch.Reset()
		peer.Seal(&batch, payload)
		_, datagram := batch.At(0)
		conn.Receive(0, datagram)
	}))
	assert.Zero(t, r.gate.Drops().Total()+conn.Drops().Total())
}

func TestGateWorksFromManyGoroutines(t *testing.T) {
	r := newRig(t, admitting(nil, nil))
	var group sync.WaitGroup
	for range 8 {
		conn, hello := r.dial(r.ticket())
		group.Go(func() { r.gate.Receive(0, r.home, hello, nil) })
		group.Go(func() {
			for !conn.Open() {
				conn.Receive(0, r.gate.Receive(0, r.home, hello, nil).Reply)
			}
			peer := r.gate.Receive(0, r.home, conn.Seal(nil, nil), nil).Peer
			group.Go(func() {
				for range 100 {
					sealed(peer, "down")
					r.gate.Drops()
				}
			})
			for range 100 {
				assert.Equal(t, Pong, conn.Receive(0, r.gate.Receive(0, r.home, conn.SealPing(nil, 0), nil).Reply).Kind)
			}
			r.gate.Forget(peer)
		})
	}
	group.Wait()
	assert.Zero(t, r.gate.Len())
}

func (r *rig) connectMany(n int) (conns []*Conn, peers []*Peer) {
	for range n {
		r.now += handshakeInterval
		conn, peer := r.connect()
		conns, peers = append(conns, conn), append(peers, peer)
	}
	return conns, peers
}

func TestSealingOnSeveralGoroutinesGivesTheSameBytes(t *testing.T) {
	sealOn := func(goroutines int) (datagrams [][]byte) {
		_, peers := newRig(t).connectMany(8)
		batches := make([]Batch, goroutines)
		var group sync.WaitGroup
		for i, share := range slices.Collect(slices.Chunk(peers, len(peers)/goroutines)) {
			group.Go(func() {
				for _, peer := range share {
					for range 20 {
						peer.Seal(&batches[i], []byte("update"))
					}
				}
			})
		}
		group.Wait()
		for _, batch := range batches {
			for i := range batch.Len() {
				_, datagram := batch.At(i)
				datagrams = append(datagrams, datagram)
			}
		}
		return datagrams
	}
	assert.Equal(t, sealOn(1), sealOn(4))
}

// BenchmarkTickOf1000 is the link's part of a tick: an input opened and an update sealed for each player.
func BenchmarkTickOf1000(b *testing.B) {
	r := newRig(b)
	conns, peers := r.connectMany(1000)
	var inputs, updates Batch
	payload, scratch := make([]byte, 450), make([]byte, MaxDatagram)
	for b.Loop() {
		b.StopTimer()
		inputs.Reset()
		updates.Reset()
		for _, conn := range conns {
			inputs.Add(r.home, conn.Seal(scratch[:0], payload[:30]))
		}
		b.StartTimer()
		for i := range inputs.Len() {
			from, datagram := inputs.At(i)
			r.gate.Receive(r.now, from, datagram, scratch)
		}
		for _, peer := range peers {
			peer.Seal(&updates, payload)
		}
	}
}

func BenchmarkSeal450(b *testing.B) {
	_, peer := newRig(b).connect()
	var batch Batch
	payload := make([]byte, 450)
	for b.Loop() {
		batch.Reset()
		peer.Seal(&batch, payload)
	}
}

func BenchmarkAnswerHello(b *testing.B) {
	r := newRig(b, admitting(nil, nil))
	for b.Loop() {
		b.StopTimer()
		r.now += handshakeInterval
		_, hello := r.dial(r.ticket())
		b.StartTimer()
		r.gate.Receive(r.now, r.home, hello, nil)
	}
}
