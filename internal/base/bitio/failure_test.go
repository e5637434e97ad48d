package bitio_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitio"
)

func TestReadingPastTheEndGivesZerosAndFails(t *testing.T) {
	for size := range 12 {
		r := bitio.NewReader(bytes.Repeat([]byte{0xff}, size+8)[:size])
		for range 8 * size {
			require.True(t, r.Bool())
		}
		require.False(t, r.Failed(), "the last bit is no failure")
		for range 4 {
			assert.Zero(t, r.Read(bitio.MaxBits))
			assert.Zero(t, r.Int())
			assert.Zero(t, r.Count(3))
			assert.True(t, r.Failed())
		}
	}
}

func TestOverlongCountFailsForGood(t *testing.T) {
	r := bitio.NewReader(append(make([]byte, 5), bytes.Repeat([]byte{0xff}, 20)...))
	assert.Zero(t, r.Count(0))
	assert.Zero(t, r.Read(32))
	assert.True(t, r.Failed())
}
