package inspector

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/tick/congestion"
	"github.com/retick/retick/internal/tick/serialize"
	"github.com/retick/retick/internal/transport/netsim"
)

// The props overflow the packets and the link loses some, so that every kind of record is met.
func TestEveryBitOfASampledPacketIsAccountedFor(t *testing.T) {
	r := newRig(t, benchmark.WithProps(arena.Setup, 8000))
	for range 4 {
		_, err := r.Join(sim.ClientConfig{
			Link: netsim.Config{RTT: 150 * time.Millisecond, Loss: 0.1}, FPS: 20,
			Bot: func(c *driver.Client, seed uint64) func() { return arena.Bot((*client.Client)(c), seed) },
		})
		require.NoError(t, err)
	}
	r.assertSamplesAddUp()
}

func (r *rig) assertSamplesAddUp() {
	t := r.t
	var sizes []int
	var samples []serialize.Sample
	r.Session.Pipeline().Serializer.Sampler = &serialize.Sampler{Keep: func(s serialize.Sample) { samples = append(samples, s) }}
	r.OnSend = func(_ *sim.Client, datagram []byte) { sizes = append(sizes, 8*(len(datagram)+congestion.HeaderBytes)) }
	sampled := 0
	for range 200 {
		samples, sizes = samples[:0], sizes[:0]
		r.RunTicks(1)
		for _, s := range samples {
			total := s.Identity + s.Lists + s.Head + s.Reliable + s.Envelope
			for _, bits := range s.Components {
				total += bits
			}
			require.Zero(t, s.Unread)
			require.GreaterOrEqual(t, min(s.Identity, s.Lists), 0)
			require.Contains(t, sizes, total)
			sampled++
		}
	}
	assert.InDelta(t, 190, sampled, 10, "one packet of each snapshot")
}
