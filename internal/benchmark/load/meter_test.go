package load

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/transport/link"
)

func TestCostIsOverTheFloorForAsManyPackets(t *testing.T) {
	const ms = time.Millisecond
	y := tally{floor: 5 * ms, floorPackets: 10}
	y.add(extension.Tick{Period: 50 * ms}, 2*ms, ms, []int{72, 172})
	y.add(extension.Tick{Period: 50 * ms}, 2*ms, ms, []int{72, 72})
	costs := y.costs(100*ms, 10*ms, 2)
	assert.Equal(t, 1.0, costs.FloorCPUMS)
	assert.Equal(t, 3.0, costs.CostOverFloor)
	assert.Equal(t, 5.0, costs.ProcessOverFloor)
	assert.Equal(t, 0.1, costs.CPUShare)
	assert.Equal(t, 2500.0, costs.DownBytesPerS)
}

func TestTicksGivenUpAfterAStallCountAsMissed(t *testing.T) {
	// With so long a period, the real time between these calls is nothing.
	const period = time.Hour
	m, y := NewMeter(1, period), &tally{}
	m.count(y)
	for _, late := range []time.Duration{3 * period, 0} {
		m.beforeTick("main")
		m.beforeSend("main")
		m.afterSend(extension.Tick{Session: "main", Late: late, Period: period, Batch: &link.Batch{}})
	}
	assert.Equal(t, 1, y.late)
	assert.Equal(t, 2, y.givenUp)
	assert.Equal(t, 0.75, y.costs(period, 0, 1).MissedTickShare)
}

func TestTheFloorRepeatsTheLastSnapshotThroughTicksThatSendNothing(t *testing.T) {
	m := NewMeter(1, time.Second)
	var snapshot link.Batch
	snapshot.Add(link.Addr{}, make([]byte, 72))
	for _, batch := range []*link.Batch{&snapshot, {}} {
		m.beforeTick("main")
		m.beforeSend("main")
		m.afterSend(extension.Tick{Session: "main", Period: time.Hour, Batch: batch})
		assert.Equal(t, []int{72}, m.latest(nil))
	}
}

func TestFloorDeliversDatagramsOfTheSameSizes(t *testing.T) {
	f, err := newFloor(3)
	require.NoError(t, err)
	defer f.close()
	sizes := []int{link.Overhead, 450, link.DefaultDatagram}
	f.send(sizes)
	for i, size := range sizes {
		var datagram []byte
		require.Eventually(t, func() (ok bool) {
			datagram, _, ok = f.receivers[i].socket.Read(make([]byte, link.MaxDatagram))
			return ok
		}, 20*time.Second, time.Millisecond)
		assert.Len(t, datagram, size)
	}
}

func TestAnswersAreToldFromWhatTheGamePrints(t *testing.T) {
	var printed, rest strings.Builder
	printed.WriteString("a line\nhalf a ")
	answer(&printed, "url")
	printed.WriteString("line")
	answers := make(chan string, 1)
	sift(strings.NewReader(printed.String()), answers, &rest)
	assert.JSONEq(t, `"url"`, <-answers)
	assert.Equal(t, "a line\nhalf a line", rest.String())
}
