package congestion

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/internal/transport/netsim"
)

// crowded makes every update as large as it may be.
const crowded = 2000

func TestDatagramSizeFallsToThePathsAndClimbsBack(t *testing.T) {
	for _, mtu := range []int{600, 700, 1000, 1190} {
		r := newRig(Config{}, netsim.Config{RTT: 100 * ms}, 1)
		r.demand = crowded
		r.run(3 * second)
		r.link.Set(netsim.Config{RTT: 100 * ms, MTU: mtu})
		assert.Less(t, r.run(20*second).longestGap, 500*ms, "or the client would count itself lost")

		settled := r.run(time.Minute)
		assert.LessOrEqual(t, settled.sent-settled.arrived, 6, "the probes")
		rate, datagram := r.limits()
		assert.Zero(t, rate)
		assert.InDelta(t, mtu-sizeStep/2, datagram, sizeStep/2)

		r.link.Set(netsim.Config{RTT: 100 * ms})
		r.run(longestPause + second)
		assert.Greater(t, r.run(second).largest, 1190)
		_, datagram = r.limits()
		assert.Zero(t, datagram)
	}
}

func TestRareLargeDatagramsThatVanishAreNoticed(t *testing.T) {
	r := newRig(Config{}, netsim.Config{RTT: 100 * ms, MTU: 800, Loss: 0.05}, 1)
	r.demand = 700
	r.run(20 * second)
	_, datagram := r.limits()
	assert.InDelta(t, 750, datagram, 50)
}

func TestRandomLossSeldomShrinksADatagram(t *testing.T) {
	r := newRig(Config{}, netsim.Config{RTT: 100 * ms, Loss: 0.2}, 1)
	r.demand = crowded
	assert.Less(t, r.run(2*time.Minute).held(), 0.005)
}

func TestDatagramsAreWholeAgainSoonAfterAnOutage(t *testing.T) {
	for _, length := range []time.Duration{second, second + 50*ms} {
		r := newRig(Config{}, netsim.Config{RTT: 100 * ms, Outages: []netsim.Outage{{Start: second, Length: length}}}, 1)
		r.demand = crowded
		r.run(second + length + 400*ms)
		assert.Zero(t, r.run(5*second).held())
	}
}
