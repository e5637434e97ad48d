package schema_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/state/schema"
)

func TestWhatAnAudienceSeesIsAPrefixOfTheLayout(t *testing.T) {
	s := schema.Schema{Components: []*schema.Type{parse[Label](t), parse[Turn](t), parse[Place](t)}}
	s.Components[0].Audience, s.Components[1].Audience = schema.Owner, schema.Team
	require.NoError(t, s.Seal())

	full, _ := s.LayoutOf(0b111)
	assert.Equal(t, []int{0, 1, 2, 3, 11, 12, 13, 7, 8, 9, 10, 4, 5, 6}, full.Global)
	assert.Equal(t, schema.EngineWords, full.Position.Word)
	for audience, mask := range []schema.Mask{0b100, 0b110, 0b111} {
		visible := full.Visible[audience]
		assert.Equal(t, mask, visible.Mask)
		assert.Equal(t, full.Global[:len(visible.Global)], visible.Global)
		assert.Same(t, visible, s.Layout(visible.ID))
	}
}

func TestLayoutsAreBounded(t *testing.T) {
	s := schema.Schema{Components: slices.Repeat([]*schema.Type{parse[Label](t)}, 13)}
	require.NoError(t, s.Seal())
	_, ok := s.LayoutOf(1 << 13)
	assert.False(t, ok, "there is no such component")

	made := 0
	for mask := range schema.Mask(1 << 13) {
		if _, ok := s.LayoutOf(mask); ok {
			made++
		}
	}
	assert.Equal(t, 4095, made)
}
