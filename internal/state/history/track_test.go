package history_test

import (
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// TestMain fixes the seed of the property tests; -rapid.seed=0 picks a new one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// A record is a state in the model, which is a plain list.
type record struct {
	tick       history.Tick
	words      []int32 // nil for an absence
	generation uint32
	withheld   bool
	path       int
}

func requireState(t *rapid.T, model []record, i int, got history.State) {
	if i < 0 || i >= len(model) {
		require.Nil(t, got)
		return
	}
	want := model[i]
	require.NotNil(t, got)
	require.Equal(t, want.tick, got.Tick())
	require.Equal(t, want.withheld, got.Withheld())
	if require.Equal(t, want.words != nil, got.Exists()); got.Exists() {
		require.Equal(t, want.generation, got.Generation())
		require.Equal(t, len(want.words), got.LayoutID())
		require.Equal(t, want.words, got.Words()[:len(want.words)])
	}
}

func TestTrackAgreesWithAList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var track history.Track
		var model []record
		now, paths := history.Tick(1<<32-20), 0
		gap := rapid.SampledFrom([]history.Tick{1, 1, 1, 2, 7, 1 << 31, 1 << 32})
		last := func() record {
			if len(model) == 0 {
				return record{}
			}
			return model[len(model)-1]
		}
		t.Repeat(map[string]func(*rapid.T){
			"push": func(t *rapid.T) {
				generation, jumps := rapid.Uint32Range(1, 2).Draw(t, "generation"), rapid.Int32Range(0, 1).Draw(t, "jumps")
				size, cut := rapid.IntRange(2, 20).Draw(t, "words"), rapid.Bool().Draw(t, "cut")
				for range rapid.IntRange(1, 12).Draw(t, "states") {
					now += gap.Draw(t, "gap")
					words := slices.Repeat([]int32{int32(now)}, size)
					words[schema.JumpsWord] = jumps
					if was := last(); cut || was.words == nil || was.generation != generation || was.words[schema.JumpsWord] != jumps {
						paths++
					}
					track.Push(now, generation, &schema.Layout{ID: size}, words, cut)
					model, cut = append(model, record{tick: now, words: words, generation: generation, path: paths}), false
				}
			},
			"remove": func(t *rapid.T) {
				now += gap.Draw(t, "gap")
				withheld := rapid.Bool().Draw(t, "withheld")
				if track.Remove(now, withheld); last().words != nil {
					model = append(model, record{tick: now, withheld: withheld})
				}
			},
			"forget": func(t *rapid.T) {
				keep := now - gap.Draw(t, "back")*history.Tick(rapid.IntRange(0, 30).Draw(t, "times"))
				track.Forget(keep)
				for len(model) > 1 && model[1].tick <= keep {
					model = model[1:]
				}
			},
			"": func(t *rapid.T) {
				requireState(t, model, len(model)-1, track.Newest())
				for i, r := range model {
					requireState(t, model, i-1, track.At(r.tick-1))
					requireState(t, model, i, track.At(r.tick))
					requireState(t, model, i, track.After(r.tick-1))
					require.Equal(t, r.words != nil && r.path == last().path, track.At(r.tick).Continues(track.Newest()))
				}
				requireState(t, model, len(model)-1, track.At(now+1<<33))
				require.Nil(t, track.After(now))
			},
		})
	})
}
