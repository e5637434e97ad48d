package servertest_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func requireEachInputOnceAndInOrder(t *testing.T, steps []taken) {
	t.Helper()
	require.NotEmpty(t, steps)
	for i := 1; i < len(steps); i++ {
		require.Equal(t, steps[i-1].number+1, steps[i].number)
	}
}

func TestInputsApplyInOrderWhateverTheLinkDoes(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.enter(servertest.Link{RTT: 100 * ms, Jitter: 40 * ms, Loss: 0.15, Duplicate: 0.3, Reorder: 0.3})
	clear(m.steps)
	m.Run(20 * time.Second)
	requireEachInputOnceAndInOrder(t, m.steps[c.Player()])
	assert.InDelta(t, 400, len(m.steps[c.Player()]), 4)
}

func TestPacketRepeatsFourHundredMillisecondsOfInputs(t *testing.T) {
	for _, hz := range []int{20, 60, 128} {
		m := newMeadow(t, servertest.Config{TickRate: hz})
		c := m.enter(servertest.Link{RTT: 40 * ms})
		clear(m.steps)
		m.cutOneWay(c.Sim().Link.Up, 40*ms, 340*ms)
		m.Run(time.Second)
		requireEachInputOnceAndInOrder(t, m.steps[c.Player()])

		m.cutOneWay(c.Sim().Link.Up, 40*ms, 600*ms)
		m.Run(time.Second)
		assert.InDelta(t, 0.2*float64(hz), m.counts().InputsLost, 2+0.02*float64(hz), "at %d Hz", hz)
	}
}

func TestEachTapActsOnce(t *testing.T) {
	tap := func(m *meadow, c *servertest.Client) (inputsMade int64) {
		before, drawn := c.Sim().Inputs(), false
		client.SetInput(c.Client, stick{Tap: true})
		c.OnFrame(func() { drawn = true })
		m.RunUntil(time.Second, func() bool { return drawn })
		client.SetInput(c.Client, stick{})
		return c.Sim().Inputs() - before
	}
	for name, script := range map[string]func(*testing.T, *meadow, *servertest.Client){
		"in a frame that runs three ticks": func(t *testing.T, m *meadow, c *servertest.Client) {
			c.Stall(155 * ms)
			require.EqualValues(t, 3, tap(m, c))
		},
		"in a frame that runs none": func(t *testing.T, m *meadow, c *servertest.Client) { require.Zero(t, tap(m, c)) },
		"just before a loss": func(_ *testing.T, m *meadow, c *servertest.Client) {
			c.Outage(250 * ms)
			tap(m, c)
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMeadow(t, servertest.Config{})
			c := m.enter(servertest.Link{RTT: 100 * ms})
			before := c.Sim().Inputs()
			m.RunUntil(time.Second, func() bool { return c.Sim().Inputs() > before })
			script(t, m, c)
			m.Run(time.Second)
			assert.Equal(t, 1, m.countSteps(c, func(s taken) bool { return s.Tap }))
		})
	}
}

func TestFramesMergeIntoOneInput(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.Join(servertest.ClientConfig{FPS: 240})
	m.Run(time.Second)
	before := c.Sim().Inputs()
	m.RunUntil(time.Second, func() bool { return c.Sim().Inputs() > before })
	for _, frame := range []stick{
		{DX: 1, Wheel: 9, Aim: 100, Tap: true},
		{DX: 1, Wheel: 8, Aim: 200, Fire: true},
		{DX: -1, Wheel: -3, Aim: 300},
	} {
		client.SetInput(c.Client, frame)
		m.Run(5 * ms)
	}
	m.Run(time.Second)

	steps := m.steps[c.Player()]
	i := slices.IndexFunc(steps, func(s taken) bool { return int64(s.number) == before+2 })
	assert.Equal(t, stick{DX: -1, Wheel: 10, Tap: true, Fire: true, Aim: 200}, steps[i].stick)
	assert.Equal(t, stick{DX: -1, Wheel: 4, Aim: 300}, steps[i+1].stick, "what was beyond the wheel's range has waited")
	assert.Equal(t, stick{DX: -1, Aim: 300}, steps[i+2].stick)
}

func TestGameCanHaveSeveralInputTypes(t *testing.T) {
	type wings struct {
		Lift int8 `net:"min=0,max=3"`
	}
	m := newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Predict(g, func(_ netsys.Step, in wings, w walker) { w.Body.Position.Y = float32(in.Lift) })
	}})
	c := m.enter(servertest.Link{RTT: 100 * ms})
	client.SetInput(c.Client, wings{Lift: 2})
	client.SetInput(c.Client, stick{DX: 1})
	m.Run(time.Second)

	assert.EqualValues(t, 2, spot(m.World(), c.Controlled()).Y)
	assert.Greater(t, spot(m.World(), c.Controlled()).X, float32(4))
	assert.Zero(t, c.Stats().Corrections)
}

