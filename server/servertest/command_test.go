package servertest_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

type (
	purchase struct {
		Serial uint32
		Item   uint8 `net:"min=0,max=9"`
	}
	essay struct {
		Text string `net:"max=20000"`
	}
)

// A sale is a purchase as the server saw it.
type sale struct {
	purchase
	player netsys.PlayerID
	tick   netsys.TickNumber
}

// A shop is the meadow with two commands. It sends each essay back.
type shop struct {
	*meadow
	sales []sale
}

func newShop(t *testing.T) *shop {
	s := &shop{}
	s.meadow = newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) {
		purchases, essays, replies := netsys.NewCommand[purchase](g), netsys.NewCommand[essay](g), netsys.NewEvent[essay](g)
		g.AddSystem(netsys.Gameplay, "shop", func(t netsys.Tick) {
			for p, bought := range purchases.All() {
				s.sales = append(s.sales, sale{bought, p.ID(), t.Number})
			}
			for p, e := range essays.All() {
				replies.Send(p, e)
			}
		})
	}})
	return s
}

func (s *shop) serials() (serials []uint32) {
	for _, sold := range s.sales {
		serials = append(serials, sold.Serial)
	}
	return serials
}

func (s *shop) spell(after int64, words ...int32) []byte {
	var w bitio.Writer
	(&wire.Command{After: after, Words: words}).Write(&w, s.core().Schema())
	return w.Bytes()
}

func TestCommandsComeOnceInOrderAndAfterTheirInputs(t *testing.T) {
	for _, redundant := range []bool{true, false} {
		s := newShop(t)
		c := s.enter(servertest.Link{RTT: 120 * ms, Jitter: 30 * ms, Loss: 0.2, Duplicate: 0.1, Reorder: 0.1})
		c.Sim().Switches().NoRedundancy = !redundant
		var before []netsys.InputNumber
		for serial := range uint32(100) {
			require.NoError(t, client.Send(c.Client, purchase{Serial: serial}))
			before = append(before, netsys.InputNumber(c.Sim().Inputs()))
			if serial == 50 {
				c.Outage(3 * time.Second)
			}
			s.Run(130 * ms)
		}
		s.Run(2 * time.Second)

		require.Equal(t, upTo(100), s.serials())
		assert.Positive(t, s.counts().InputsLost, "some commands followed an input that never came")
		for i, sold := range s.sales {
			assert.Equal(t, c.Player(), sold.player)
			late := s.countSteps(c, func(step taken) bool { return step.number == before[i] && step.tick <= sold.tick })
			ever := s.countSteps(c, func(step taken) bool { return step.number == before[i] })
			assert.Equal(t, ever > 0, late > 0, "command %d came before its input", i)
		}
	}
}

func TestCommandIsSeenAtMostATickAfterItsLastInput(t *testing.T) {
	s := newShop(t)
	c := s.enter(servertest.Link{RTT: 100 * ms})
	made := c.Sim().Inputs()
	s.RunUntil(time.Second, func() bool { return c.Sim().Inputs() > made })
	require.NoError(t, client.Send(c.Client, purchase{}))
	s.Run(time.Second)

	require.Len(t, s.sales, 1)
	assert.Equal(t, 1, s.countSteps(c, func(step taken) bool { return int64(step.number) == made+1 && s.sales[0].tick-step.tick <= 1 }))
}

func TestLargeMessagesGoInFragmentsBothWays(t *testing.T) {
	s := newShop(t)
	c := s.enter(servertest.Link{RTT: 100 * ms, Loss: 0.05})
	sizes, sent, back := s.weighUpdates(), essay{strings.Repeat("0123456789", 2000)}, essay{}
	c.OnFrame(func() {
		for e := range client.Events[essay](c.Client) {
			back = e
		}
	})
	require.NoError(t, client.Send(c.Client, sent))
	s.RunUntil(40*time.Second, func() bool { return back == sent })
	for _, size := range *sizes {
		require.LessOrEqual(t, size, 1200)
	}
}

