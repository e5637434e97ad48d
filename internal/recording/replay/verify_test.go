package replay_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/recording/replay"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

// play records a match over a link that is bad in every way, with an outage long enough to disconnect.
func play(t *testing.T, players int, length time.Duration) []byte {
	t.Helper()
	var file bytes.Buffer
	_, err := benchmark.Net(t.Context(), benchmark.NetConfig{
		Workload: benchmark.Workload{Setup: arena.Setup, Version: arena.Version, Bot: arena.Bot, Players: players, Seed: 3},
		Link: netsim.Config{
			RTT: 150 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.1, Burst: 3, Reorder: 0.05,
			Outages: []netsim.Outage{{Start: 4 * time.Second, Length: 3 * time.Second}},
		},
		Duration: length, FPS: 30, Record: &file,
	})
	require.NoError(t, err)
	return file.Bytes()
}

func open(t *testing.T, file []byte) *recording.Reader {
	t.Helper()
	r, err := recording.NewReader(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	return r
}

// verify simulates with the arena, and something that happens in tick 100.
func verify(t *testing.T, file []byte, meddle func(*netsys.Game)) replay.Result {
	t.Helper()
	result, err := replay.Verify(t.Context(), open(t, file), benchmark.WithProps(func(g *netsys.Game) {
		arena.Setup(g)
		g.AddSystem(netsys.Gameplay, "meddle", func(t netsys.Tick) {
			if t.Number == 100 && meddle != nil {
				meddle(g)
			}
		})
	}, 0), arena.Version)
	require.NoError(t, err)
	return result
}

func firstAvatar(g *netsys.Game) ecs.Entity { return slices.Collect(g.Players())[0].Controlled() }

func TestMatchComesOutTheSame(t *testing.T) {
	file := play(t, 12, 15*time.Second)
	result := verify(t, file, nil)
	assert.Nil(t, result.FirstDivergence)
	assert.Equal(t, 301, result.Ticks)
	assert.Equal(t, result, verify(t, file, nil))
	assert.NotEqual(t, result.FinalChecksum, verify(t, play(t, 11, 15*time.Second), nil).FinalChecksum)

	info := replay.Describe(open(t, file))
	assert.Equal(t, 12, info.Players)
	assert.Equal(t, 1, info.Roster[0].Disconnects)
	assert.InDelta(t, 150, info.Roster[0].RTTMS, 25)
	assert.Greater(t, info.Shots, 100)
}

func TestDivergenceIsNamedDownToTheField(t *testing.T) {
	file := play(t, 2, 6*time.Second)
	var avatar ecs.Entity
	for _, c := range []struct {
		meddle           func(*netsys.Game)
		component, field string
	}{
		{func(g *netsys.Game) { ecs.NewComponent[components.Transform](g.World()).Get(avatar).Position.Z += 0.02 }, "Transform", "Position.Z"},
		{func(g *netsys.Game) { ecs.NewComponent[arena.Gear](g.World()).Get(avatar).Rockets++ }, "Gear", "Rockets"},
		{func(g *netsys.Game) { ecs.NewComponent[components.Health](g.World()).Remove(avatar) }, "Health", ""},
		{func(g *netsys.Game) { g.Teleport(avatar) }, "(engine)", "teleports"},
		{func(g *netsys.Game) { g.World().Despawn(avatar) }, "", ""},
	} {
		result := verify(t, file, func(g *netsys.Game) { avatar = firstAvatar(g); c.meddle(g) })
		d := result.FirstDivergence
		require.NotNil(t, d, c.component)
		assert.Equal(t, replay.Divergence{
			Tick: 100, Entity: avatar.String(), Component: c.component, Field: c.field, Recorded: d.Recorded, Simulated: d.Simulated,
		}, *d)
		assert.NotEqual(t, d.Recorded, d.Simulated)
		assert.Equal(t, 100, result.Ticks)
	}
}

func TestEventThatWasNotRecordedIsADivergence(t *testing.T) {
	result, err := replay.Verify(t.Context(), open(t, play(t, 1, 3*time.Second)), benchmark.WithProps(func(g *netsys.Game) {
		arena.Setup(g)
		killed := netsys.NewEvent[arena.Killed](g)
		g.OnJoin(func(*netsys.Player) { killed.Broadcast(arena.Killed{}) })
	}, 0), arena.Version)
	require.NoError(t, err)
	require.NotNil(t, result.FirstDivergence)
	assert.Contains(t, result.FirstDivergence.Simulated, "Killed")
}

func TestAnotherGameSaysSoInsteadOfDiverging(t *testing.T) {
	file := play(t, 1, 3*time.Second)
	_, err := replay.Verify(t.Context(), open(t, file), benchmark.WithProps(arena.Setup, 0), "tomorrow")
	require.ErrorIs(t, err, replay.ErrOtherGame)
	assert.ErrorContains(t, err, `this is "tomorrow"`)

	_, err = replay.Verify(t.Context(), open(t, file), benchmark.WithProps(netsys.Replicate[components.Spin], 0), arena.Version)
	require.ErrorIs(t, err, replay.ErrOtherGame)
	assert.ErrorContains(t, err, "schema")
}

func TestVerifyStopsAtDamage(t *testing.T) {
	file := play(t, 2, 10*time.Second)
	file[len(file)/2] ^= 1
	result := verify(t, file, nil)
	assert.Nil(t, result.FirstDivergence)
	assert.Positive(t, result.Ticks)
	assert.Less(t, result.Ticks, 200)
}

func TestShotsAreFilteredByPlayerAndTime(t *testing.T) {
	r := open(t, play(t, 6, 15*time.Second))
	ids := func(f replay.Filter) (list []uint64) {
		for record := range replay.Shots(r, f) {
			list = append(list, record.ID)
		}
		return list
	}
	stay := replay.Describe(r).Roster[2]
	var his, then []uint64
	for record := range replay.Shots(r, replay.Filter{}) {
		if record.Player == uint32(stay.Player) {
			his = append(his, record.ID)
		}
		if record.Tick >= history.Tick(190) && record.Tick <= 250 {
			then = append(then, record.ID)
		}
	}
	require.NotEmpty(t, his)
	require.NotEmpty(t, then)
	for _, who := range []string{"3", stay.Account, stay.Data} {
		assert.Equal(t, his, ids(replay.Filter{Player: who}), who)
	}
	assert.Equal(t, then, ids(replay.Filter{From: 9500 * time.Millisecond, To: new(12500 * time.Millisecond)}))
	assert.Equal(t, his[:1], ids(replay.Filter{ID: his[0]}))
	assert.Empty(t, ids(replay.Filter{Player: "nobody"}))
}
