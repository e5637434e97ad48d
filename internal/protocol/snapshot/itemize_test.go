package snapshot

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitio"
)

func TestMeasuredWordsAddUpToTheDelta(t *testing.T) {
	w := newWorld(t)
	layout, ok := w.history.Schema.LayoutOf(body | unit)
	require.True(t, ok)
	var table codeTable
	table.adopt([]frequentField{{global: layout.Global[layout.Position.Word]}, {global: layout.Global[layout.Velocity.Word]}})
	plan := table.plan(w.encoder.models.of(layout))
	base, residuals := make([]int32, len(layout.Words)), make([]int32, len(layout.Words))
	for i := range residuals {
		residuals[i] = int32(i%3) << (2 * i)
	}

	var out bitio.Writer
	writeDelta(&out, plan, base, residuals, false)
	total := 1 // the end mark of the rare fields
	measureDelta(plan, base, residuals, func(_ int32, bits int) { total += bits })
	assert.Equal(t, out.Len(), total)
}
