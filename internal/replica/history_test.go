package replica_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/internal/transport/netsim"
)

func TestInputNumbersWrapUnnoticed(t *testing.T) {
	s, c := connectToArena(t, netsim.Config{RTT: 100 * time.Millisecond, Loss: 0.05})
	require.True(t, s.RunUntil(5*time.Second, func() bool { return c.Game() != nil }))
	require.Zero(t, c.Inputs())
	c.NumberInputsAfter(math.MaxUint32 - 60)
	for turn := range 16 {
		client.SetInput((*client.Client)(c.Client), components.Input{Forward: int8(100 - turn%2*200)})
		s.Run(500 * time.Millisecond)
	}

	require.Greater(t, c.Inputs(), int64(math.MaxUint32)+60)
	stats := c.Stats()
	assert.Less(t, stats.PendingInputs, 10, "the server goes on applying them")
	assert.Zero(t, stats.Corrections+stats.FullSnapshots+stats.Resyncs+s.Session.Status().InputsLost)
}
