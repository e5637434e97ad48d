package codec_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/state/codec"
	"github.com/retick/retick/internal/store"
)

type everything struct {
	On       bool
	small    int8
	Large    uint64
	Least    int64
	Single   float32
	Double   float64
	Name     string
	Grid     [2][2]uint8
	None     []int
	Empty    []int
	NoMap    map[int]int
	byPlace  map[[2]int][]string
	Children []everything
	Mark     struct{}
	Skipped  func() `save:"-"`
}

func sample() everything {
	return everything{
		On: true, small: -128, Large: math.MaxUint64, Least: math.MinInt64, Single: 0.1, Double: math.Pi, Name: "\xff\x00é",
		Grid: [2][2]uint8{{1, 2}, {3, 255}}, Empty: []int{}, byPlace: map[[2]int][]string{{1, 2}: {"a"}, {-3, 4}: nil, {5, 6}: {}},
		Children: []everything{{Name: "child"}},
	}
}

func encode(t testing.TB, write func(*codec.Writer)) []byte {
	var w codec.Writer
	write(&w)
	stream, err := w.Append(nil)
	require.NoError(t, err)
	return stream
}

func convert[To, From any](t *testing.T, from From) (to To, r *codec.Reader) {
	r = codec.NewReader(encode(t, func(w *codec.Writer) { w.Write(&from) }))
	r.Read(&to)
	return to, r
}

func TestValuesComeBackExactly(t *testing.T) {
	got, r := convert[everything](t, sample())
	require.NoError(t, r.Err())
	assert.Equal(t, sample(), got)
	assert.Empty(t, r.Dropped)
	for _, bits := range []uint32{0x80000000, 0x7f800001, 0xffc00123, 1} {
		x, _ := convert[float32](t, math.Float32frombits(bits))
		assert.Equal(t, bits, math.Float32bits(x))
	}
}

func TestEqualMapsGiveEqualBytes(t *testing.T) {
	write := func(w *codec.Writer) { w.Write(new(sample())) }
	first := encode(t, write)
	for range 20 {
		assert.Equal(t, first, encode(t, write))
	}
}

func TestFieldsAreMatchedByNameAndNumbersWiden(t *testing.T) {
	type oldItem struct{ Kind, Gone uint8 }
	type item struct{ New, Kind int32 }
	type before struct {
		Gone  map[string][]float64
		Count uint8
		Speed float32
		Whole int16
		Items [2]oldItem
		Grown [1]bool
	}
	type after struct {
		Items        []item
		Speed, Whole float64
		New          string
		Count        int64
		Grown        [2]bool
	}
	got, r := convert[after](t, before{map[string][]float64{"a": {1}}, 200, 0.1, -7, [2]oldItem{{1, 2}, {3, 4}}, [1]bool{true}})
	require.NoError(t, r.Err())
	assert.Equal(t, after{[]item{{0, 1}, {0, 3}}, float64(float32(0.1)), -7, "", 200, [2]bool{true}}, got)
	assert.Equal(t, []string{"codec_test.after.Gone", "codec_test.item.Gone"}, r.Dropped)
}

type box[T any] struct{ Inner struct{ Value T } }

func misread[To, From any](t *testing.T, value From) error {
	var from box[From]
	from.Inner.Value = value
	_, r := convert[box[To]](t, from)
	return r.Err()
}

func TestAChangeThatWouldLoseDataNamesTheField(t *testing.T) {
	for says, err := range map[string]error{
		"300":                  misread[uint8](t, 300),
		"-1":                   misread[uint64](t, -1),
		"18446744073709551615": misread[int64](t, uint64(math.MaxUint64)),
		"16777217":             misread[float32](t, 1<<24+1),
		"0.1":                  misread[float32](t, 0.1),
		"a float64":            misread[int](t, 1.0),
		"a string":             misread[int](t, "1"),
		"3 elements":           misread[[2]int](t, []int{1, 2, 3}),
		"a map with more keys": misread[map[struct{}]int](t, map[struct{ A int }]int{{1}: 1, {2}: 2}),
	} {
		assert.ErrorContains(t, err, ".Inner.Value was saved as "+says)
	}
}

func TestAValueThatHoldsItselfIsAnError(t *testing.T) {
	circle := make([]everything, 2)
	circle[0].Children, circle[1].Children = circle, circle
	var w codec.Writer
	w.Write(&circle[0])
	_, err := w.Append(nil)
	assert.ErrorContains(t, err, "codec_test.everything: it holds itself")
}

type (
	health struct{ Points int }
	tag    struct{}
)

func newWorld() *ecs.World {
	w := ecs.NewWorld()
	ecs.NewComponent[health](w)
	ecs.NewComponent[everything](w)
	ecs.NewComponent[tag](w)
	return w
}

