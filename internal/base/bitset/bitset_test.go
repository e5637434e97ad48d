package bitset_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitset"
)

func TestSetAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var set bitset.Set
	model := map[uint32]bool{}
	for range 2000 {
		i, in := random.Uint32N(300), random.IntN(8) == 0
		set.Put(i, in)
		if delete(model, i); in {
			model[i] = true
		}
		members := slices.Sorted(maps.Keys(model))
		require.Equal(t, members, slices.Collect(set.All()))
		require.Equal(t, len(members), set.Len())

		from := random.Uint32N(400)
		require.Equal(t, model[from], set.Has(from))
		next, ok := set.Next(from)
		at, _ := slices.BinarySearch(members, from)
		if require.Equal(t, at < len(members), ok); ok {
			require.Equal(t, members[at], next)
		}
	}
}

func TestShrunkSetGrowsBackEmpty(t *testing.T) {
	var set bitset.Set
	set.Put(200, true)
	set.Reset(1)
	require.Len(t, set, 1)
	set.Grow(bitset.Words(201))
	assert.Len(t, set, 4)
	assert.Zero(t, set.Len())
}

func TestUnionTakesAShorterSet(t *testing.T) {
	set := bitset.Set{0b01, 0b1}
	set.Union(bitset.Set{0b10})
	assert.Equal(t, []uint32{0, 1, 64}, slices.Collect(set.All()))
}

func TestAppendWordListsEachMemberWhateverRoomTheListHas(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for members := range 65 {
		set := bitset.Set{0, 0, 0}
		for _, place := range random.Perm(64)[:members] {
			set.Add(128 + uint32(place))
		}
		want := slices.AppendSeq([]uint32{7}, set.All())
		for room := range 72 {
			list := append(make([]uint32, 0, 1+room), 7)
			require.Equal(t, want, bitset.AppendWord(list, 2, set[2]))
		}
	}
}
