package schema_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/state/schema"
)

func smallSchema(t *testing.T) *schema.Schema {
	type (
		Health struct {
			Level float32 `net:"min=0,max=1"`
		}
		Controls struct {
			Fire bool `net:"trigger=1"`
		}
	)
	return &schema.Schema{Components: []*schema.Type{parse[Health](t)}, Inputs: []*schema.Type{parse[Controls](t)}}
}

// The example in docs/formats/protocol.md. A new hash locks every released client out.
func TestHashIsPinned(t *testing.T) {
	assert.Equal(t, "9c0e8de9da193d4d", fmt.Sprintf("%016x", smallSchema(t).Hash()))
}

func TestHashChangesWithEveryProperty(t *testing.T) {
	seen := map[uint64]string{smallSchema(t).Hash(): "nothing"}
	for _, property := range []string{
		"type name", "audience", "predicted", "field name", "kind", "bits", "step", "min", "max",
		"role", "snap", "merge", "trigger", "one more field", "event", "command", "order",
	} {
		s := smallSchema(t)
		typ := s.Components[0]
		f := &typ.Fields[0]
		map[string]func(){
			"type name":      func() { typ.Name = "Mana" },
			"audience":       func() { typ.Audience = schema.Team },
			"predicted":      func() { typ.Predicted = true },
			"field name":     func() { f.Name = "Amount" },
			"kind":           func() { f.Kind = schema.Int },
			"bits":           func() { f.Bits = 64 },
			"step":           func() { f.Step = math.Nextafter(f.Step, 1) },
			"min":            func() { f.Min = -1 },
			"max":            func() { f.Max = 2 },
			"role":           func() { f.Role = schema.Spin },
			"snap":           func() { f.Snap = true },
			"merge":          func() { f.Merge = schema.Sum },
			"trigger":        func() { f.Trigger = 2 },
			"one more field": func() { typ.Fields = append(typ.Fields, *f) },
			"event":          func() { s.Inputs, s.Events = nil, s.Inputs },
			"command":        func() { s.Inputs, s.Commands = nil, s.Inputs },
			"order":          func() { s.Components, s.Inputs = s.Inputs, s.Components },
		}[property]()
		require.NotContains(t, seen, s.Hash(), property)
		seen[s.Hash()] = property
	}
}
