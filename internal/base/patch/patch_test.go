package patch

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func noise(r *rand.Rand, n, values int) []byte {
	made := make([]byte, n)
	for i := range made {
		made[i] = byte(r.IntN(values))
	}
	return made
}

func roundTrip(t *testing.T, old, updated []byte) (size int) {
	var e Encoder
	made := e.Append(nil, old, updated)
	got, ok := Apply(old, made, len(updated))
	require.True(t, ok)
	require.True(t, bytes.Equal(updated, got))
	require.LessOrEqual(t, len(made), MaxSize(len(updated)))
	return len(made)
}

func TestAPatchIsAboutAsLargeAsTheEdits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, values := range []int{4, 256} {
		for _, edits := range []int{1, 2, 10, 100} {
			old := noise(r, 20_000, values)
			updated := slices.Clone(old)
			for range edits {
				at := r.IntN(len(updated) - 4)
				updated = slices.Replace(updated, at, at+r.IntN(4), noise(r, r.IntN(4), values)...)
			}
			assert.Less(t, roundTrip(t, old, updated), 8+edits*map[int]int{4: 40, 256: 12}[values], "%d edits among %d values", edits, values)
		}
	}
}

func TestRunsShrinkAndNoiseHardlyGrows(t *testing.T) {
	assert.Less(t, roundTrip(t, nil, make([]byte, 65536)), 16)
	assert.Less(t, roundTrip(t, nil, noise(rand.New(rand.NewPCG(1, 2)), 65536, 256)), 65536+16)
}

func TestAPatchThatAsksForTooMuchIsRefused(t *testing.T) {
	var e Encoder
	_, ok := Apply(nil, e.Append(nil, nil, make([]byte, 100)), 99)
	assert.False(t, ok)
}

func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte("the quick brown fox jumps over the dog"), []byte("a quick brown fox jumps over over the lazy dog"))
	f.Add([]byte{}, []byte{})
	f.Add([]byte("abababababababab"), bytes.Repeat([]byte("ab"), 40))
	f.Fuzz(func(t *testing.T, old, updated []byte) { roundTrip(t, old, updated) })
}

func FuzzApply(f *testing.F) {
	f.Add([]byte("abcdef"), []byte{9, 1, 'x', 8, 1})
	f.Fuzz(func(t *testing.T, old, made []byte) {
		got, _ := Apply(old, made, 1000)
		assert.LessOrEqual(t, cap(got), 1000)
	})
}
