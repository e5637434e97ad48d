package wire_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/transport/link"
)

func TestLossMeterFollowsTheLinkAndForgets(t *testing.T) {
	var meter wire.LossMeter
	var counts link.Counts
	var now time.Duration
	run := func(seconds int, missed uint64) {
		for range seconds {
			now += time.Second
			counts.Received, counts.Missed = counts.Received+60-missed, counts.Missed+missed
			meter.Update(now, counts)
		}
	}
	run(10, 0)
	assert.Zero(t, meter.Percent())
	run(1, 1)
	assert.EqualValues(t, 1, meter.Percent(), "any loss shows")
	run(40, 3)
	assert.InDelta(t, 0.05, meter.Share(), 0.005)

	meter.Restart()
	counts = link.Counts{}
	run(1, 3)
	assert.InDelta(t, 0.05, meter.Share(), 0.005, "a new connection has the same link")
	run(60, 0)
	assert.Zero(t, meter.Percent())
}

func TestLatePacketIsNoLoss(t *testing.T) {
	var meter wire.LossMeter
	meter.Update(time.Second, link.Counts{Received: 10, Missed: 1})
	require.Positive(t, meter.Share())
	meter.Update(time.Second+time.Millisecond, link.Counts{Received: 11})
	assert.Zero(t, meter.Share())
}
