package schema

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// The limits of a schema.
const (
	// MaxComponents is the number of bits in a Mask.
	MaxComponents = 64
	// MaxEntities bounds entity indexes, and so what a packet can make a client allocate.
	MaxEntities = 1 << 20

	maxLayouts = 1 << 12
	maxWords   = 1 << 15
)

// A Schema is all that a game sends, in the order in which it declared it.
type Schema struct {
	Components []*Type `json:"components"`
	Inputs     []*Type `json:"inputs"`
	Events     []*Type `json:"events"`
	Commands   []*Type `json:"commands"`
	// Messages come from the server's own program. Most clients never see them, so Hash leaves them out.
	Messages []*Type `json:"messages"`

	// Bulky is set if an entity can have a bulk: a component has one, or some could be too large together.
	Bulky bool `json:"-"`

	spilled   []*Type // each component's other form, if it may need one
	firstWord []int   // of each component, among all words
	words     int
	layouts   []*Layout
	byMask    map[Mask]*Layout
}

// Seal checks the finished lists and prepares the schema for layouts. It also builds the types of a
// schema that was read from a file.
func (s *Schema) Seal() error {
	if len(s.Components) > MaxComponents {
		return fmt.Errorf("%d components are replicated, and the limit is %d; merge some", len(s.Components), MaxComponents)
	}
	total := 0
	for _, t := range slices.Concat(s.Components, s.Inputs, s.Events, s.Commands, s.Messages) {
		if t == nil || t.Audience > Owner || len(t.Fields) > maxFields {
			return fmt.Errorf("a type's description is damaged")
		}
		if t.roles == nil {
			if err := t.Build(); err != nil {
				return err
			}
		}
		if total += len(t.Words); total > 8*maxWords {
			return fmt.Errorf("%s: the game's types hold more than %d values; shorten their arrays and strings", t.Name, 8*maxWords)
		}
	}
	for _, t := range slices.Concat(s.Components, s.Events) {
		if f := t.Private(); f != nil {
			return fmt.Errorf("%s.%s: only an input's field can be private, and this one would be sent with the rest; "+
				"move it to a component or an event that goes to one player", t.Name, f.Name)
		}
	}
	s.words = EngineWords
	for _, t := range s.Components {
		s.firstWord = append(s.firstWord, s.words)
		if s.words += len(t.Words); s.words > maxWords {
			return fmt.Errorf("%s: the components hold more than %d values; shorten their arrays and strings", t.Name, maxWords)
		}
	}
	s.planSpills()
	s.layouts, s.byMask = []*Layout{nil}, map[Mask]*Layout{}
	return nil
}

// Private is the type's first field that is kept from other players, or nil.
func (t *Type) Private() *Field { return firstPrivate(slices.Concat(t.Fields, t.Bulk)) }

func firstPrivate(fields []Field) *Field {
	for i := range fields {
		if f := &fields[i]; f.private || firstPrivate(f.Keys) != nil || firstPrivate(f.Items) != nil {
			return f
		}
	}
	return nil
}

// Clone returns a sealed schema's twin, for another goroutine. They share the types, which never change.
func (s *Schema) Clone() *Schema {
	twin := *s
	twin.layouts, twin.byMask = []*Layout{nil}, map[Mask]*Layout{}
	return &twin
}

// Words is the number of words in an entity that has every component.
func (s *Schema) Words() int { return s.words }

// Layout returns the layout with that id.
func (s *Schema) Layout(id int) *Layout { return s.layouts[id] }

// LayoutOf returns the layout of a set of components. It fails for a component that the schema lacks,
// once there are thousands of layouts, which only a hostile peer would ask for, and for dozens of roles in one entity.
func (s *Schema) LayoutOf(mask Mask) (*Layout, bool) {
	l := s.byMask[mask]
	if l == nil && mask>>uint(len(s.Components)) == 0 && len(s.layouts) < maxLayouts {
		l = s.layoutOf(mask)
	}
	if l == nil || l.tooLarge {
		return nil, false
	}
	return l, true
}

func (s *Schema) layoutOf(mask Mask) *Layout {
	if l := s.byMask[mask]; l != nil {
		return l
	}
	l := &Layout{ID: len(s.layouts), Mask: mask, Words: engineWords()}
	s.layouts, s.byMask[mask] = append(s.layouts, l), l
	for i := range EngineWords {
		l.Global = append(l.Global, i)
	}
	var visible Mask
	for audience := range Owner + 1 {
		for i, t := range s.formsOf(mask, audience, l.Words) {
			if t != nil {
				l.add(i, t, s.firstWord[i])
				visible |= 1 << uint(i)
			}
		}
		l.Visible[audience] = s.layoutOf(visible)
	}
	l.tooLarge = identityBits+MaxFullBits(l.Words) > MaxSpilledBits
	return l
}

// Hash identifies the schema. It covers nothing that is particular to Go: see docs/formats/protocol.md.
func (s *Schema) Hash() uint64 { return hashOf(s.Components, s.Inputs, s.Events, s.Commands) }

// MessagesHash identifies the messages, which a recording and the program that simulates it must agree on.
func (s *Schema) MessagesHash() uint64 { return hashOf(s.Messages) }

func hashOf(lists ...[]*Type) uint64 {
	var text []byte
	for _, list := range lists {
		for _, t := range list {
			text = fmt.Appendf(text, "%s %d %t\n", t.Name, t.Audience, t.Predicted)
			if text = describe(text, t.Fields); t.IsBulk() {
				text = describeWithin(text, t.Bulk)
			}
		}
		text = append(text, '\n')
	}
	sum := sha256.Sum256(text)
	return binary.LittleEndian.Uint64(sum[:])
}

func describe(text []byte, fields []Field) []byte {
	for i := range fields {
		f := &fields[i]
		text = fmt.Appendf(text, "%s %s %d %x %x %x %s %t %s %d\n", f.Name, f.Kind, f.Bits,
			math.Float64bits(f.Step), math.Float64bits(f.Min), math.Float64bits(f.Max), f.Role, f.Snap, f.Merge, f.Trigger)
		if f.collects() {
			text = describeWithin(describeWithin(text, f.Keys), f.Items)
		}
	}
	return text
}

func describeWithin(text []byte, fields []Field) []byte {
	return append(describe(append(text, "{\n"...), fields), "}\n"...)
}
