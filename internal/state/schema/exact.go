package schema

import (
	"math"

	"github.com/retick/retick/geom"
)

// ExactField is the part of the type's exact form that holds the field with that index.
func (t *Type) ExactField(exact []int32, index int) []int32 {
	end := t.ExactWords
	if index+1 < len(t.Fields) {
		end = t.Fields[index+1].exact
	}
	return exact[t.Fields[index].exact:end]
}

// AddDifference works on exact forms, and adds a share of a minus b to the fields of sum that interpolate. That is all
// that blending and error smoothing need: a form of zeros is no difference, for a rotation too.
func (t *Type) AddDifference(sum, a, b []int32, share float32) {
	for i := range t.Fields {
		switch f, w := &t.Fields[i], t.Fields[i].exact; {
		case f.Snap:
		case f.Kind == Angle:
			sum[w] = int32(int16(geom.Angle(sum[w]) + geom.Angle(0).Lerp(geom.Angle(a[w]-b[w]), share)))
		case f.access == float32Access && a[w] != b[w]:
			sum[w] = exactFloat(floatOf(sum[w]) + geom.Mul(floatOf(a[w])-floatOf(b[w]), share))
		case f.access == float64Access:
			value := func(form []int32) float64 { return math.Float64frombits(join(form[w:])) }
			split(math.Float64bits(finite(value(sum)+float64((value(a)-value(b))*float64(share)), math.MaxFloat64)), sum[w:])
		case f.access == quatAccess && [4]int32(a[w:]) != [4]int32(b[w:]):
			q := geom.Quat{}.Lerp(quatOf(a[w:]).Mul(quatOf(b[w:]).Inverse()), share).Mul(quatOf(sum[w:]))
			*(*[4]int32)(sum[w:]) = [4]int32{exactFloat(q.X), exactFloat(q.Y), exactFloat(q.Z), exactFloat(q.W)}
		}
	}
}

func floatOf(word int32) float32 { return math.Float32frombits(uint32(word)) }

func quatOf(words []int32) geom.Quat {
	return geom.Quat{X: floatOf(words[0]), Y: floatOf(words[1]), Z: floatOf(words[2]), W: floatOf(words[3])}
}
