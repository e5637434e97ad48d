package servertest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/server/servertest"
)

func TestInputPacketsAreCopiedAsTheLossCallsFor(t *testing.T) {
	for loss, copies := range map[float64]float64{0: 1, 0.01: 1, 0.03: 1.7, 0.05: 2, 0.2: 3} {
		m := newMeadow(t, servertest.Config{})
		c := m.enter(servertest.Link{RTT: 100 * ms, Loss: loss})
		m.Run(5 * time.Second)
		packets, inputs := c.Stats().PacketsUp, c.Sim().Inputs()
		m.Run(30 * time.Second)
		assert.InDelta(t, copies, float64(c.Stats().PacketsUp-packets)/float64(c.Sim().Inputs()-inputs), 0.25, "at a loss of %v", loss)
		assert.Zero(t, m.counts().InputsLost)
	}
}

func TestPlayGoesOnAfterAnAbsenceThatBriefNumbersCannotSpan(t *testing.T) {
	const hz = 128
	config, over := servertest.Config{TickRate: hz}, servertest.Link{RTT: 40 * ms}
	patient := func(c *sim.Config) { c.Session.Freeze = time.Minute }
	m, r := newMeadow(t, config, patient), newRink(t, config, over, patient)
	for s, c := range map[*servertest.Server]*servertest.Client{m.Server: m.enter(over), r.Server: r.drive(0, 0)} {
		s.Sim().Rewrite = func(from *sim.Client, payload []byte) []byte {
			reader := bitio.NewReader(payload[reliableSize(payload):])
			ack := wire.ReadInputHead(&reader, s.Sim().Session.Game().Now(), 0).Ack.Tick
			require.LessOrEqual(t, ack, from.Tick(), "the server reads an ack of an update that the client never had")
			return payload
		}
		for _, absent := range []func(time.Duration){c.Outage, c.Stall} {
			// An old number then ends in the same bits as a new one.
			away := 2 * wire.BriefReach * time.Second / hz
			absent(away)
			s.Run(away + 4*time.Second)
			require.Equal(t, client.Playing, c.Status())
			move := s.Sim().Session.Turn().Moves[0]
			assert.False(t, move.MadeUp)
			assert.InDelta(t, c.Sim().Inputs(), move.Number, 10)
			assert.Zero(t, c.Stats().ChecksumMismatches)
		}
	}
}
