package schema

import (
	"fmt"
	"reflect"
)

// Audience is who receives a component.
type Audience uint8

// The audiences, widest first. Each also gets what the ones before it get.
const (
	Everyone Audience = iota
	Team
	Owner
)

// A Type is a component, an input or a message.
type Type struct {
	Name     string   `json:"name"`
	Audience Audience `json:"audience,omitempty"`
	// Predicted marks a component that predicted code can change, and an event that is a cue.
	Predicted bool    `json:"predicted,omitempty"`
	Fields    []Field `json:"fields"`
	// Bulk is the fields that are not turned into words; see bulk.go. A component that has any ends with one more word, its
	// version: the low bits of the tick in which they last changed.
	Bulk []Field `json:"bulk,omitempty"`
	// Inline marks a component whose words the engine reads, and which so is never spilled.
	Inline bool `json:"inline,omitempty"`

	// Go is nil in a type that was read from a file. Such a type has words, but no Go values.
	Go reflect.Type `json:"-"`
	// Skipped names a field that is tagged "-", if there is one.
	Skipped string `json:"-"`
	// Words describes the quantized form.
	Words []Word `json:"-"`
	// ExactWords is the length of the exact form, in which floats keep every bit.
	ExactWords int `json:"-"`
	// MaxBulk is the most bytes that the bulk takes.
	MaxBulk int `json:"-"`

	hasher  hasher
	smooth  []*Field // what interpolates, other than the pose
	strings []*Field
	roles   map[Role]Slot
	// These repeat roles for the loops that read and write poses.
	position, velocity, yaw, rotation Slot
}

// A Slot locates the fields that have one role.
type Slot struct {
	// Len is the number of fields: 2 or 3 for a vector, and 0 where nothing has the role.
	Len    int
	Word   int
	Step   float64
	offset uintptr
}

// Build derives the words from the fields.
func (t *Type) Build() error {
	t.roles, t.Words, t.ExactWords, t.smooth, t.strings = map[Role]Slot{}, nil, 0, nil, nil
	for i := range t.Fields {
		f := &t.Fields[i]
		if err := f.prepare(maxString); err != nil {
			return fmt.Errorf("%s.%s: %w", t.Name, f.Name, err)
		}
		f.word, f.exact = len(t.Words), t.ExactWords
		words := f.words()
		if t.Words = append(t.Words, words...); len(t.Words) > maxWords {
			return fmt.Errorf("%s.%s: %w", t.Name, f.Name, errNotFlat)
		}
		t.ExactWords += len(words)
		if f.access == float64Access {
			t.ExactWords++
		}
		if err := t.index(f); err != nil {
			return fmt.Errorf("%s.%s: %w", t.Name, f.Name, err)
		}
	}
	for role, slot := range t.roles {
		if role != Yaw && role != Rotation && slot.Len < 2 {
			return fmt.Errorf("%s: %s needs a vector", t.Name, role)
		}
	}
	t.position, t.velocity, t.yaw, t.rotation = t.roles[Position], t.roles[Velocity], t.roles[Yaw], t.roles[Rotation]
	if !t.IsBulk() {
		return nil
	}
	t.Words = append(t.Words, Word{})
	return t.buildBulk()
}

// Refine gives the floats that have no step of their own a finer one. It must come before the schema is sealed.
func (t *Type) Refine() error {
	for i := range t.Fields {
		if f := &t.Fields[i]; f.stepless {
			f.Step = fineStep
		}
	}
	return t.Build()
}

// index files a field under what the engine does with it.
func (t *Type) index(f *Field) error {
	posed := f.Role == Position || f.Role == Yaw || f.Role == Rotation
	switch {
	case f.Kind == String:
		t.strings = append(t.strings, f)
	case (f.Kind == Float || f.Kind == Angle || f.Kind == Quat) && !f.Snap && !posed:
		t.smooth = append(t.smooth, f)
	case posed && f.Snap:
		return fmt.Errorf("a %s always interpolates; remove snap, and call Teleport where it jumps", f.Role)
	}
	if f.Role == "" {
		return nil
	}
	slot, kind, most := t.roles[f.Role], Float, 3
	switch f.Role {
	case Yaw:
		kind, most = Angle, 1
	case Rotation:
		kind, most = Quat, 1
	case Position, Velocity, Acceleration, Spin:
	default:
		return fmt.Errorf("there is no role %q", f.Role)
	}
	if slot.Len == 0 {
		slot = Slot{Word: f.word, Step: f.Step, offset: f.offset}
	}
	if f.Kind != kind || slot.Len == most || f.word != slot.Word+slot.Len {
		return fmt.Errorf("a component can have one %s; remove the tag from the others", f.Role)
	}
	slot.Len++
	t.roles[f.Role] = slot
	return nil
}

// Has reports whether a field of the type has the role.
func (t *Type) Has(role Role) bool { return t.roles[role].Len > 0 }

// HasStrings reports whether any field is a string.
func (t *Type) HasStrings() bool { return len(t.strings) > 0 }

// Interpolates reports whether any field changes between two states.
func (t *Type) Interpolates() bool {
	return len(t.smooth)+t.position.Len+t.yaw.Len+t.rotation.Len > 0
}