func TestSendSaysWhyItRefuses(t *testing.T) {
	s := newShop(t)
	c, watcher := s.enter(servertest.Link{}), s.Join(servertest.ClientConfig{Spectate: true})
	require.ErrorContains(t, client.Send(c.Client, purchase{Item: 10}), "purchase.Item is out of its range")
	require.ErrorContains(t, client.Send(c.Client, essay{strings.Repeat("x", 20001)}), "longer than its max")
	require.ErrorContains(t, client.Send(watcher.Client, purchase{}), "spectator")
	require.ErrorContains(t, client.Send(s.Connect(servertest.ClientConfig{}).Client, purchase{}), "not connected")

	for serial := range uint32(wire.CommandBurst) {
		require.NoError(t, client.Send(c.Client, purchase{Serial: serial, Item: 9}))
	}
	require.ErrorIs(t, client.Send(c.Client, purchase{}), client.ErrBusy)
	s.Run(time.Second)
	assert.Equal(t, upTo(wire.CommandBurst), s.serials())
	assert.Zero(t, s.counts().CommandsThrottled)
}

func TestFloodOfCommandsIsHeldToTheRateAndDelaysNobodyElse(t *testing.T) {
	s := newShop(t)
	honest := s.enter(servertest.Link{})
	cheater := s.enterRaw(link.Player)
	for serial := range int32(2000) {
		cheater.send(s.spell(1<<30, serial, 0))
	}
	s.Run(5 * time.Second)
	assert.InDelta(t, wire.CommandBurst+5*wire.CommandsPerSecond, len(s.sales), 5)
	assert.Equal(t, upTo(len(s.sales)), s.serials())
	assert.Positive(t, s.counts().CommandsThrottled)

	require.NoError(t, client.Send(honest.Client, purchase{Item: 7}))
	s.Run(200 * ms)
	assert.Contains(t, s.buyers(), honest.Player())
}

func (s *shop) buyers() (players []netsys.PlayerID) {
	for _, sold := range s.sales {
		players = append(players, sold.player)
	}
	return players
}

func TestBadCommandsAreCountedAndNeverReachTheGame(t *testing.T) {
	s := newShop(t)
	c, spectator := s.enterRaw(link.Player), s.enterRaw(link.Spectator)
	good := s.spell(0, 5, 9)
	for _, bad := range [][]byte{{}, good[:3], s.spell(0, 1, 10), s.spell(0, 1, -1), append(s.spell(0, 1, 1), 0), {0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 0xff}} {
		c.send(bad)
	}
	spectator.send(good)
	c.send(good)
	s.Run(time.Second)
	assert.Equal(t, []uint32{5}, s.serials())
	assert.EqualValues(t, 7, s.counts().CommandsInvalid)

	noise := rand.NewChaCha8([32]byte{})
	for size := range 200 {
		junk := make([]byte, size%12)
		_, _ = noise.Read(junk)
		c.send(junk)
	}
	s.Run(12 * time.Second)
	assert.EqualValues(t, 208, s.counts().CommandsInvalid+s.counts().Commands)
	for _, sold := range s.sales {
		assert.LessOrEqual(t, sold.Item, uint8(9))
	}
	assert.True(t, c.playing())
}

func TestCommandsAddNoAllocation(t *testing.T) {
	s := newShop(t)
	c := s.enter(servertest.Link{})
	s.sales, s.steps[c.Player()] = make([]sale, 0, 1000), make([]taken, 0, 1000)
	bought := schema.ValueOf(&purchase{Serial: 1, Item: 1})
	round := func() {
		if c.Sim().SendCommand(0, bought) == nil {
			s.RunTicks(1)
		}
	}
	for range 100 {
		round()
	}
	assert.Equal(t, testing.AllocsPerRun(100, func() { s.RunTicks(1) }), testing.AllocsPerRun(100, round))
	assert.Greater(t, len(s.sales), 190)
}
