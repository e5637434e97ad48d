package physics_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/physics"
)

// heap is 500 mixed bodies in a room 5 m across, about 4 deep, which a paddle keeps stirring.
func heap(t testing.TB) *lab {
	l := openLab(t, 60, room(2.5), physics.Config{})
	l.fill(500, 9, 0.52, func(r physics.Rigid, _ *geom.Rand) { r.Transform.Position.Y *= 1.3 })
	paddle := physics.Box(vec(1.5, 0.15, 0.1), 0)
	paddle.Kinematic = true
	l.get(l.put(paddle, vec(0, 0.15, 0))).Spin.Angular.Y = 0.5
	l.run(4 * time.Second)
	require.Equal(t, 501, l.awake())
	return l
}

// loose is mixed bodies that bounce and tumble on a floor, one to every 4 m².
func loose(t testing.TB, count int) *lab {
	l := openLab(t, 60, geom.NewMesh(grid(80, 80, flat)...), physics.Config{})
	l.fill(count, int(geom.Sqrt(float32(count)))+1, 2, func(r physics.Rigid, random *geom.Rand) {
		r.Body.Restitution, r.Velocity.Linear = 0.9, anyDirection(random)
	})
	l.run(time.Second)
	require.Equal(t, count, l.awake())
	return l
}

// timeTicks times whole ticks, with their rounding and their record, over the same second again and again.
func timeTicks(b *testing.B, l *lab) {
	var start game.SavedState
	state := (*game.Game)(l.Game).State()
	state.Save(&start)
	b.ReportAllocs()
	contacts := 0
	for i := 0; b.Loop(); i++ {
		if i%60 == 59 {
			now := state.Tick
			state.Restore(&start)
			state.Tick = now
		}
		l.step()
		for range l.physics.Contacts() {
			contacts++
		}
	}
	b.ReportMetric(float64(contacts)/float64(b.N), "contacts/op")
}

func BenchmarkHeap(b *testing.B) { timeTicks(b, heap(b)) }

func BenchmarkLoose(b *testing.B) {
	for _, count := range []int{500, 5000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) { timeTicks(b, loose(b, count)) })
	}
}

func BenchmarkAsleep(b *testing.B) {
	l := openLab(b, 60, slab, physics.Config{})
	l.fill(5000, 71, 2, func(r physics.Rigid, _ *geom.Rand) { r.Body.RollingResistance = 0.2 })
	l.run(6 * time.Second)
	require.Zero(b, l.awake())
	timeTicks(b, l)
}

func TestATickOfAHeapAllocatesNothing(t *testing.T) {
	l := heap(t)
	assert.Zero(t, testing.AllocsPerRun(60, l.step))
}
