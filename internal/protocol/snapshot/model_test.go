package snapshot

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A trial is a viewer behind a link that loses, repeats and delays in both directions.
type trial struct {
	*viewer
	down     []delayed[datagram]
	up       []delayed[Ack]
	expected map[history.Tick]picture
	// provisional is what may be missing from each, if an earlier packet was lost.
	provisional map[history.Tick][]uint32
	// twin is told all that the ack state is, but on an encoder with no forks.
	twin AckState
	lone *Encoder
}

type delayed[T any] struct {
	due     int
	payload T
}

type weather struct {
	loss          float64
	delay, jitter int
}

func post[T any](queue []delayed[T], payload T, now int, link weather, r *rand.Rand) []delayed[T] {
	for range 1 + r.IntN(10)/9 {
		if r.Float64() >= link.loss {
			queue = append(queue, delayed[T]{now + link.delay + r.IntN(link.jitter+1), payload})
		}
	}
	return queue
}

func deliver[T any](queue []delayed[T], now int, to func(T)) []delayed[T] {
	return slices.DeleteFunc(queue, func(d delayed[T]) bool {
		if d.due <= now {
			to(d.payload)
		}
		return d.due <= now
	})
}

func (c *trial) exchange(now int, down, up weather) {
	d := c.write()
	var alone bitio.Writer
	c.twin.Write(&alone, c.lone, c.interest, c.room)
	require.Equal(c.t, alone.Bytes(), d.bytes, "forks change the bytes")
	d.bytes, c.expected[d.tick] = slices.Clone(d.bytes), c.entitled()
	c.provisional[d.tick] = slices.Collect(c.coder.packet.provisional.All())
	c.down = deliver(post(c.down, d, now, down, c.rand), now, func(d datagram) {
		late := d.tick <= c.ack.Tick
		if c.receive(d); !late && c.coverage == Complete {
			held := c.held()
			for _, index := range c.provisional[d.tick] {
				if _, arrived := held[index]; !arrived {
					delete(c.expected[d.tick], index)
				}
			}
			require.Equal(c.t, c.expected[d.tick], held)
		}
		for _, u := range c.updates {
			if u.kind == removed && c.rand.IntN(2) == 0 {
				c.decoder.Release(u.Index)
			}
		}
	})
	c.up = deliver(post(c.up, c.ack, now, up, c.rand), now, func(ack Ack) {
		c.acks.Ack(c.coder, ack)
		c.twin.Ack(c.lone, ack)
	})
}

// The ids include nobody's, and some that differ only in their high bits.
var (
	somePlayers = [][3]int32{{0, 1, 2}, {0, 1, 1<<16 + 1}, {0, 1 << 16, 1<<16 - 1}}
	someTeams   = [3]int32{0, 1, 1<<16 - 1}
)

// fall changes some words of every entity at a steady rate, for the tables to learn as their drift.
func (w *world) fall() {
	for index := range w.entities {
		if w.entities[index].alive {
			v := w.edit(uint32(index)).values
			v[velY], v[yaw] = v[velY]-49, int32(int16(v[yaw]+3000))
		}
	}
}

func (e *Encoder) drifts() bool {
	return slices.ContainsFunc(e.tables[:], func(b versionedTable) bool {
		return slices.ContainsFunc(b.frequent, func(word frequentField) bool { return word.drift != 0 })
	})
}

// meddle makes one random change to the world, or to what a client may see of it.
func (c *trial) meddle(index uint32, players [3]int32) {
	r := c.rand
	if int(index) >= len(c.entities) || !c.entities[index].alive {
		c.spawn(index, schema.Mask(r.IntN(int(cargo))))
		return
	}
	switch r.IntN(20) {
	case 0:
		c.destroy(index)
	case 1:
		c.spawn(index, schema.Mask(r.IntN(int(cargo))))
	case 2:
		c.edit(index).mask ^= 1 << r.IntN(4)
	case 3:
		c.set(index, schema.OwnerWord, players[r.IntN(3)])
	case 4:
		c.set(index, schema.TeamWord, someTeams[r.IntN(3)])
	case 5:
		c.set(index, schema.JumpsWord, r.Int32N(1<<schema.JumpBits))
	case 6, 7:
		c.hidden.Put(index, r.IntN(3) == 0)
	case 8, 9, 10, 11:
		c.set(index, coins+r.IntN(3), r.Int32N(2))
	case 12:
		c.set(index, posX+r.IntN(6), int32(r.Uint32()))
	case 13:
		p := &c.encoder.Priorities
		[]*bitset.Set{&p.First, &p.High, &p.Low, &c.interest.Near}[r.IntN(4)].Put(index, r.IntN(2) == 0)
	default:
		c.wander(index, 50)
	}
}

