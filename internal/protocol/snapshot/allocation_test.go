package snapshot

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/internal/state/schema"
)

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for name, room := range map[string]int{"all fits": datagramBits, "crowded": 1500} {
		t.Run(name, func(t *testing.T) {
			v, move := crowd(t, 64)
			v.room = room
			v.edit(1).mask |= wallet
			v.set(1, schema.OwnerWord, 1)
			run := func() {
				for range 200 {
					move(20)
					v.roundTrip()
				}
			}
			for range 5 {
				run()
			}
			// One long run, since an average over many would round a rare allocation away.
			assert.Zero(t, testing.AllocsPerRun(1, run))
			assert.Equal(t, room == datagramBits, v.coverage == Complete)
		})
	}
}
