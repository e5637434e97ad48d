package flat

import (
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/schema"
)

type mixed struct {
	On     bool
	Name   string `net:"max=6"`
	Hidden *int   `net:"-"`
	Yaw    geom.Angle
	Fine   float64
	Turn   geom.Quat
	Target ecs.Entity
	rows   [2]struct{ A, B int16 }
}

func typeOf[T any](t testing.TB) *schema.Type {
	parsed, err := schema.Parse(reflect.TypeFor[T]())
	require.NoError(t, err)
	return parsed
}

func written[T any](l *Layout, value T) []byte {
	out := make([]byte, l.Size)
	l.Write(out, schema.ValueOf(&value))
	return out
}

func TestAValueIsLaidOutAsInC(t *testing.T) {
	l := layoutOf(typeOf[mixed](t))
	offsets := map[string]int{}
	for _, m := range l.Members {
		offsets[m.Name] = m.Offset
	}
	assert.Equal(t, map[string]int{"On": 0, "Name": 4, "Yaw": 16, "Fine": 24, "Turn": 32, "Target": 48, "rows": 56}, offsets)
	assert.Equal(t, 64, l.Size)

	sent := mixed{On: true, Name: "ada", Yaw: geom.Degrees(-90), Fine: 0.1, Turn: geom.Quat{W: 1}, Target: 1<<32 + 5}
	sent.rows[1].B = -2
	out := written(l, sent)
	assert.Equal(t, []byte{1, 0, 0, 0, 3, 0, 0, 0, 'a', 'd', 'a', 0}, out[:12])
	assert.InDelta(t, -math.Pi/2, math.Float32frombits(order.Uint32(out[16:])), 1e-6)
	var received mixed
	require.NoError(t, l.Read(schema.ValueOf(&received), out))
	assert.Equal(t, sent, received)
}

func TestEveryAngleComesBackExactly(t *testing.T) {
	type aim struct{ Yaw geom.Angle }
	l := layoutOf(typeOf[aim](t))
	for yaw := range 1 << 16 {
		var received aim
		require.NoError(t, l.Read(schema.ValueOf(&received), written(l, aim{geom.Angle(yaw)})))
		require.EqualValues(t, yaw, uint16(received.Yaw))
	}
}

func TestTheHashFollowsOnlyWhatBindingsHold(t *testing.T) {
	hash := func(score *schema.Type) uint64 {
		return NewCatalog(&schema.Schema{Events: []*schema.Type{score}}).Hash()
	}
	type Score struct{ Points float32 }
	plain := hash(typeOf[Score](t))
	{
		type Score struct {
			Points float32 `net:"step=0.5,min=0,max=9"`
		}
		assert.Equal(t, plain, hash(typeOf[Score](t)))
	}
	{
		type Score struct{ Points int32 }
		assert.NotEqual(t, plain, hash(typeOf[Score](t)))
	}
	{
		type Score struct{ Lives float32 }
		assert.NotEqual(t, plain, hash(typeOf[Score](t)))
	}
	assert.NotEqual(t, plain, NewCatalog(&schema.Schema{Commands: []*schema.Type{typeOf[Score](t)}}).Hash())
}

type stores struct {
	Mixed []mixed              `net:"max=2"`
	Rows  [][]uint8            `net:"max=3"`
	Stock map[string][]float32 `net:"max=2,inner=3"`
	Seen  map[int16]struct{}   `net:"max=3"`
	Pair  [2]bool
}

func TestCollectionsComeBackAndAreCutAtTheirBounds(t *testing.T) {
	l := layoutOf(typeOf[stores](t))
	sent := stores{
		Mixed: []mixed{{Name: "ada"}}, Rows: [][]uint8{{1}, {2, 3, 4, 5}}, Stock: map[string][]float32{"b": {1}, "a": {2}},
		Seen: map[int16]struct{}{256: {}, -1: {}, 2: {}}, Pair: [2]bool{false, true},
	}
	out := written(l, sent)
	assert.Equal(t, []byte{3, 0, 0, 0, 255, 255, 0, 0, 2, 0, 0, 0, 0, 1, 0, 0}, out[l.Members[3].Offset:][:16], "the keys are in order")
	var received stores
	require.NoError(t, l.Read(schema.ValueOf(&received), out))
	sent.Rows[1] = sent.Rows[1][:3]
	assert.Equal(t, sent, received)
}

// What a program passes is read into a value that is within its bounds, or refused.
func FuzzRead(f *testing.F) {
	l := layoutOf(typeOf[stores](f))
	f.Add(written(l, stores{Mixed: []mixed{{Name: "ada"}}, Stock: map[string][]float32{"a": {1}}, Seen: map[int16]struct{}{1: {}}}))
	f.Add([]byte{2, 0, 0, 0, 255, 255, 255, 255})
	f.Fuzz(func(t *testing.T, in []byte) {
		var first, second stores
		if l.Read(schema.ValueOf(&first), append(in, make([]byte, l.Size)...)[:l.Size]) != nil {
			return
		}
		once := written(l, first)
		require.NoError(t, l.Read(schema.ValueOf(&second), once))
		assert.Equal(t, once, written(l, second))
	})
}