func spawn(w *ecs.World, points int) ecs.Entity {
	e, row := ecs.NewView[struct{ H *health }](w).Spawn()
	row.H.Points = points
	return e
}

func busyWorld() (w *ecs.World, entities []ecs.Entity) {
	w = newWorld()
	for i := range 6 {
		entities = append(entities, spawn(w, i))
	}
	w.Despawn(entities[1])
	entities[1] = spawn(w, 1)
	w.Despawn(entities[4])
	w.Despawn(entities[0])
	ecs.NewComponent[tag](w).Set(entities[2], tag{})
	ecs.NewComponent[everything](w).Set(entities[3], sample())
	return w, entities
}

func encodeWorld(t testing.TB, w *ecs.World, declared int) []byte {
	var snapshot store.Snapshot
	(*store.World)(w).Save(&snapshot)
	return encode(t, func(out *codec.Writer) { out.World(&snapshot, declared) })
}

func load(w *ecs.World, stream []byte) *codec.Reader {
	r := codec.NewReader(stream)
	r.World((*store.World)(w))
	return r
}

func TestAWorldKeepsItsIdsItsOrderAndItsNextIds(t *testing.T) {
	before, _ := busyWorld()
	after := newWorld()
	require.NoError(t, load(after, encodeWorld(t, before, 3)).Err())
	assert.Equal(t, (*store.World)(before).Checksum(), (*store.World)(after).Checksum())
	for range 4 {
		assert.Equal(t, spawn(before, 0), spawn(after, 0))
	}
}

func TestComponentsCanBeAddedDroppedAndReordered(t *testing.T) {
	before, entities := busyWorld()
	after := ecs.NewWorld()
	ecs.NewComponent[everything](after)
	ecs.NewComponent[box[int]](after)
	points := ecs.NewComponent[health](after)
	r := load(after, encodeWorld(t, before, 3))
	require.NoError(t, r.Err())
	assert.Equal(t, []string{"codec_test.tag"}, r.Dropped)
	for _, i := range []int{1, 2, 3, 5} {
		assert.Equal(t, &health{i}, points.Get(entities[i]))
	}
	assert.Equal(t, sample(), *ecs.NewComponent[everything](after).Get(entities[3]))
}

func TestAnotherGamesWorldIsRefused(t *testing.T) {
	before, _ := busyWorld()
	other := ecs.NewWorld()
	ecs.NewComponent[health](other)
	assert.ErrorContains(t, load(other, encodeWorld(t, before, 3)).Err(), "of another game")
}

func TestAComponentThatSetupDidNotNameIsNeverDropped(t *testing.T) {
	before, _ := busyWorld()
	assert.ErrorContains(t, codec.Check((*store.World)(before), 2), "first uses the component codec_test.tag after Setup")
	stream, same := encodeWorld(t, before, 2), ecs.NewWorld()
	ecs.NewComponent[health](same)
	ecs.NewComponent[everything](same)
	assert.ErrorContains(t, load(same, stream).Err(), "first uses the component codec_test.tag after Setup")
	assert.NoError(t, load(newWorld(), stream).Err(), "once it is named")
}

func check[C any]() error {
	w := newWorld()
	ecs.NewComponent[C](w)
	return codec.Check((*store.World)(w), 4)
}

func TestAComponentThatCannotBeSavedIsNamed(t *testing.T) {
	type health struct{}
	assert.NoError(t, check[box[int]]())
	assert.ErrorContains(t, check[health](), "two components are named codec_test.health")
	for _, err := range []error{check[box[func()]](), check[box[[]chan int]](), check[box[map[int]any]](), check[box[*int]]()} {
		assert.ErrorContains(t, err, ".Inner.Value: a ")
		assert.ErrorContains(t, err, `save:"-"`)
	}
}

func TestEveryTruncatedStreamIsAnError(t *testing.T) {
	w, _ := busyWorld()
	stream := encodeWorld(t, w, 3)
	for n := range stream {
		assert.Error(t, load(newWorld(), stream[:n]).Err(), "%d bytes", n)
	}
}

func FuzzWorld(f *testing.F) {
	seed, _ := busyWorld()
	f.Add(encodeWorld(f, seed, 3))
	f.Fuzz(func(t *testing.T, stream []byte) {
		w, again := newWorld(), newWorld()
		if load(w, stream).Err() != nil {
			return
		}
		require.LessOrEqual(t, w.Len(), len(stream))
		require.True(t, w.Alive(spawn(w, 0)))
		require.NoError(t, load(again, encodeWorld(t, w, 3)).Err())
		require.Equal(t, w.Len(), again.Len())
	})
}
