package recording_test

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/netsim"
)

// matchTicks is the length of the match: five whole segments, and one of a single tick.
const matchTicks = 101

// match is a recording of four bots in the arena. Copy it before changing it.
var match = sync.OnceValue(func() []byte {
	var file bytes.Buffer
	if _, err := benchmark.Net(context.Background(), benchmark.NetConfig{
		Workload: benchmark.Workload{Setup: arena.Setup, Version: arena.Version, Bot: arena.Bot, Players: 4, Seed: 1},
		Link:     netsim.Config{RTT: 80 * time.Millisecond, Loss: 0.05}, Duration: 5 * time.Second, Record: &file,
	}); err != nil {
		panic(err)
	}
	return file.Bytes()
})

func open(t testing.TB, file []byte) *recording.Reader {
	t.Helper()
	r, err := recording.NewReader(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	return r
}

// contents spells out each tick that can be read from one on.
func contents(r *recording.Reader, from history.Tick) map[history.Tick]string {
	ticks := map[history.Tick]string{}
	for frame := range r.Frames(from, recording.WithEntities) {
		ticks[frame.Tick] = fmt.Sprint(frame.Key, frame.Entities, frame.Events, frame.Viewpoints, frame.Turn, frame.Shots, frame.Links)
	}
	return ticks
}
