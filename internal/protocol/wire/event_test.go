package wire

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
)

func TestAnEventsTickTakesAByteAfterARecentOne(t *testing.T) {
	for _, kind := range []uint32{0, 1, 14, 15, 300, 1 << 20} {
		var sender, receiver EventTicks
		tick := history.Tick(1<<32 - 300)
		for i, gap := range []history.Tick{0, 0, 1, 254, 255, 3, 100_000} {
			tick += gap
			var w bitio.Writer
			w.Count(kind, 0)
			w.Write(uint64(uint32(tick)), 32)
			w.Write(0x5A5A5, 19)
			sent := slices.Concat(sender.Shorten(nil, w.Bytes()))
			assert.Equal(t, i > 0 && gap < 255, len(sent) == len(w.Bytes())-3)

			got, rest := receiver.Read(sent, tick+7)
			r := bitio.NewReader(rest)
			require.Equal(t, []any{tick, kind, uint64(0x5A5A5), false}, []any{got, r.Count(0), r.Read(19), r.Failed()})
		}
	}
}

func FuzzEventTicks(f *testing.F) {
	f.Add([]byte{1, 2, 3, 4, 5, 6})
	f.Add([]byte{longTick, 1})
	f.Fuzz(func(t *testing.T, message []byte) {
		var ticks EventTicks
		head, _ := ticks.Shorten(nil, message)
		require.LessOrEqual(t, len(head), MaxEventHead)
		_, rest := ticks.Read(message, 0)
		require.LessOrEqual(t, len(rest), len(message))
	})
}
