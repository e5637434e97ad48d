package inspector

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (t *traffic) total() (bytes float64) {
	for _, c := range slices.Concat(t.Components, t.Overheads) {
		bytes += c.BytesPerSecond
	}
	return bytes
}

// watch is a page for each player, all open for a while. It returns their last pictures.
func (r *rig) watch(d time.Duration, players ...int) []picture {
	pictures := make([]picture, len(players))
	for end := r.Now() + d; r.Now() < end; {
		for i, player := range players {
			pictures[i], _ = decodePicture(r.t, r.get(fmt.Sprint("/picture?player=", player)))
		}
	}
	return pictures
}

func TestEachOfSeveralPagesGetsTheBytesOfItsOwnChoice(t *testing.T) {
	inFlatland(t, func(t *testing.T, r *rig) {
		press(r.join("Ada"), stick{DX: -1})
		r.join("Bob")
		r.join("Cy")
		r.Run(15 * time.Second) // Ada walks out of everyone's sight, so only she is sent her movement
		pages := r.watch(8*time.Second, 0, 1, 2)
		sent := func(i int) float64 { return float64(pages[0].Players[i].Link.BytesPerSecond) }
		assert.InEpsilon(t, (sent(0)+sent(1)+sent(2))/3, pages[0].Traffic.total(), 0.02)
		assert.InEpsilon(t, sent(0), pages[1].Traffic.total(), 0.02)
		assert.InEpsilon(t, sent(1), pages[2].Traffic.total(), 0.02)
	})
}

func TestNoBytesAreClaimedForAFrozenPlayerOrAnEmptySession(t *testing.T) {
	inFlatland(t, func(t *testing.T, r *rig) {
		ada := r.join("Ada")
		require.Positive(t, r.watch(time.Second, 1)[0].Traffic.total())
		ada.Stall(time.Hour)
		for r.watch(time.Second, 1)[0].Players[0].Link.Connected {
			continue
		}
		assert.Zero(t, r.watch(time.Second, 1)[0].Traffic.total())
	})
	inFlatland(t, func(t *testing.T, r *rig) {
		ada := r.join("Ada")
		require.Positive(t, r.watch(time.Second, 0)[0].Traffic.total())
		require.NoError(t, ada.Close())
		assert.Zero(t, r.watch(time.Second, 0)[0].Traffic.total())
	})
}
