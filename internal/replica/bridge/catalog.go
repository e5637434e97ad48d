package bridge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/internal/state/schema"
)

// A catalog is the schema as a page knows it: without the engine's own types, and with the cues apart from the events.
type catalog struct {
	// These keep the schema's indexes, since the engine adds its own types last.
	components, inputs, commands []*schema.Type
	// cues has the types of their values.
	events, cues []*schema.Type
	// places has, for each of the schema's events, its index among the events or the cues.
	places []int
}

func newCatalog(s *schema.Schema) *catalog {
	c := &catalog{components: declared(s.Components), inputs: declared(s.Inputs), commands: s.Commands}
	for _, t := range s.Events {
		list := &c.events
		if t.Predicted {
			list, t = &c.cues, cueValue(t)
		}
		c.places, *list = append(c.places, len(*list)), append(*list, t)
	}
	return c
}

// declared leaves out the engine's types, whose names are in brackets.
func declared(types []*schema.Type) []*schema.Type {
	return slices.DeleteFunc(slices.Clone(types), func(t *schema.Type) bool { return strings.HasPrefix(t.Name, "(") })
}

// cueValue is the type of a game.Cue's value. That comes first, so a pointer to the cue is one to the value too.
func cueValue(cue *schema.Type) *schema.Type {
	value, err := schema.Parse(cue.Go.Field(0).Type)
	if err != nil {
		panic(fmt.Errorf("the cue %s was declared, and yet: %w", cue.Name, err))
	}
	return value
}
