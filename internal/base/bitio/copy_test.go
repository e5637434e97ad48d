package bitio_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitio"
)

func noise(bits int) *bitio.Writer {
	var w bitio.Writer
	random := rand.New(rand.NewPCG(1, 2))
	for range bits {
		w.Bool(random.IntN(2) == 0)
	}
	return &w
}

func TestCopyTakesAnyLengthToAnyAlignment(t *testing.T) {
	from := noise(700)
	for size := range 600 {
		for lead := range 8 {
			w := noise(lead)
			want := spell(w) + spell(from)[8:8+size] + "0000000"
			w.Copy(from.Bytes()[1:], size)
			w.Write(0, 7)
			require.Equal(t, want, spell(w))
		}
	}
}

func TestSeekKeepsTheBitsBeforeItAndNoOthers(t *testing.T) {
	for lead := range 20 {
		for added := range 70 {
			w := noise(lead)
			want := spell(w) + strings.Repeat("1", added) + "0000000"
			buf, _ := w.Open(128)
			for bit := lead; bit < lead+128; bit++ {
				buf[bit/8] |= 1 << (bit % 8)
			}
			w.Seek(lead + added)
			w.Write(0, 7)
			require.Equal(t, want, spell(w))
		}
	}
}

func TestRewindLeavesNoTrace(t *testing.T) {
	for kept := range 70 {
		for _, dropped := range []int{0, 1, 9, 5000} {
			w, want := noise(kept), noise(kept)
			mark := *w
			for range dropped {
				w.Bool(true)
			}
			w.Rewind(mark)
			require.True(t, bytes.Equal(want.Bytes(), w.Bytes()), "kept %d, dropped %d", kept, dropped)
			w.Write(0b100, 3)
			require.Equal(t, spell(want)+"001", spell(w))
		}
	}
}

func TestResetWriterStartsClean(t *testing.T) {
	w := noise(100)
	w.Reset()
	assert.Empty(t, w.Bytes())
	w.Bool(false)
	assert.Equal(t, []byte{0}, w.Bytes())
}
