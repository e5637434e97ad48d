package history_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

func TestHistoryListsWhatChangedAndEnded(t *testing.T) {
	s := newScene(t)
	h := history.New(s.Schema, s.Rate, 100)
	words := make([]int32, len(s.layout.Words))
	changed := func(after, until history.Tick) []uint32 {
		set := bitset.Set{0}
		h.AddChanged(set, after, until)
		return slices.Collect(set.All())
	}
	h.Begin(101, 1)
	for i := range uint32(4) {
		assert.True(t, h.Put(i, 1, s.layout, words))
	}
	h.Begin(102, 1)
	assert.False(t, h.Put(0, 1, s.layout, words), "the same words are no change")
	assert.True(t, h.Put(1, 2, s.layout, words), "a new entity is one, whatever its words")
	h.Remove(2)
	h.Remove(9)
	h.Begin(103, 1)
	words[schema.EngineWords] = 1
	h.Put(3, 1, s.layout, words)

	assert.Equal(t, []uint32{1, 2}, changed(101, 102))
	assert.Equal(t, []uint32{3}, changed(102, 103))
	assert.Equal(t, []uint32{0, 1, 3}, slices.Collect(h.Alive().All()))
	ended := bitset.Set{0}
	h.AddEnded(ended, 101)
	assert.Equal(t, []uint32{1, 2}, slices.Collect(ended.All()))

	h.Begin(1000, 1)
	assert.Empty(t, changed(h.Oldest(), h.Now()), "the ring's old frames are not taken for skipped ticks")
}

func TestHistoryHoldsItsWindowAndNoMore(t *testing.T) {
	s := newScene(t)
	h := history.New(s.Schema, s.Rate, 0)
	words := make([]int32, len(s.layout.Words))
	for tick := history.Tick(1); tick <= 100; tick++ {
		h.Begin(tick, 1)
		words[schema.EngineWords] = int32(tick)
		h.Put(0, 1, s.layout, words)
	}
	assert.EqualValues(t, 68, h.Oldest())
	assert.EqualValues(t, 68, h.Track(0).At(68).Words()[schema.EngineWords])
	assert.Nil(t, h.Track(0).At(67))
}

func TestChangeIsListedForTheWidestAudienceThatCanTell(t *testing.T) {
	type (
		Wallet struct{ Coins int32 }
		Orders struct{ Goal int32 }
		Score  struct{ Points int32 }
	)
	const wallet, orders, score = 1, 2, 4
	var s schema.Schema
	for i, value := range []any{Wallet{}, Orders{}, Score{}} {
		typ, err := schema.Parse(reflect.TypeOf(value))
		require.NoError(t, err)
		typ.Audience, s.Components = schema.Owner-schema.Audience(i), append(s.Components, typ)
	}
	require.NoError(t, s.Seal())
	const coins, goal, points = schema.EngineWords, schema.EngineWords + 1, schema.EngineWords + 2
	const all = wallet | orders | score
	for name, c := range map[string]struct {
		from, to schema.Mask
		changed  []int // by global index
		want     schema.Audience
	}{
		"the owner's word":          {all, all, []int{coins}, schema.Owner},
		"the team's word":           {all, all, []int{goal}, schema.Team},
		"both secrets":              {all, all, []int{coins, goal}, schema.Team},
		"a public word too":         {all, all, []int{coins, points}, schema.Everyone},
		"a new owner":               {wallet, wallet, []int{schema.OwnerWord}, schema.Everyone},
		"the owner's part comes":    {score, score | wallet, nil, schema.Owner},
		"the owner's part goes":     {all, score | orders, nil, schema.Owner},
		"the team's part comes":     {score | wallet, all, nil, schema.Team},
		"one secret for another":    {score | orders, score | wallet, nil, schema.Team},
		"the last public part goes": {all, wallet | orders, nil, schema.Everyone},
	} {
		h := history.New(&s, history.Rate{Hz: 20, Every: 1}, 0)
		put := func(mask schema.Mask, changed []int) {
			layout, _ := s.LayoutOf(mask)
			words := make([]int32, len(layout.Words))
			for _, global := range changed {
				words[slices.Index(layout.Global, global)] = 1
			}
			h.Begin(h.Now()+1, 1)
			h.Put(0, 1, layout, words)
		}
		put(c.from, nil)
		put(c.to, c.changed)
		for audience := range schema.Owner + 1 {
			set := bitset.Set{0}
			added := h.AddChangedFor(audience, set, 1, 2)
			assert.Equal(t, audience == c.want, set.Has(0), "%s, audience %d", name, audience)
			assert.Equal(t, set.Has(0), added, name)
		}
	}
}