func TestCompleteSnapshotLeavesExactlyWhatTheClientMaySee(t *testing.T) {
	anyWeather := rapid.Custom(func(t *rapid.T) weather {
		return weather{
			loss:   rapid.SampledFrom([]float64{0, 0.05, 0.3, 0.8, 1}).Draw(t, "loss"),
			delay:  rapid.SampledFrom([]int{0, 1, 2, 6, 18}).Draw(t, "delay"),
			jitter: rapid.IntRange(0, 4).Draw(t, "jitter"),
		}
	})
	var drifted, overflowed bool
	rapid.Check(t, func(t *rapid.T) {
		w := newWorldAt(t, rapid.SampledFrom([]history.Rate{{Hz: 20, Every: 1}, {Hz: 128, Every: 4}, {Hz: 1, Every: 1}}).Draw(t, "rate"))
		w.rand = rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		slots := rapid.Uint32Range(1, 40).Draw(t, "slots")
		// The widest spacing makes entities share a place in the table of those that fell behind.
		spacing := rapid.SampledFrom([]uint32{1, 7, behindSize / 8}).Draw(t, "spacing")
		var clients []*trial
		dialect := rapid.SampledFrom([]Dialect{ForClients(0), ForClients(0), {}}).Draw(t, "dialect")
		w.encoder = NewEncoder(w.history, dialect)
		players, lone := rapid.SampledFrom(somePlayers).Draw(t, "players"), NewEncoder(w.history, dialect)
		coders, falling := []*Encoder{w.encoder, w.encoder.Fork(), w.encoder.Fork()}, false
		for i, player := range players {
			clients = append(clients, &trial{viewer: w.join(player, someTeams[i]), lone: lone, expected: map[history.Tick]picture{}, provisional: map[history.Tick][]uint32{}})
		}
		clients[0].interest.Omniscient = rapid.Bool().Draw(t, "omniscient")

		now := 0
		run := func(ticks, changes int, down, up weather, away *trial) {
			for range ticks {
				for range changes {
					clients[w.rand.IntN(3)].meddle(spacing*w.rand.Uint32N(slots), players)
				}
				if falling {
					w.fall()
				}
				w.tick()
				lone.Priorities = w.encoder.Priorities
				lone.Begin()
				// As in a session, each fork serves a run of the clients.
				share := 0
				for _, c := range clients {
					if share += w.rand.IntN(len(coders) - share); c != away {
						c.coder = coders[share]
						c.exchange(now, down, up)
						overflowed = overflowed || c.acks.crowded && len(c.coder.packet.roster) > 0
					}
				}
				drifted = drifted || lone.drifts()
				now++
			}
		}
		for range rapid.IntRange(1, 8).Draw(t, "spells") {
			c := clients[rapid.IntRange(0, 2).Draw(t, "client")]
			var away *trial
			switch rapid.SampledFrom([]string{"nothing", "resync", "team", "away"}).Draw(t, "incident") {
			case "resync":
				c.acks.Resync()
				c.twin.Resync()
			case "team":
				c.interest.Team = someTeams[w.rand.IntN(3)]
			case "away":
				away = c
			}
			falling = rapid.Bool().Draw(t, "falling")
			room := rapid.SampledFrom([]int{1300, 2000, datagramBits}).Draw(t, "room")
			for _, c := range clients {
				c.room, c.interest.Clean = room, rapid.Bool().Draw(t, "clean")
			}
			run(rapid.IntRange(1, 50).Draw(t, "ticks"), rapid.IntRange(0, 60).Draw(t, "changes"),
				anyWeather.Draw(t, "down"), anyWeather.Draw(t, "up"), away)
		}
		falling = false
		run(20, 0, weather{}, weather{}, nil)
		for _, c := range clients {
			require.Equal(t, Complete, c.coverage)
			c.requireCurrent()
		}
	})
	require.True(t, drifted, "no table had a drift")
	require.True(t, overflowed, "no packet with a roster overflowed")
}
