package schema

import (
	"fmt"
	"math"
	"math/bits"
)

// Kind is what a field holds.
type Kind string

// The kinds of field. Vectors, arrays and nested structs are flattened into these.
const (
	Bool   Kind = "bool"
	Int    Kind = "int"
	Uint   Kind = "uint"
	Float  Kind = "float"
	Angle  Kind = "angle"
	Quat   Kind = "quat"
	Entity Kind = "entity"
	String Kind = "string"
)

// The kinds of collection, which only a bulk has.
const (
	List  Kind = "list"
	Array Kind = "array"
	Map   Kind = "map"
)

// Role is what a field means to relevance, dead reckoning and rewind.
type Role string

// The roles. Each but Yaw and Rotation belongs to the two or three fields of a vector.
const (
	Position     Role = "position"
	Velocity     Role = "velocity"
	Acceleration Role = "acceleration"
	Spin         Role = "spin"
	Yaw          Role = "yaw"
	Rotation     Role = "rotation"
)

// Merge is how the frames of one tick combine into one input.
type Merge string

// The ways to merge. The zero value takes the last frame.
const (
	Sum Merge = "sum"
	Or  Merge = "or"
	Aim Merge = "aim" // the frame in which a trigger was pressed, or else the last
)

// A Field is one leaf of a type, or a collection. The exported part says all that a reader of the wire needs, and is
// what recordings store.
type Field struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Bits is the size of an integer or a float in memory.
	Bits int `json:"bits,omitempty"`
	// Step is a float's precision.
	Step float64 `json:"step,omitempty"`
	// Min and Max are a number's range, if Max is the greater. Max is also a string's bound in bytes, and a
	// collection's in elements.
	Min     float64 `json:"min,omitempty"`
	Max     float64 `json:"max,omitempty"`
	Role    Role    `json:"role,omitempty"`
	Snap    bool    `json:"snap,omitempty"`
	Merge   Merge   `json:"merge,omitempty"`
	Trigger uint32  `json:"trigger,omitempty"`
	// Items is the fields of a collection's element, and Keys those of a map's key. One that is no struct has no name.
	Keys  []Field `json:"keys,omitempty"`
	Items []Field `json:"items,omitempty"`

	// private keeps an input's field from other clients, and released lets go of it in a guess at the next input.
	private, released bool
	// stepless is set in a float whose tag gives no step.
	stepless bool
	hasMin   bool // in its tag
	// inner is the tag's bound for what lies within a collection, and outer that of the collection around the field.
	inner, outer float64

	offset  uintptr // in the Go struct
	size    uintptr // of a leaf, or of a collection's element
	memory  *collection
	access  access
	word    int // its first word in the type's quantized form
	exact   int // and in the exact form
	perStep float64
}

const (
	defaultStep = 0.01
	// fineStep is the default for what is simulated from its rounded value. As a power of two it is exact in a float32.
	fineStep = 1.0 / 1024
	// positionReach is the usual range of a position, in steps either way: 16 bits less the escape.
	positionReach = 1<<15 - 1
	maxString     = 1 << 15
)

// Word is the index of the field's first word in its type.
func (f *Field) Word() int { return f.word }

// HasStep reports whether a float's tag gives its step.
func (f *Field) HasStep() bool { return !f.stepless }

func (f *Field) ranged() bool { return f.Kind != String && f.Max > f.Min }

// Bounds is the range of each of the field's words: the declared one, or else all that its type holds.
func (f *Field) Bounds() (lo, hi int32) {
	switch {
	case f.ranged() && f.Kind == Float:
		lo, _ = round(f.Min, f.perStep)
		hi, _ = round(f.Max, f.perStep)
		return lo, hi
	case f.ranged():
		return int32(math.Ceil(f.Min)), int32(math.Floor(f.Max))
	case f.Kind == Bool:
		return 0, 1
	case f.Kind == Uint && f.Bits < 32:
		return 0, 1<<f.Bits - 1
	case f.Kind == Int && f.Bits < 32:
		return -1 << (f.Bits - 1), 1<<(f.Bits-1) - 1
	}
	return math.MinInt32, math.MaxInt32
}

// A Word says how one 32-bit value is written when there is no baseline for it.
type Word struct {
	// Width is the size of a fixed code, counted up from Base. With no width the value is a
	// bitio.Int, which suits a value that is often zero or has no known range.
	Width uint8
	Base  int32
	// Escape reserves the highest fixed code for "32 more bits follow", so that nothing wraps.
	Escape bool
	// Unused is the number of high bits that differences ignore: an angle wraps at 16.
	Unused uint8
	// spare is the number of high bits that the value cannot fill, which bounds its size.
	spare uint8
}

