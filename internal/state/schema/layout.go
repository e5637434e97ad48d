package schema

import (
	"iter"
	"math/bits"

	"github.com/retick/retick/geom"
)

// Every entity's words begin with these, which belong to the engine.
const (
	// JumpsWord counts teleports. Nothing interpolates between states that differ in it.
	JumpsWord = iota
	// OwnerWord is the id of the owning player, or zero.
	OwnerWord
	// TeamWord is the entity's team, or zero.
	TeamWord
	// LaunchWord names the input that spawned the entity, for the client that predicted it, or is zero.
	LaunchWord
	// EngineWords is how many there are.
	EngineWords
)

// JumpBits is the size of the count of teleports, which wraps.
const JumpBits = 4

func engineWords() []Word { return []Word{JumpsWord: {Width: JumpBits}, EngineWords - 1: {}} }

// A Mask is a set of components, by their index in the schema.
type Mask uint64

// Has reports whether the component is in the set. The index -1, of one that a game lacks, never is.
func (m Mask) Has(component int) bool { return m>>uint(component)&1 != 0 }

// All yields the components in order.
func (m Mask) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for left := uint64(m); left != 0 && yield(bits.TrailingZeros64(left)); {
			left &= left - 1
		}
	}
}

// A Layout is the words of an entity that has a certain set of components. Components for a wider
// audience come first, so what any client may see is a prefix of what the server holds.
type Layout struct {
	// ID is the layout's index in its schema. It is local and never sent; zero is no layout.
	ID    int
	Mask  Mask
	Parts []Part
	Words []Word
	// Bulk is the components that have one here. A Part's type says what is in it.
	Bulk Mask
	// Global gives each word's index among all the words of the schema.
	Global []int

	// Each role is filled by the first component that has it.
	Position, Velocity, Acceleration, Spin, Yaw, Rotation Slot
	// Visible is the layout that each audience sees.
	Visible [Owner + 1]*Layout

	tooLarge bool
}

// A Part is one component in a layout.
type Part struct {
	*Type
	Component int
	// Start is the index of the component's first word in the layout.
	Start int
}

// Of returns the component's words among the entity's.
func (p Part) Of(words []int32) []int32 { return words[p.Start : p.Start+len(p.Words)] }

// Version is the last of the words of a component that has a bulk.
func (p Part) Version(words []int32) *int32 { return &words[p.Start+len(p.Words)-1] }

// Part finds a component in the layout.
func (l *Layout) Part(component int) (Part, bool) {
	for _, part := range l.Parts {
		if part.Component == component {
			return part, true
		}
	}
	return Part{}, false
}

func (l *Layout) add(component int, t *Type, firstGlobal int) {
	start := len(l.Words)
	l.Parts = append(l.Parts, Part{Type: t, Component: component, Start: start})
	if l.Words = append(l.Words, t.Words...); t.IsBulk() {
		l.Bulk |= 1 << uint(component)
	}
	for i := range t.Words {
		l.Global = append(l.Global, firstGlobal+i)
	}
	fill := func(slot *Slot, role Role) {
		if found := t.roles[role]; slot.Len == 0 && found.Len > 0 {
			found.Word += start
			*slot = found
		}
	}
	fill(&l.Position, Position)
	fill(&l.Velocity, Velocity)
	fill(&l.Acceleration, Acceleration)
	fill(&l.Spin, Spin)
	fill(&l.Yaw, Yaw)
	fill(&l.Rotation, Rotation)
}

// Vector reads the slot's vector from an entity's words; it is zero where the slot is empty.
func (s *Slot) Vector(words []int32) geom.Vec3 {
	switch s.Len {
	case 3:
		return geom.Vec3{X: unround(words[s.Word], s.Step), Y: unround(words[s.Word+1], s.Step), Z: unround(words[s.Word+2], s.Step)}
	case 2:
		return geom.Vec3{X: unround(words[s.Word], s.Step), Z: unround(words[s.Word+1], s.Step)}
	}
	return geom.Vec3{}
}

// Pose reads where an entity is from its words.
func (l *Layout) Pose(words []int32) Pose {
	pose := Pose{Position: l.Position.Vector(words)}
	if l.Yaw.Len > 0 {
		pose.Yaw = geom.Angle(words[l.Yaw.Word])
	}
	if l.Rotation.Len > 0 {
		pose.Rotation = unpackQuat(words[l.Rotation.Word:])
	}
	return pose
}

// A Pose is where an entity is and how it is turned.
type Pose struct {
	Position geom.Vec3
	Yaw      geom.Angle
	// Rotation is the zero value in an entity that has none.
	Rotation geom.Quat
}

// Orientation is the rotation, or the yaw where there is none.
func (p *Pose) Orientation() geom.Quat {
	if p.Rotation != (geom.Quat{}) {
		return p.Rotation
	}
	return p.Yaw.Yaw()
}

// Lerp is the pose at a fraction of the way to another.
func (p Pose) Lerp(to Pose, fraction float32) Pose {
	p.Position = p.Position.Lerp(to.Position, fraction)
	p.Yaw = p.Yaw.Lerp(to.Yaw, fraction)
	if p.Rotation != (geom.Quat{}) {
		p.Rotation = p.Rotation.Lerp(to.Rotation, fraction)
	}
	return p
}

// Moves reports whether dead reckoning would move or turn an entity with these words.
func (l *Layout) Moves(words []int32) bool {
	return !l.Velocity.zero(words) || !l.Acceleration.zero(words) || !l.Spin.zero(words)
}

func (s *Slot) zero(words []int32) bool {
	for _, word := range words[s.Word : s.Word+s.Len] {
		if word != 0 {
			return false
		}
	}
	return true
}

// Public is false for entities that hold nothing for everyone, and are sent to their owner and their team alone.
func (l *Layout) Public() bool { return l.Visible[Everyone].Mask != 0 }
