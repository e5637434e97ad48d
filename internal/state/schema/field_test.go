package schema_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/schema"
)

func parse[T any](t require.TestingT) *schema.Type {
	typ, err := schema.Parse(reflect.TypeFor[T]())
	require.NoError(t, err)
	return typ
}

// send takes a value through its words and their bits.
func send[T any](t *testing.T, typ *schema.Type, v T) (got T, bits, sanitized int) {
	words, read := make([]int32, len(typ.Words)), make([]int32, len(typ.Words))
	sanitized = typ.Quantize(schema.ValueOf(&v), words)
	var w bitio.Writer
	schema.WriteFull(&w, typ.Words, words)
	r := bitio.NewReader(w.Bytes())
	schema.ReadFull(&r, typ.Words, read)
	if r.Failed() || !slices.Equal(words, read) || w.Len() > schema.MaxFullBits(typ.Words) {
		require.Failf(t, "the words did not survive", "%v came back as %v in %d bits", words, read, w.Len())
	}
	typ.Dequantize(schema.ValueOf(&got), read)
	return got, w.Len(), sanitized
}

func sendExact[T any](typ *schema.Type, v T) (got T) {
	exact := make([]int32, typ.ExactWords)
	typ.Save(schema.ValueOf(&v), exact)
	typ.Load(schema.ValueOf(&got), exact)
	return got
}

type Everything struct {
	Bool   bool
	I8     int8
	U8     uint8
	I16    int16
	U16    uint16
	I32    int32
	U32    uint32
	I64    int64
	U64    uint64
	Int    int
	Ranged int16     `net:"min=-3,max=3"`
	F32    float32   `net:"step=0.25"`
	F64    float64   `net:"step=0.5,min=0,max=10"`
	At     geom.Vec3 `net:"position,step=0.125"`
	Angle  geom.Angle
	Quat   geom.Quat
	Entity ecs.Entity
	Text   string `net:"max=6"`
	Grid   [2][2]struct {
		On    bool
		level uint8
	}
}

func TestEveryKindOfFieldRoundTrips(t *testing.T) {
	typ, identity := parse[Everything](t), geom.Quat{W: 1}
	most := Everything{
		Bool: true, I8: math.MaxInt8, U8: math.MaxUint8, I16: math.MaxInt16, U16: math.MaxUint16,
		I32: math.MaxInt32, U32: math.MaxUint32, I64: math.MaxInt64, U64: math.MaxUint64, Int: math.MaxInt,
		Ranged: 3, F32: 1e6, F64: 10, At: geom.Vec3{X: 1, Y: 2.5, Z: -3.125}, Angle: math.MaxUint16,
		Quat: identity, Entity: math.MaxUint64, Text: "a\x00\xffé!",
	}
	most.Grid[1][0].On, most.Grid[0][1].level = true, 200
	for name, v := range map[string]Everything{
		"zero": {Quat: identity},
		"most": most,
		"least": {
			I8: math.MinInt8, I16: math.MinInt16, I32: math.MinInt32, I64: math.MinInt64, Int: math.MinInt,
			Ranged: -3, F32: -0.25, Angle: 1 << 15, Quat: geom.Quat{Y: 1},
		},
		"outside the ranges": {Ranged: 4, F64: -1000.5, Quat: identity},
	} {
		got, _, sanitized := send(t, typ, v)
		assert.Equal(t, v, got, name)
		assert.Zero(t, sanitized, name)
		assert.Equal(t, v, sendExact(typ, v), name)
	}
}

func TestExactFormKeepsWhatQuantizingRounds(t *testing.T) {
	typ := parse[Everything](t)
	v := Everything{F32: 0.3, F64: math.Pi, At: geom.Vec3{X: 1e-40}, Quat: geom.Quat{X: 3, W: -0.1}}
	assert.Equal(t, v, sendExact(typ, v))
	got, _, _ := send(t, typ, v)
	assert.Equal(t, float32(0.25), got.F32)
	assert.Equal(t, 3.0, got.F64)
}

func TestSkippedFieldIsNeitherSentNorOverwritten(t *testing.T) {
	type Cached struct {
		Path []int `net:"-"`
		_    int32
		Kept uint8
	}
	typ, v := parse[Cached](t), Cached{Path: []int{1}}
	require.Len(t, typ.Words, 1)
	typ.Dequantize(schema.ValueOf(&v), []int32{9})
	assert.Equal(t, Cached{Path: []int{1}, Kept: 9}, v)
	assert.Equal(t, "Path", typ.Skipped)
}

func TestBlendMovesOnlyWhatInterpolates(t *testing.T) {
	type Gauge struct {
		Level float32 `net:"step=0.5"`
		Fine  float64 `net:"step=0.5"`
		Mode  float32 `net:"step=0.5,snap"`
		Dial  geom.Angle
		Count int32
	}
	typ := parse[Gauge](t)
	from, to := Gauge{0, 4, 1, 65000, 1}, Gauge{10, 8, 2, 1000, 5}
	a, b := make([]int32, typ.ExactWords), make([]int32, typ.ExactWords)
	typ.Quantize(schema.ValueOf(&from), a)
	typ.Quantize(schema.ValueOf(&to), b)
	v := from
	typ.Blend(schema.ValueOf(&v), a, b, 0.5)
	assert.Equal(t, Gauge{5, 6, 1, 232, 1}, v)

	typ.Save(schema.ValueOf(&from), a)
	typ.Save(schema.ValueOf(&to), b)
	typ.AddDifference(b, a, slices.Clone(b), 0.5)
	typ.Load(schema.ValueOf(&to), b)
	assert.Equal(t, Gauge{5, 6, 2, 232, 5}, to)
}