// Wrap reduces a sum or difference to the word's size.
func (w Word) Wrap(v int32) int32 { return v << (w.Unused & 31) >> (w.Unused & 31) }

func rangeWord(lo, hi int32) Word {
	width := bits.Len64(uint64(int64(hi)-int64(lo)) + 1)
	if width > 31 {
		return Word{}
	}
	return Word{Width: uint8(width), Base: lo, Escape: true}
}

// words lists the field's words in their quantized form.
func (f *Field) words() []Word {
	switch {
	case f.ranged():
		return []Word{rangeWord(f.Bounds())}
	case f.Kind == Bool:
		return []Word{{Width: 1}}
	case f.Kind == Angle:
		return []Word{{Width: 16, Base: math.MinInt16, Unused: 16}}
	case f.Kind == Quat:
		part := rangeWord(-quatReach, quatReach)
		return []Word{{Width: 2}, part, part, part}
	case f.Kind == String:
		return make([]Word, stringWords(int(f.Max)))
	case f.Kind == Entity, f.Kind != Float && f.Bits == 64:
		return make([]Word, 2)
	case f.Role == Position:
		return []Word{rangeWord(-positionReach, positionReach)}
	case f.Kind != Float:
		return []Word{{spare: uint8(32 - f.Bits)}}
	}
	return []Word{{}}
}

// prepare readies a leaf for the coders, with strings of up to a length.
func (f *Field) prepare(longest int) error {
	if f.access = accessOf(f.Kind, f.Bits); f.Kind == Float {
		f.perStep = 1 / f.Step
	}
	return f.check(longest)
}

// check refuses a description that the coders could not follow. It guards both tags and files.
func (f *Field) check(longest int) error {
	number := f.Kind == Int || f.Kind == Uint || f.Kind == Float
	switch {
	case f.access == noAccess:
		return fmt.Errorf("no field can be a %q of %d bits", f.Kind, f.Bits)
	case f.Kind == String && (f.Max < 1 || f.Max > float64(longest) || f.Min != 0):
		return fmt.Errorf(`a string needs a bound of 1 to %d bytes, as in net:"max=32"`, MaxBulkBytes)
	case f.Kind == Float && !(f.Step >= 1e-9 && f.Step <= 1e9):
		return fmt.Errorf(`step must be between 1e-9 and 1e9, as in net:"step=0.01"`)
	case f.Kind != Float && f.Step != 0:
		return fmt.Errorf("step applies to floats only; remove it from this %s", f.Kind)
	case f.Kind != String && (f.Min != 0 || f.Max != 0) && (!number || !f.ranged()):
		return fmt.Errorf(`min and max need a number, with min below max, as in net:"min=-1,max=1"`)
	case f.ranged() && f.Kind != Float && (f.Bits == 64 || f.Min < math.MinInt32 || f.Max > math.MaxInt32):
		return fmt.Errorf("a range must fit an int32; use a smaller integer, or remove min and max")
	case f.Merge != "" && f.Merge != Sum && f.Merge != Or && f.Merge != Aim:
		return fmt.Errorf("there is no way to merge called %q", f.Merge)
	case f.Merge == Sum && (!number || f.Bits == 64 && f.Kind != Float):
		return fmt.Errorf("sum needs a float or an integer of up to 32 bits")
	case f.Merge == Or && f.Kind != Bool && (f.Kind != Uint || f.Bits == 64):
		return fmt.Errorf("or and trigger need a bool or an unsigned integer of up to 32 bits")
	case f.ranged() && f.Kind != Float:
		return f.checkIntegerRange()
	}
	return nil
}

// checkIntegerRange refuses a range that the type cannot hold. An input of -1 would pass as valid, and
// then reach a uint8 as 255.
func (f *Field) checkIntegerRange() error {
	lo, hi := (&Field{Kind: f.Kind, Bits: f.Bits}).Bounds()
	if f.Kind == Uint {
		lo = 0
	}
	if f.Min < float64(lo) || f.Max > float64(hi) || f.Min != math.Floor(f.Min) || f.Max != math.Floor(f.Max) {
		return fmt.Errorf("min and max must be whole numbers from %d to %d; change them or the field's type", lo, hi)
	}
	return nil
}
