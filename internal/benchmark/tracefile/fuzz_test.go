package tracefile_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/benchmark/tracefile"
)

// FuzzRead checks that any input gives either a well-formed trace or one short line of refusal.
func FuzzRead(f *testing.F) {
	for _, text := range savedForms() {
		f.Add(text)
	}
	for _, c := range refusals() {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := tracefile.Read(strings.NewReader(text))
		if err != nil {
			require.NotContains(t, err.Error(), "\n")
			require.Less(t, len(err.Error()), 600)
			return
		}
		require.LessOrEqual(t, len(got.Ticks), tracefile.MaxTicks)
		require.NotEmpty(t, got.Ticks[0])
		require.NotEmpty(t, got.Ticks[len(got.Ticks)-1])
		for _, tick := range got.Ticks {
			requireWellFormed(t, tick, got.Entities)
		}
	})
}

func requireWellFormed(t *testing.T, tick []tracefile.Row, entities int) {
	previous := -1
	for _, row := range tick {
		require.Greater(t, row.Entity, previous)
		require.Less(t, row.Entity, entities)
		previous = row.Entity
		for axis := range 3 {
			require.LessOrEqual(t, math.Abs(row.Position[axis]), 1e6)
			require.LessOrEqual(t, math.Abs(row.Velocity[axis]), 1e6)
		}
	}
}
