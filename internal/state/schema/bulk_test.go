package schema_test

import (
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/schema"
)

type cargoPart struct {
	At    geom.Vec2 `net:"position,step=0.5"`
	Grade int8      `net:"min=-3,max=3"`
	Note  string    `net:"max=5"`
}

type cargo struct {
	Done    bool
	Parts   []cargoPart             `net:"max=4"`
	rows    [][]uint8               `net:"max=3"`
	Owners  map[ecs.Entity]struct{} `net:"max=3"`
	Prices  map[string][]int64      `net:"max=3,inner=4"`
	Corners [2]struct {
		Turn geom.Angle
		Way  geom.Quat
		Far  float64
	}
}

func sampleCargo() cargo {
	c := cargo{
		Done: true, Parts: []cargoPart{{geom.Vec2{X: 1.5, Y: -2}, -3, "é"}}, rows: [][]uint8{{1, 2}, nil},
		Owners: map[ecs.Entity]struct{}{1<<32 | 9: {}}, Prices: map[string][]int64{"b": {math.MinInt64}, "a": {-1, 2}},
	}
	c.Corners[0].Way, c.Corners[1].Way, c.Corners[1].Turn, c.Corners[1].Far = geom.Quat{W: 1}, geom.Quat{W: 1}, 56000, 2.5
	return c
}

func cargoType(t testing.TB) *schema.Type {
	parsed, err := schema.Parse(reflect.TypeFor[cargo]())
	require.NoError(t, err)
	return parsed
}

func TestABulkComesThroughTheWire(t *testing.T) {
	typ, sent := cargoType(t), sampleCargo()
	words, sanitized := typ.Pack(nil, schema.ValueOf(&sent))
	assert.Zero(t, sanitized)
	var w bitio.Writer
	typ.WritePacked(&w, words)
	r := bitio.NewReader(w.Bytes())
	words = typ.ReadPacked(&r, nil)
	require.NoError(t, typ.Check(words))
	var got cargo
	typ.Unpack(schema.ValueOf(&got), words)
	assert.Equal(t, sent, got)
}

func TestEveryChangeInPlaceGivesANewBlob(t *testing.T) {
	typ, c := cargoType(t), sampleCargo()
	blob := typ.Encode(schema.ValueOf(&c), nil)
	for i, change := range []func(){
		func() { c.Parts[0].Note = "a" }, func() { c.rows[0][1]++ }, func() { c.Prices["a"][0] = 5 },
		func() { delete(c.Owners, 1<<32|9) }, func() { c.Corners[1].Turn++ }, func() { c.Prices["a"], c.Prices["b"] = c.Prices["b"], c.Prices["a"] },
	} {
		require.Same(t, blob, typ.Encode(schema.ValueOf(&c), blob))
		change()
		next := typ.Encode(schema.ValueOf(&c), blob)
		assert.False(t, next.Equal(blob), "change %d", i)
		blob = next
	}
	c.Parts[0].At.X += 0.01
	assert.Same(t, blob, typ.Encode(schema.ValueOf(&c), blob), "a change below the step")
}

func TestDecodingLeavesTheOldSlicesAlone(t *testing.T) {
	typ, c, other := cargoType(t), sampleCargo(), sampleCargo()
	held := c
	other.rows[0][0] = 99
	typ.Decode(schema.ValueOf(&c), typ.Encode(schema.ValueOf(&other), nil))
	assert.Equal(t, other, c)
	assert.Equal(t, sampleCargo(), held)
}

func TestABulkIsSpelledOutFromItsDescriptionAlone(t *testing.T) {
	typ, c := cargoType(t), sampleCargo()
	text, err := json.Marshal(&schema.Schema{Events: []*schema.Type{typ}})
	require.NoError(t, err)
	var read schema.Schema
	require.NoError(t, json.Unmarshal(text, &read))
	require.NoError(t, read.Seal())
	assert.Equal(t, (&schema.Schema{Events: []*schema.Type{typ}}).Hash(), read.Hash())
	assert.Subset(t, maps.Collect(read.Events[0].Leaves(typ.Encode(schema.ValueOf(&c), nil).Bytes)), map[string]string{
		"len(Parts)": "1", "Parts[0].At.X": "1.5", "Parts[0].Note": `"é"`, "rows[0][1]": "2", "Owners[9v1]": "{}", `Prices["a"][0]`: "-1", "Corners[1].Far": "2.5",
	})
}

func TestACommandBeyondItsBoundsIsRefused(t *testing.T) {
	type order struct {
		Parts []cargoPart `net:"max=2"`
	}
	typ, err := schema.Parse(reflect.TypeFor[order]())
	require.NoError(t, err)
	for name, words := range map[string][]int32{
		"three parts": {13, 3, 0, 0, 0}, "a grade of 4": {5, 0x04000001, 0}, "a note of 6": {11, 1, 6, 0}, "cut short": {2, 1},
		"a byte too many": {2, 0}, "four billion parts": {5, -1, 0x0F}, "a false length": {-1},
	} {
		assert.Error(t, typ.Check(words), name)
	}
	assert.NoError(t, typ.Check([]int32{5, 0x03000001, 0}))
}

type tree struct {
	Children []tree `net:"max=2"`
}

func TestCollectionsThatCannotBeSentAreNamed(t *testing.T) {
	type (
		ranged struct {
			Levels []int8 `net:"min=0,max=5"`
		}
		empty struct {
			Marks []struct{} `net:"max=5"`
		}
		pointers struct {
			Parts []*cargoPart `net:"max=5"`
		}
		nameless struct {
			People []struct{ Name string } `net:"max=5"`
		}
	)
	for typ, message := range map[reflect.Type]string{
		reflect.TypeFor[ranged]():   "ranged.Levels: max bounds the length of a collection",
		reflect.TypeFor[empty]():    "empty.Marks: its elements, or a map's keys, have nothing to send",
		reflect.TypeFor[pointers](): "pointers.Parts: an element: a *schema_test.cargoPart cannot be sent",
		reflect.TypeFor[nameless](): "nameless.People: Name: a string needs a bound",
		reflect.TypeFor[tree]():     "nest 8 deep",
	} {
		_, err := schema.Parse(typ)
		assert.ErrorContains(t, err, message)
	}
}

func FuzzBulk(f *testing.F) {
	typ, c := cargoType(f), sampleCargo()
	f.Add(typ.Encode(schema.ValueOf(&c), nil).Bytes)
	f.Fuzz(func(t *testing.T, bytes []byte) {
		var got cargo
		typ.Decode(schema.ValueOf(&got), &schema.Blob{Bytes: bytes})
		assert.LessOrEqual(t, len(typ.Encode(schema.ValueOf(&got), nil).Bytes), typ.MaxBulk)
		assert.LessOrEqual(t, len(got.Parts), 4)
		assert.Less(t, len(maps.Collect(typ.Leaves(bytes))), 100)
	})
}
