package snapshot

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

const testStep = 0.08

func (w *world) joinWithDetail(player, team int32) *viewer {
	v := w.join(player, team)
	v.speak(ForClients(testStep))
	return v
}

// entitledInDetail is entitled, with the coarse entities rounded.
func (v *viewer) entitledInDetail() picture {
	all := v.entitled()
	for index, e := range all {
		if layout, _ := v.schema.LayoutOf(e.mask); v.interest.Coarse.Has(index) {
			layout.AppendCoarsening(nil, testStep).Round(e.words)
		}
	}
	return all
}

// stir changes one thing about a world of 40 indexes, or about what a client is to see of it.
func (v *viewer) stir() {
	index := v.rand.Uint32N(40)
	switch v.rand.IntN(12) {
	case 0:
		v.spawn(index, body|schema.Mask(v.rand.IntN(16)))
		v.set(index, schema.TeamWord, v.rand.Int32N(3))
	case 1:
		v.edit(index).mask ^= unit
	case 2:
		v.set(index, goal, v.rand.Int32N(9))
	case 3, 4, 5:
		v.hidden.Put(index, !v.hidden.Has(index))
	case 6:
		v.interest.Near.Put(index, v.rand.IntN(4) == 0)
	case 7:
		if v.rand.IntN(20) == 0 {
			v.interest.Team = v.rand.Int32N(3)
		}
	default:
		v.interest.Coarse.Put(index, !v.interest.Coarse.Has(index))
	}
}

func TestWhatAClientHoldsIsRightThroughLossAndChangesOfDetail(t *testing.T) {
	kinds := map[kind]int{}
	for seed := range uint64(30) {
		w := newWorld(t)
		w.rand = rand.New(rand.NewPCG(seed, 0))
		v := w.joinWithDetail(1, 1)
		v.interest.Clean = seed%2 == 0
		for index := range uint32(40) {
			v.spawn(index, body)
		}
		var flying []datagram
		wanted, acks, delay := map[history.Tick]picture{}, []Ack{}, 1+int(seed%5)
		for tick := range 300 {
			calm := tick >= 270
			for i := 0; i < 3 && !calm; i++ {
				v.stir()
			}
			for index := uint32(0); index < 40 && !calm; index += 2 {
				v.wander(index, 300)
			}
			if v.room = datagramBits; seed%3 == 0 && !calm {
				v.room = 2000
			}
			if len(acks) > delay {
				v.acks.Ack(v.coder, acks[len(acks)-1-delay])
			}
			flying = append(flying, v.send())
			wanted[v.history.Now()] = v.entitledInDetail()
			if len(flying) <= delay {
				continue
			}
			if d := flying[len(flying)-1-delay]; calm || v.rand.Float64() > 0.2 {
				v.receive(d)
				held := v.held()
				for _, u := range v.updates {
					if kinds[u.kind]++; u.kind != removed {
						require.Equal(t, wanted[d.tick][u.Index], held[u.Index], "seed %d, tick %d, entity %d of kind %d", seed, tick, u.Index, u.kind)
					}
				}
			}
			acks = append(acks, v.ack)
		}
		require.Equal(t, v.entitledInDetail(), v.held(), "seed %d", seed)
		require.Empty(t, v.updates, "seed %d comes to rest", seed)
	}
	for _, k := range []kind{removed, entered, refreshed, older, changed, provisional} {
		assert.Greater(t, kinds[k], 100, "kind %d", k)
	}
}

func TestACoarseEntityCostsLessAndIsRefinedWhenItComesNear(t *testing.T) {
	bitsOf := func(far bool) (v *viewer, bits int) {
		v = newWorld(t).joinWithDetail(1, 0)
		for index := range uint32(30) {
			v.spawn(index, body)
			v.interest.Coarse.Put(index, far)
		}
		for range 100 {
			for index := range uint32(30) {
				v.wander(index, 200)
			}
			bits = v.roundTrip().bits
		}
		return v, bits
	}
	_, near := bitsOf(false)
	v, far := bitsOf(true)
	assert.Less(t, far, near*7/10)
	assert.InDelta(t, v.entities[3].values[posX], v.value(3, posX), 4)
	assert.NotEqual(t, v.entitled(), v.held())

	clear(v.interest.Coarse)
	v.roundTrip()
	v.requireCurrent()
}

func TestCoarseWordsAtTheEndsOfTheirRangeDoNotWrap(t *testing.T) {
	v := newWorld(t).joinWithDetail(1, 0)
	v.spawn(1, body)
	v.interest.Coarse.Put(1, true)
	for _, x := range []int32{math.MaxInt32, math.MinInt32, math.MaxInt32 - 4, math.MinInt32 + 3, 0} {
		v.set(1, posX, x)
		v.set(1, velX, x/3)
		v.set(1, yaw, x>>16)
		v.roundTrip()
		assert.Equal(t, v.entitledInDetail(), v.held())
		assert.InDelta(t, x, v.value(1, posX), 8)
	}
}

func TestASlowEntityIsSentOnceInItsPeriod(t *testing.T) {
	for _, skipped := range []int{0, 1} { // a client on a narrow link gets only some of the snapshots
		v := newWorld(t).join(1, 0)
		slow := Slow{Period: 4}
		for index := range uint32(8) {
			v.spawn(index, body)
			slow.Entities.Put(index, index > 0)
		}
		v.encoder.Priorities = Priorities{Slow: []Slow{slow}, First: bitset.Set{1 << 1}}
		v.roundTrip()
		sent := make([]int, 8)
		for tick := range 80 {
			for index := range uint32(8) {
				v.wander(index, 20)
			}
			if v.tick(); tick%(skipped+1) == skipped {
				assert.Zero(t, v.sync().Deferred)
				assert.Equal(t, FirstOnly, v.coverage)
				for _, u := range v.updates {
					sent[u.Index]++
					assert.Contains(t, []kind{changed, older}, u.kind)
				}
			}
		}
		assert.Equal(t, slices.Concat(slices.Repeat([]int{80 / (skipped + 1)}, 2), slices.Repeat([]int{20}, 6)), sent)
		for range 5 {
			v.roundTrip()
		}
		v.requireCurrent()
		assert.Equal(t, Complete, v.coverage)
	}
}
