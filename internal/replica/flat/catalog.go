package flat

import (
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/retick/retick/internal/state/schema"
)

// A Role is what a game uses a type for.
type Role string

// The roles, in the order of the catalog.
const (
	Component Role = "component"
	Input     Role = "input"
	Event     Role = "event"
	Cue       Role = "cue"
	Command   Role = "command"
)

// Roles lists them all.
func Roles() []Role { return []Role{Component, Input, Event, Cue, Command} }

// A Type is one of the game's types in one role.
type Type struct {
	// ID is its place in the catalog, and Index that in the schema's list. For a component they are the same.
	ID, Index int
	Role      Role
	// Schema describes the value. For a cue that leaves out its entity and its moment.
	Schema *schema.Type
	*Layout
}

// A Catalog is the schema as other languages know it: in one list, without the engine's own types.
type Catalog struct {
	Types []*Type
	// Components is the start of Types.
	Components []*Type
	// Events has the events and the cues by their indexes in the schema.
	Events []*Type
}

// NewCatalog takes a schema that was declared in Go.
func NewCatalog(s *schema.Schema) *Catalog {
	c := &Catalog{Events: make([]*Type, len(s.Events))}
	lists := map[Role][]*schema.Type{Component: s.Components, Input: s.Inputs, Event: s.Events, Cue: s.Events, Command: s.Commands}
	for _, role := range Roles() {
		for index, t := range lists[role] {
			// The engine adds its own types last, and puts their names in brackets.
			if strings.HasPrefix(t.Name, "(") || role == Event && t.Predicted || role == Cue && !t.Predicted {
				continue
			}
			if role == Cue {
				t = cueValue(t)
			}
			added := &Type{ID: len(c.Types), Index: index, Role: role, Schema: t, Layout: layoutOf(t)}
			switch c.Types = append(c.Types, added); role {
			case Component:
				c.Components = append(c.Components, added)
			case Event, Cue:
				c.Events[index] = added
			}
		}
	}
	return c
}

// cueValue is the type of a game.Cue's value. That comes first, so a pointer to the cue is one to the value too.
func cueValue(cue *schema.Type) *schema.Type {
	value, err := schema.Parse(cue.Go.Field(0).Type)
	if err != nil {
		panic(fmt.Errorf("the cue %s was declared, and yet: %w", cue.Name, err))
	}
	return value
}

// Of lists the types that have a role.
func (c *Catalog) Of(role Role) (types []*Type) {
	for _, t := range c.Types {
		if t.Role == role {
			types = append(types, t)
		}
	}
	return types
}

// Hash changes when bindings have to be written again.
func (c *Catalog) Hash() uint64 {
	hash := xxhash.New()
	for _, t := range c.Types {
		_, _ = fmt.Fprintln(hash, t.Role, t.Schema.Name, t.Signature())
	}
	return hash.Sum64()
}
