package benchmark

import (
	"hash/crc32"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/transport/netsim"
)

func TestSeveralCoresSendTheSameBytes(t *testing.T) {
	play := func(cores int) (sums []uint32, stats session.Stats) {
		match := smallMatch(1)
		match.Players, match.Props, match.Cores = 130, 300, cores
		s, err := match.start(session.Config{})
		require.NoError(t, err)
		for i := range match.Players {
			link := netsim.Config{RTT: time.Duration(1+i%7) * 20 * time.Millisecond, Loss: 0.05}
			_, err := match.join(s, sim.ClientConfig{Link: link, FPS: 20})
			require.NoError(t, err)
		}
		s.OnSend = func(_ *sim.Client, datagram []byte) { sums = append(sums, crc32.ChecksumIEEE(datagram)) }
		s.RunTicks(70)
		require.Equal(t, match.Players, playing(s))
		return sums, s.Session.Status().Stats
	}
	alone, stats := play(1)
	together, statsTogether := play(2)
	assert.Equal(t, alone, together)
	assert.Equal(t, stats, statsTogether)
	assert.Positive(t, stats.Deferred, "some packets overflowed")
	assert.Zero(t, stats.Resyncs)
}
