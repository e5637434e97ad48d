package ecs_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/recording/replay"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

type (
	Wave      struct{ Number uint16 }
	Countdown struct{ Ticks int } // stays on the server
)

// waves is a game that replaces its entities every few ticks, every other time from inside a loop.
func waves(inBatch bool) func(*netsys.Game) {
	return func(g *netsys.Game) {
		netsys.Replicate[Age](g)
		netsys.Replicate[Wave](g)
		w := g.World()
		wave, countdown := ecs.NewSingleton[Wave](w), ecs.NewSingleton[Countdown](w)
		replace := func() {
			despawnSubjects(w, inBatch)
			entities, ages := spawnSubjects(w, 40, inBatch)
			for i, age := range ages {
				age.Ticks = wave.Get().Number + uint16(i)
			}
			for p := range g.Players() {
				g.SetOwner(entities[0], p)
			}
		}
		g.OnStart(func(netsys.Tick) {
			wave.Set(Wave{})
			countdown.Set(Countdown{})
		})
		g.AddSystem(netsys.Gameplay, "waves", func(netsys.Tick) {
			if countdown.Get().Ticks--; countdown.Get().Ticks > 0 || wave.Get().Number == 6 {
				return
			}
			countdown.Set(Countdown{7})
			if wave.Get().Number++; wave.Get().Number%2 == 0 {
				replace()
				return
			}
			for range ecs.NewView[struct{ Wave *Wave }](w).All() {
				replace()
			}
		})
	}
}

func agesOf(w *ecs.World) map[ecs.Entity]Age {
	ages := map[ecs.Entity]Age{}
	for e, s := range ecs.NewView[subject](w).All() {
		ages[e] = *s.Age
	}
	return ages
}

func TestClientsSeeTheSameOfBatchesAsOfSingleCalls(t *testing.T) {
	play := func(inBatch bool) (frames []map[ecs.Entity]Age) {
		s := servertest.New(t, servertest.Config{Setup: waves(inBatch), CheckDeterminism: true})
		c := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 80 * time.Millisecond, Loss: 0.1}})
		c.OnFrame(func() { frames = append(frames, agesOf(c.World())) })
		s.Run(4 * time.Second)
		require.Len(t, agesOf(c.World()), 40)
		require.Equal(t, agesOf(s.World()), agesOf(c.World()))
		return frames
	}
	assert.Equal(t, play(false), play(true))
}

func TestARecordingOfBatchesAndSingletonsVerifiesWithSingleCalls(t *testing.T) {
	var file bytes.Buffer
	_, err := benchmark.Net(t.Context(), benchmark.NetConfig{
		Workload: benchmark.Workload{Setup: waves(true), Players: 1}, Duration: 4 * time.Second, Record: &file,
	})
	require.NoError(t, err)

	r, err := recording.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	require.NoError(t, err)
	result, err := replay.Verify(t.Context(), r, benchmark.WithProps(waves(false), 0), "")
	require.NoError(t, err)
	assert.Nil(t, result.FirstDivergence)
	assert.Greater(t, result.Ticks, 6*7, "all the waves")
}

func TestAClientHasASingletonWhileTheServerReplicatesIt(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: netsys.Replicate[Wave]})
	c := s.Join(servertest.ClientConfig{})
	sent, received := ecs.NewSingleton[Wave](s.World()), ecs.NewSingleton[Wave](c.World())
	assert.Nil(t, received.Get())

	for number := range uint16(2) {
		sent.Set(Wave{number})
		ecs.NewSingleton[Countdown](s.World()).Set(Countdown{})
		s.Run(time.Second)
		assert.Equal(t, &Wave{number}, received.Get())
		assert.Equal(t, sent.Entity(), received.Entity())
		assert.Nil(t, ecs.NewSingleton[Countdown](c.World()).Get())

		ecs.NewView[struct{}](s.World()).DespawnAll()
		s.Run(time.Second)
		assert.Nil(t, received.Get())
	}
}

// complaints is a test that keeps its failures to itself.
type complaints struct {
	testing.TB
	text string
}

func (c *complaints) Errorf(format string, args ...any) { c.text += fmt.Sprintf(format, args...) }

func TestTheDeterminismCheckCoversASingleton(t *testing.T) {
	test, runs := &complaints{TB: t}, 0
	servertest.New(test, servertest.Config{CheckDeterminism: true, Setup: func(g *netsys.Game) {
		g.AddSystem(netsys.Gameplay, "count", func(netsys.Tick) {
			runs++
			ecs.NewSingleton[Countdown](g.World()).Set(Countdown{runs})
		})
	}}).RunTicks(1)
	assert.Contains(t, test.text, "the Countdown of entity")
}
