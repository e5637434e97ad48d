package schema_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/state/schema/testdata/sloppy"
)

func mistake[T any](t *testing.T, where, advice string) {
	t.Helper()
	_, err := schema.Parse(reflect.TypeFor[T]())
	if assert.ErrorContains(t, err, advice, where) {
		assert.True(t, strings.HasPrefix(err.Error(), where), "%q should begin with %q", err, where)
	}
}

func TestFieldThatCannotBeSentIsNamed(t *testing.T) {
	type (
		Pointer   struct{ Next *int }
		View      struct{ Body *geom.Vec3 }
		Slice     struct{ Items []uint8 }
		Map       struct{ Scores map[string]int }
		Interface struct{ Data any }
		Unbounded struct{ Name string }
		Nested    struct{ Slots [2]struct{ Use func() } }
	)
	mistake[Pointer](t, "Pointer.Next:", "use a value, or an ecs.Entity")
	mistake[Slice](t, "Slice.Items:", "needs a bound on its length")
	mistake[Map](t, "Map.Scores:", "needs a bound on its length")
	mistake[Interface](t, "Interface.Data:", `skip it with net:"-"`)
	mistake[Unbounded](t, "Unbounded.Name:", `as in net:"max=32"`)
	mistake[Nested](t, "Nested.Slots[0].Use:", `skip it with net:"-"`)
	mistake[int](t, "int:", "wrap the value in one")
	mistake[*Slice](t, "*schema_test.Slice:", "without the *")
	mistake[View](t, "View.Body:", "if this is a view, replicate each of its components")
}

func TestHugeTypeIsRefused(t *testing.T) {
	type (
		Huge    struct{ Cells [1 << 24]uint8 }
		OneOver struct{ Cells [4097]uint8 }
		Square  struct{ Cells [100][100]uint8 }
		Hollow  struct{ Cells [1 << 30]struct{} }
		Library struct {
			Books [4096]string `net:"max=32768"`
		}
	)
	mistake[Huge](t, "Huge can take 16777216 bytes", "spread it over several entities")
	mistake[Library](t, "Library can take 134234112 bytes", "lower its bounds")
	for _, large := range []reflect.Type{reflect.TypeFor[OneOver](), reflect.TypeFor[Square](), reflect.TypeFor[Hollow]()} {
		parsed, err := schema.Parse(large)
		if assert.NoError(t, err) {
			assert.Empty(t, parsed.Fields, "%v is not flattened", large)
		}
	}
}

func TestBadTagIsNamed(t *testing.T) {
	type (
		Unknown struct {
			X float32 `net:"stpe=1"`
		}
		NoNumber struct {
			X float32 `net:"step=fine"`
		}
		NotFinite struct {
			X float32 `net:"min=0,max=inf"`
		}
		ZeroStep struct {
			X float32 `net:"step=0"`
		}
		IntStep struct {
			X int8 `net:"step=2"`
		}
		Backward struct {
			X int8 `net:"min=5,max=1"`
		}
		WideRange struct {
			X int64 `net:"max=5"`
		}
		Overflow struct {
			X uint8 `net:"min=-1,max=1"`
		}
		Between struct {
			X int8 `net:"min=0.2,max=0.8"`
		}
		Valued struct {
			X float32 `net:"snap=1"`
		}
		BoolSum struct {
			X bool `net:"sum"`
		}
		NoButtons struct {
			X uint8 `net:"trigger=0"`
		}
		FloatOr struct {
			X float32 `net:"or"`
		}
	)
	mistake[Unknown](t, "Unknown.X:", `"stpe"; the options are step, min`)
	mistake[NoNumber](t, "NoNumber.X:", `write it as net:"step=1"`)
	mistake[NotFinite](t, "NotFinite.X:", `write it as net:"max=1"`)
	mistake[ZeroStep](t, "ZeroStep.X:", "step must be above zero")
	mistake[IntStep](t, "IntStep.X:", "remove it")
	mistake[Backward](t, "Backward.X:", "with min below max")
	mistake[WideRange](t, "WideRange.X:", "use a smaller integer")
	mistake[Overflow](t, "Overflow.X:", "whole numbers from 0 to 255")
	mistake[Between](t, "Between.X:", "whole numbers from -128 to 127")
	mistake[Valued](t, "Valued.X:", "remove =1")
	mistake[BoolSum](t, "BoolSum.X:", "sum needs a float or an integer")
	mistake[NoButtons](t, "NoButtons.X:", `write it as net:"trigger=0x30"`)
	mistake[FloatOr](t, "FloatOr.X:", "need a bool or an unsigned integer")
}

func TestMalformedTagIsNamed(t *testing.T) {
	mistake[sloppy.Unquoted](t, "Unquoted.X:", `write it as net:"min=0,max=9"`)
}

// The types are made here, since go vet would refuse them in the source.
func parseTagged(tag string) error {
	return schema.ParseFields(reflect.StructOf([]reflect.StructField{{Name: "X", Type: reflect.TypeFor[int8](), Tag: reflect.StructTag(tag)}}))
}

func TestSlipInATagIsNotIgnored(t *testing.T) {
	for tag, advice := range map[string]string{
		`net:"min=-1 max=1"`:   `write it as net:"min=-1,max=1"`,
		`net:"min=-1; max=1"`:  `write it as net:"min=-1,max=1"`,
		`net:"min:-1,max:1"`:   `write it as net:"min=-1,max=1"`,
		`net:"min=-1,mx=1"`:    `unknown tag option "mx"`,
		`net:"min=-1"`:         "min needs a max",
		`Net:"min=-1,max=1"`:   "malformed",
		`net: "min=-1,max=1"`:  "malformed",
		`net="min=-1,max=1"`:   "malformed",
		`net:'min=-1,max=1'`:   "malformed",
		`net:"min=-1,max=1`:    "malformed",
		`min=-1,max=1`:         "malformed",
		`json:"x",net:"max=1"`: "malformed",
	} {
		assert.ErrorContains(t, parseTagged(tag), advice, tag)
	}
	for _, tag := range []string{``, `net:""`, `net:"min = -1, max = 1"`, `json:"net"`, `json:"x,net,y"`, `subnet:"a"`, `json:"x" net:"max=1"`} {
		assert.NoError(t, parseTagged(tag), tag)
	}
}

func TestMisplacedRoleIsNamed(t *testing.T) {
	type (
		Scalar struct {
			X float32 `net:"position"`
		}
		FloatYaw struct {
			X float32 `net:"yaw"`
		}
		FlatSpin struct {
			X geom.Vec2 `net:"spin"`
		}
		Twice struct {
			A, B geom.Vec3 `net:"position"`
		}
		TwiceFlat struct {
			A, B geom.Vec2 `net:"position"`
		}
		Jumpy struct {
			A geom.Vec3 `net:"position,snap"`
		}
	)
	mistake[Scalar](t, "Scalar.X:", "position needs a geom.Vec3 or geom.Vec2")
	mistake[FloatYaw](t, "FloatYaw.X:", "yaw needs a geom.Angle")
	mistake[FlatSpin](t, "FlatSpin.X:", "spin needs a geom.Vec3")
	mistake[Twice](t, "Twice.B", "remove the tag from the others")
	mistake[TwiceFlat](t, "TwiceFlat.B", "remove the tag from the others")
	mistake[Jumpy](t, "Jumpy.A", "remove snap")
}
