package reliable

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitio"
)

// runPipe sends messages with acknowledgements that are some packets late, and returns the bytes of all packets.
func runPipe(t *testing.T, r *rand.Rand, messages [][]byte, loss float64, lag int64, room func() int) (spent int) {
	var writer PipeWriter
	var reader PipeReader
	for _, message := range messages {
		writer.SendFramed(AppendFramed(nil, nil, message))
	}
	arrived := map[int64]bool{}
	for packet := int64(1); len(messages) > 0; packet++ {
		require.Less(t, packet, int64(100_000))
		if arrived[packet-lag] {
			writer.Acknowledge(packet-lag, func(p int64) bool { return arrived[p] })
		}
		var w bitio.Writer
		allowed := room()
		writer.Write(&w, packet, allowed, r.IntN(2) == 0)
		require.LessOrEqual(t, w.Len(), 8*allowed+1)
		if spent += w.Len() / 8; r.Float64() < loss {
			continue
		}
		bits := bitio.NewReader(w.Bytes())
		reader.Read(&bits)
		require.False(t, bits.Failed())
		arrived[packet] = true
		for message, ok := reader.Next(); ok; message, ok = reader.Next() {
			require.True(t, bytes.Equal(messages[0], message))
			messages = messages[1:]
		}
	}
	return spent
}

func TestAPipeDeliversInOrderWhateverIsLost(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		messages := make([][]byte, 300)
		for i := range messages {
			messages[i] = bytes.Repeat([]byte{byte(i)}, r.IntN(MaxPipeMessage+1))
		}
		runPipe(t, r, messages, r.Float64()/2, 1+r.Int64N(100), func() int { return r.IntN(1200) })
	}
}

func TestAPipeSendsAgainOnlyWhatWasLost(t *testing.T) {
	messages := slices.Repeat([][]byte{make([]byte, 1000)}, 500)
	assert.Less(t, runPipe(t, rand.New(rand.NewPCG(1, 0)), messages, 0.05, 6, func() int { return 1000 }), 500*1000*108/100)
}

func FuzzPipeReader(f *testing.F) {
	var writer PipeWriter
	var w bitio.Writer
	writer.SendFramed(AppendFramed(nil, nil, []byte("hello")))
	writer.Write(&w, 1, 100, false)
	f.Add(w.Bytes())
	f.Fuzz(func(t *testing.T, packets []byte) {
		var reader PipeReader
		for r := bitio.NewReader(packets); r.Left() > 0; {
			reader.Read(&r)
			for message, ok := reader.Next(); ok; message, ok = reader.Next() {
				assert.LessOrEqual(t, len(message), MaxPipeMessage)
			}
			assert.LessOrEqual(t, len(reader.in.buffer), 4*window)
		}
	})
}
