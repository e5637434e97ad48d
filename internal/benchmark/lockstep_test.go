package benchmark

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	skirmish "github.com/retick/retick/examples/skirmish/game"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/recording/replay"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

func smallSkirmish(setup func(*netsys.Game)) NetConfig {
	config := NetConfig{
		Workload: Workload{Setup: setup, Bot: skirmish.Bot, Players: 3, Seed: 1}, Duration: 12 * time.Second, FPS: 60,
		Link: netsim.Config{RTT: 100 * time.Millisecond, Loss: 0.05},
	}
	config.Session.Params = map[string]string{"units": "80"}
	return config
}

func TestAnInputOnlyMatchRepeatsAndReplays(t *testing.T) {
	var file bytes.Buffer
	config := smallSkirmish(skirmish.Setup)
	first, err := Net(t.Context(), config)
	require.NoError(t, err)
	config.Record = &file
	second, err := Net(t.Context(), config)
	require.NoError(t, err)
	second.ClientFrameMS = first.ClientFrameMS
	assert.Equal(t, first, second)
	assert.Zero(t, first.Desyncs)
	assert.Zero(t, first.MissingShare)
	assert.Less(t, first.RemoteError.P99, 0.01)

	r, err := recording.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	require.NoError(t, err)
	result, err := replay.Verify(t.Context(), r, WithProps(skirmish.Setup, 0), "")
	require.NoError(t, err)
	assert.Nil(t, result.FirstDivergence)
	assert.GreaterOrEqual(t, result.Ticks, 240)
}

func TestStallsAndDesyncsAreCounted(t *testing.T) {
	machines := uint32(0)
	config := smallSkirmish(func(g *netsys.Game) {
		skirmish.Setup(g)
		armies, machine := ecs.NewSingleton[skirmish.Army](g.World()), machines
		machines++
		g.AddSystem(netsys.Gameplay, "fault", func(t netsys.Tick) {
			if t.Number == 60 {
				armies.Get().Kills += machine
			}
		})
	})
	config.Link.Outages = []netsim.Outage{{Start: 6 * time.Second, Length: time.Second}}
	r, err := Net(t.Context(), config)
	require.NoError(t, err)
	assert.InDelta(t, 0.1, r.StalledShare, 0.02)
	assert.EqualValues(t, 3, r.Desyncs)
	assert.Contains(t, r.Findings[0], "in tick 60: entity 75v1, Army.Kills")
}
