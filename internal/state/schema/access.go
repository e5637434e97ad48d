package schema

// This file reads and writes the leaves of a game's values.

import (
	"math"

	"github.com/retick/retick/geom"
)

// access is how a field lies in memory.
type access uint8

const (
	noAccess access = iota
	float32Access
	float64Access
	boolAccess
	int8Access
	uint8Access
	int16Access
	uint16Access
	word32Access
	word64Access
	quatAccess
	stringAccess
)

func accessOf(kind Kind, bits int) access {
	type size struct {
		kind Kind
		bits int
	}
	return map[size]access{
		{Float, 32}: float32Access, {Float, 64}: float64Access,
		{Int, 8}: int8Access, {Int, 16}: int16Access, {Int, 32}: word32Access, {Int, 64}: word64Access,
		{Uint, 8}: uint8Access, {Uint, 16}: uint16Access, {Uint, 32}: word32Access, {Uint, 64}: word64Access,
		{Bool, 0}: boolAccess, {Angle, 0}: int16Access, {Entity, 0}: word64Access,
		{Quat, 0}: quatAccess, {String, 0}: stringAccess,
	}[size{kind, bits}]
}

// Quantize fills the type's words from v. It returns how many fields could not be sent as they were:
// not finite, too large, or too long.
func (t *Type) Quantize(v Value, words []int32) (sanitized int) {
	for i := range t.Fields {
		f, intact := &t.Fields[i], false
		if f.access == float32Access {
			words[f.word], intact = round(float64(*at[float32](v, f.offset)), f.perStep)
		} else {
			intact = f.quantize(v, words[f.word:])
		}
		if !intact {
			sanitized++
		}
	}
	return sanitized
}

func (f *Field) quantize(v Value, words []int32) (intact bool) {
	switch f.access {
	case float32Access:
		words[0], intact = round(float64(*at[float32](v, f.offset)), f.perStep)
		return intact
	case float64Access:
		words[0], intact = round(*at[float64](v, f.offset), f.perStep)
		return intact
	case boolAccess, uint8Access:
		words[0] = int32(*at[uint8](v, f.offset))
	case int8Access:
		words[0] = int32(*at[int8](v, f.offset))
	case int16Access:
		words[0] = int32(*at[int16](v, f.offset))
	case uint16Access:
		words[0] = int32(*at[uint16](v, f.offset))
	case word32Access:
		words[0] = *at[int32](v, f.offset)
	case word64Access:
		split(*at[uint64](v, f.offset), words)
	case quatAccess:
		return packQuat(*at[geom.Quat](v, f.offset), words)
	case stringAccess:
		return packString(*at[string](v, f.offset), int(f.Max), words)
	}
	return true
}

// Dequantize sets v from the type's words, whatever they hold.
func (t *Type) Dequantize(v Value, words []int32) {
	for i := range t.Fields {
		f := &t.Fields[i]
		f.dequantize(v, words[f.word:])
	}
}

func (f *Field) dequantize(v Value, words []int32) {
	switch f.access {
	case float32Access:
		*at[float32](v, f.offset) = unround(words[0], f.Step)
	case float64Access:
		*at[float64](v, f.offset) = float64(words[0]) * f.Step
	case boolAccess:
		*at[bool](v, f.offset) = words[0] != 0
	case int8Access, uint8Access:
		*at[uint8](v, f.offset) = uint8(words[0])
	case int16Access, uint16Access:
		*at[uint16](v, f.offset) = uint16(words[0])
	case word32Access:
		*at[int32](v, f.offset) = words[0]
	case word64Access:
		*at[uint64](v, f.offset) = join(words)
	case quatAccess:
		*at[geom.Quat](v, f.offset) = unpackQuat(words)
	case stringAccess:
		text := at[string](v, f.offset)
		*text = unpackString(*text, int(f.Max), words)
	}
}

// Save fills the exact form from v.
func (t *Type) Save(v Value, exact []int32) {
	for i := range t.Fields {
		if f := &t.Fields[i]; f.access == float32Access {
			exact[f.exact] = exactFloat(*at[float32](v, f.offset))
		} else {
			f.save(v, exact[f.exact:])
		}
	}
}

func (f *Field) save(v Value, exact []int32) {
	switch f.access {
	case float32Access:
		exact[0] = exactFloat(*at[float32](v, f.offset))
	case float64Access:
		split(math.Float64bits(finite(*at[float64](v, f.offset), math.MaxFloat64)), exact)
	case quatAccess:
		for k, part := range at[[4]float32](v, f.offset) {
			exact[k] = exactFloat(part)
		}
	default:
		f.quantize(v, exact)
	}
}