func TestNoInputIsLateOnAPerfectLinkAtAnyPhase(t *testing.T) {
	for _, fps := range []int{20, 30, 60, 144} {
		if !workload.Full() && fps != 60 {
			continue
		}
		m := newMeadow(t, servertest.Config{})
		for phase := ms; phase <= 50*ms; phase += 7 * ms / 2 {
			m.joinCore(sim.ClientConfig{FPS: fps, Phase: phase}, func(*sim.Client) {})
		}
		m.Run(2 * time.Second)
		before := m.counts().HeldTicks
		m.Run(4 * time.Second)
		assert.Equal(t, before, m.counts().HeldTicks, "at %d frames a second", fps)
	}
}

func TestSlowFramesAreAllowedFor(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	for range 8 {
		m.Join(servertest.ClientConfig{FPS: 10, Link: servertest.Link{RTT: 60 * ms}})
	}
	m.Run(15 * time.Second)
	before := m.counts().HeldTicks
	m.Run(4 * time.Second)
	assert.Equal(t, before, m.counts().HeldTicks, "others would see these players stutter")
}

func TestLatePlayerWaitsUnlessTheGameRepeatsInputs(t *testing.T) {
	play := func(setup func(*netsys.Game)) (c *servertest.Client, stepsInOutage []taken) {
		m := newMeadow(t, servertest.Config{Setup: setup})
		c = m.enter(servertest.Link{RTT: 40 * ms})
		client.SetInput(c.Client, stick{DX: 1, Fire: true})
		m.Run(time.Second)
		m.cutOneWay(c.Sim().Link.Up, 40*ms, 300*ms)
		m.Run(100 * ms)
		clear(m.steps)
		m.RunTicks(4)
		stepsInOutage = m.steps[c.Player()]
		m.Run(2 * time.Second)
		requireEachInputOnceAndInOrder(t, m.steps[c.Player()])
		assert.True(t, m.steps[c.Player()][len(m.steps[c.Player()])-1].Fire, "real inputs apply again")
		return c, stepsInOutage
	}
	c, steps := play(nil)
	assert.Empty(t, steps)
	assert.Zero(t, c.Stats().Corrections)

	c, steps = play((*netsys.Game).RepeatLateInputs)
	require.Len(t, steps, 4)
	assert.Equal(t, stick{DX: 1}, steps[3].stick, "a guess pulls no trigger")
	assert.Zero(t, c.Stats().UnexplainedCorrections)
}

func TestRepeatingGameFindsItsPlayerAgainAfterTheLinkSlows(t *testing.T) {
	m := newMeadow(t, servertest.Config{Setup: (*netsys.Game).RepeatLateInputs})
	c := m.enter(servertest.Link{RTT: 20 * ms})
	c.SetLink(servertest.Link{RTT: 400 * ms})
	m.Run(5 * time.Second)
	before := m.counts().InputsLost
	m.Run(2 * time.Second)
	assert.Equal(t, before, m.counts().InputsLost)
}

func TestInputOutOfRangeIsRejectedAndCounted(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.Join(servertest.ClientConfig{})
	cheat{input: func(in *wire.Input) { in.Words[0] = 100 }}.start(m.Server, c)
	m.Run(time.Second)
	assert.InDelta(t, 20, m.counts().InputsInvalid, 2)
	assert.Zero(t, spot(m.World(), c.Controlled()))
}

func TestClientCannotPlaceItsOwnEntity(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.Join(servertest.ClientConfig{Setup: func(g *netsys.Game) {
		declareMeadow(g, nil)
		netsys.Predict(g, func(_ netsys.Step, _ stick, w walker) { w.Body.Position.Y++ })
	}})
	m.Run(2 * time.Second)
	assert.Zero(t, spot(m.World(), c.Controlled()))
	assert.Less(t, spot(c.World(), c.Controlled()).Y, float32(6), "the server keeps pulling it back")
}

func TestFloodOfInputsBuysNoSpeed(t *testing.T) {
	b, s := newFuzzSession(t, fuzzSetup)
	say, hear := b.impostor()
	hear()
	for i := range int64(40) {
		var w bitio.Writer
		var blank wire.Input
		w.Write(0, 8)
		(&wire.InputHead{Newest: 8 * (i + 1)}).Write(&w)
		blank.Blank(len(s.Game().Inputs().Words), 0)
		forward := wire.Input{Words: slices.Clone(blank.Words)}
		forward.Words[0] = 1
		for newer := &blank; w.Len() < 1000; newer = &forward {
			w.Bool(true)
			forward.Write(&w, s.Game().Inputs(), newer)
		}
		say(w.Bytes())
		s.Tick(b.now, &b.out)
		b.flush()
	}
	assert.InDelta(t, 40*walkSpeed*fuzzTick.Seconds(), spot(s.Game().World(), s.Game().State().Players[0].Controlled()).X, 0.001)
	assert.Greater(t, s.Status().InputsExcess, uint64(250))

	for range 100 {
		say([]byte{0xFF})
	}
	s.Tick(b.now, &b.out)
	assert.EqualValues(t, 100, s.Status().DroppedPackets)
}
