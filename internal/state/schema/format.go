package schema

import (
	"fmt"
	"strconv"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
)

// FieldWords returns the words of the i'th field among the type's.
func (t *Type) FieldWords(i int, words []int32) []int32 {
	end := len(t.Words) - min(len(t.Bulk), 1)
	if i+1 < len(t.Fields) {
		end = t.Fields[i+1].word
	}
	return words[t.Fields[i].word:end]
}

// Format spells out a field's words for people. It needs no Go type.
func (f *Field) Format(words []int32) string {
	switch {
	case f.Kind == Bool:
		return strconv.FormatBool(words[0] != 0)
	case f.Kind == Float:
		return strconv.FormatFloat(float64(words[0])*f.Step, 'g', 10, 64)
	case f.Kind == Angle:
		return fmt.Sprintf("%.3f°", geom.Angle(words[0]).Degrees())
	case f.Kind == Quat:
		return fmt.Sprintf("%.5f", unpackQuat(words))
	case f.Kind == Entity:
		return ecs.Entity(join(words)).String()
	case f.Kind == String:
		return strconv.Quote(unpackString("", int(f.Max), words))
	case f.Kind == Uint && f.Bits == 64:
		return strconv.FormatUint(join(words), 10)
	case f.Kind == Uint:
		return strconv.FormatUint(uint64(uint32(words[0])), 10)
	case f.Bits == 64:
		return strconv.FormatInt(int64(join(words)), 10)
	}
	return strconv.Itoa(int(words[0]))
}
