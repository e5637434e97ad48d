package schema_test

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/schema"
)

func load(description []byte) (*schema.Schema, error) {
	var s schema.Schema
	if err := json.Unmarshal(description, &s); err != nil {
		return nil, err
	}
	return &s, s.Seal()
}

func TestSchemaSurvivesJSON(t *testing.T) {
	s := smallSchema(t)
	s.Components = append(s.Components, parse[Everything](t), parse[Turn](t))
	s.Components[0].Audience, s.Components[1].Predicted = schema.Owner, true
	s.Events = []*schema.Type{parse[Label](t)}
	require.NoError(t, s.Seal())
	description, err := json.Marshal(s)
	require.NoError(t, err)

	loaded, err := load(description)
	require.NoError(t, err)
	assert.Equal(t, s.Hash(), loaded.Hash())
	assert.Equal(t, s.Events[0].Words, loaded.Events[0].Words)
	assert.Equal(t, s.Components[1].ExactWords, loaded.Components[1].ExactWords)
	want, _ := s.LayoutOf(0b111)
	got, _ := loaded.LayoutOf(0b111)
	assert.Equal(t, want.Words, got.Words)
	assert.Equal(t, want.Global, got.Global)
	assert.Equal(t, want.Position.Word, got.Position.Word)
}

func repeat(item string, n int) string { return strings.Repeat(item+",", n-1) + item }

func withFields(fields string) string {
	return `{"components":[{"name":"T","fields":[` + fields + `]}]}`
}

const longString = `{"kind":"string","max":32768}`

var damaged = map[string]string{
	"no type":             `{"events":[null]}`,
	"unknown audience":    `{"components":[{"audience":3}]}`,
	"too many components": `{"components":[` + repeat(`{}`, 65) + `]}`,
	"too many events":     `{"events":[` + repeat(`{"fields":[`+longString+`]}`, 1000) + `]}`,
	"too many fields":     withFields(repeat(`{"kind":"bool"}`, 5000)),
	"too many strings":    withFields(repeat(longString, 4096)),
	"unknown kind":        withFields(`{"kind":"blob"}`),
	"odd size":            withFields(`{"kind":"int","bits":7}`),
	"endless string":      withFields(`{"kind":"string","max":1e18}`),
	"negative string":     withFields(`{"kind":"string","max":-4}`),
	"no step":             withFields(`{"kind":"float","bits":32}`),
	"endless range":       withFields(`{"kind":"int","bits":32,"min":-1e300,"max":1e300}`),
	"ranged rotation":     withFields(`{"kind":"quat","max":1}`),
	"rotation of a bool":  withFields(`{"kind":"bool","role":"rotation"}`),
	"one axis":            withFields(`{"kind":"float","bits":32,"step":1,"role":"position"}`),
	"four axes":           withFields(repeat(`{"kind":"float","bits":32,"step":1,"role":"position"}`, 4)),
	"unknown role":        withFields(repeat(`{"kind":"float","bits":32,"step":1,"role":"colour"}`, 2)),
	"unknown merge":       withFields(`{"kind":"bool","merge":"xor"}`),
}

func TestDamagedDescriptionIsRefusedCheaply(t *testing.T) {
	for name, description := range damaged {
		var s schema.Schema
		require.NoError(t, json.Unmarshal([]byte(description), &s), name)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		assert.Error(t, s.Seal(), name)
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(16<<20), name)
	}
}

func FuzzDescription(f *testing.F) {
	description, err := json.Marshal(schema.Schema{Components: []*schema.Type{parse[Everything](f)}})
	require.NoError(f, err)
	f.Add(description)
	f.Fuzz(func(t *testing.T, description []byte) {
		s, err := load(description)
		if err != nil {
			return
		}
		layout, ok := s.LayoutOf(1<<len(s.Components) - 1)
		require.True(t, ok)
		words, r := make([]int32, s.Words()), bitio.NewReader(description)
		schema.ReadFull(&r, layout.Words, words)
		layout.Pose(words)
	})
}