// Load sets v from the exact form.
func (t *Type) Load(v Value, exact []int32) {
	for i := range t.Fields {
		f := &t.Fields[i]
		f.load(v, exact[f.exact:])
	}
}

func (f *Field) load(v Value, exact []int32) {
	switch f.access {
	case float32Access:
		*at[int32](v, f.offset) = exact[0]
	case float64Access:
		*at[uint64](v, f.offset) = join(exact)
	case quatAccess:
		*at[[4]int32](v, f.offset) = [4]int32(exact)
	default:
		f.dequantize(v, exact)
	}
}

// Blend sets the fields of v that interpolate, except its pose, to a point between two quantized forms.
func (t *Type) Blend(v Value, from, to []int32, fraction float32) {
	for _, f := range t.smooth {
		a, b := from[f.word], to[f.word]
		switch f.access {
		case float32Access:
			*at[float32](v, f.offset) = lerp(unround(a, f.Step), unround(b, f.Step), fraction)
		case float64Access:
			*at[float64](v, f.offset) = (float64(a) + float64((float64(b)-float64(a))*float64(fraction))) * f.Step
		case int16Access:
			*at[geom.Angle](v, f.offset) = geom.Angle(a).Lerp(geom.Angle(b), fraction)
		case quatAccess:
			*at[geom.Quat](v, f.offset) = unpackQuat(from[f.word:]).Lerp(unpackQuat(to[f.word:]), fraction)
		}
	}
}

func lerp(a, b, fraction float32) float32 { return a + float32((b-a)*fraction) }

// ReadPose sets the parts of the pose that the type holds. A 2D position lies on the ground: its Y
// is the world's Z.
func (t *Type) ReadPose(v Value, pose *Pose) {
	if t.position.Len > 0 {
		pose.Position = t.Position(v)
	}
	if t.yaw.Len > 0 {
		pose.Yaw = *at[geom.Angle](v, t.yaw.offset)
	}
	if t.rotation.Len > 0 {
		pose.Rotation = *at[geom.Quat](v, t.rotation.offset)
	}
}

// Position reads the position of a type that has one.
func (t *Type) Position(v Value) geom.Vec3 { return t.position.read(v) }

// Velocity reads the velocity of a type that has one.
func (t *Type) Velocity(v Value) geom.Vec3 { return t.velocity.read(v) }

// SetVelocity is the reverse of Velocity.
func (t *Type) SetVelocity(v Value, velocity geom.Vec3) { t.velocity.write(v, velocity) }

func (s *Slot) read(v Value) geom.Vec3 {
	if s.Len == 3 {
		return *at[geom.Vec3](v, s.offset)
	}
	return at[geom.Vec2](v, s.offset).XZ()
}

func (s *Slot) write(v Value, vector geom.Vec3) {
	switch s.Len {
	case 3:
		*at[geom.Vec3](v, s.offset) = vector
	case 2:
		*at[geom.Vec2](v, s.offset) = geom.Vec2{X: vector.X, Y: vector.Z}
	}
}

// WritePose is the reverse of ReadPose.
func (t *Type) WritePose(v Value, pose *Pose) {
	t.position.write(v, pose.Position)
	if t.yaw.Len > 0 {
		*at[geom.Angle](v, t.yaw.offset) = pose.Yaw
	}
	if t.rotation.Len > 0 {
		*at[geom.Quat](v, t.rotation.offset) = pose.Rotation
	}
}

// AppendStrings appends the strings in v.
func (t *Type) AppendStrings(list []string, v Value) []string {
	for _, f := range t.strings {
		list = append(list, *at[string](v, f.offset))
	}
	return list
}

// Round sets each float and rotation of v to what a client would receive. It returns how many could not have been sent
// as they were.
func (t *Type) Round(v Value) (sanitized int) {
	var words [4]int32
	for i := range t.Fields {
		f, intact := &t.Fields[i], true
		switch f.access {
		case float32Access:
			value := at[float32](v, f.offset)
			words[0], intact = round(float64(*value), f.perStep)
			*value = unround(words[0], f.Step)
		case float64Access:
			intact = f.quantize(v, words[:])
			f.dequantize(v, words[:])
		case quatAccess:
			q := at[geom.Quat](v, f.offset)
			*q, intact = roundQuat(*q)
		}
		if !intact {
			sanitized++
		}
	}
	return sanitized
}

// Float reads a field that is a float.
func (f *Field) Float(v Value) float64 {
	if f.access == float64Access {
		return *at[float64](v, f.offset)
	}
	return float64(*at[float32](v, f.offset))
}
