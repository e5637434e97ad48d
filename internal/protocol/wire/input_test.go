package wire_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// wrap is where the 32 bits on the wire start again.
const wrap = 1 << 32

// plan is an axis and an angle.
var plan = &schema.Inputs{Words: []schema.InputWord{{}, {Word: schema.Word{Unused: 16}}}}

type inputPacket struct {
	head   wire.InputHead
	inputs []wire.Input
}

func (p *inputPacket) bytes() []byte {
	var w bitio.Writer
	p.head.Write(&w)
	newer := &wire.Input{}
	newer.Blank(len(plan.Words), p.head.Ack.Tick)
	for i := range p.inputs {
		w.Bool(true)
		p.inputs[i].Write(&w, plan, newer)
		newer = &p.inputs[i]
	}
	w.Bool(false)
	return w.Bytes()
}

func readInputs(payload []byte) (p inputPacket, ok bool) {
	r := bitio.NewReader(payload)
	p.head = wire.ReadInputHead(&r, wrap+3, wrap-3)
	newer := &wire.Input{}
	newer.Blank(len(plan.Words), p.head.Ack.Tick)
	for r.Bool() {
		in := &wire.Input{}
		in.Read(&r, plan, newer)
		p.inputs, newer = append(p.inputs, *in), in
	}
	return p, !r.Failed()
}

func busyPacket() inputPacket {
	at := history.Tick(wrap).Instant()
	return inputPacket{
		wire.InputHead{
			Stamp: 65535, Ack: snapshot.Ack{Tick: wrap - 1, Earlier: 0x8001},
			AckHeld: 17 * time.Millisecond, Resyncs: 7, Newest: wrap + 1,
		},
		[]wire.Input{
			{Words: []int32{math.MinInt32, math.MaxInt16}, RenderTime: history.RenderTime{At: at + 5, From: wrap - 1, To: wrap + 1}},
			{
				Words: []int32{math.MaxInt32, math.MinInt16}, Placed: true, Origin: geom.Vec3{X: -1.5, Y: 1e-40, Z: 300},
				RenderTime: history.RenderTime{At: at - 900, From: wrap - 4, To: wrap - 4, Fade: wrap - 9, FadeWeight: 255},
			},
			{Words: []int32{0, -1}, Placed: true, Origin: geom.Vec3{X: 1.5}, RenderTime: history.RenderTimeAt(at+9000, wrap)},
		},
	}
}

func TestInputPacketRoundTripsAcrossTheWrap(t *testing.T) {
	sent := busyPacket()
	got, ok := readInputs(sent.bytes())
	require.True(t, ok)
	assert.Equal(t, sent, got)
}

func TestTruncatedInputPacketFails(t *testing.T) {
	sent := busyPacket()
	for size := range sent.bytes() {
		_, ok := readInputs(sent.bytes()[:size])
		assert.False(t, ok, size)
	}
}

func TestUnchangedInputCostsABitAWord(t *testing.T) {
	newer := wire.Input{Words: []int32{100, -20000}, RenderTime: history.RenderTimeAt(9000, 20)}
	older := wire.Input{Words: newer.Words, RenderTime: history.RenderTimeAt(9000-history.PerTick, 20)}
	var w bitio.Writer
	older.Write(&w, plan, &newer)
	assert.Equal(t, len(plan.Words)+7, w.Len())
}

func TestOriginThatIsNotFiniteFails(t *testing.T) {
	for _, y := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e30} {
		sent := busyPacket()
		sent.inputs[1].Origin.Y = float32(y)
		_, ok := readInputs(sent.bytes())
		assert.False(t, ok, y)
	}
}

func TestCopyOfAnInputHasItsOwnWords(t *testing.T) {
	original := busyPacket().inputs[1]
	var in wire.Input
	in.Set(&original)
	original.Words[0] = 0
	assert.Equal(t, busyPacket().inputs[1], in)
}

func TestStampFindsItsTimeAcrossItsWrap(t *testing.T) {
	sent := 3*65536*time.Millisecond - 2*time.Millisecond
	for _, later := range []time.Duration{0, 5500 * time.Microsecond, 65 * time.Second} {
		assert.Equal(t, sent, wire.StampOf(sent).Time(sent+later))
	}
}

func FuzzInputPacket(f *testing.F) {
	sent := busyPacket()
	f.Add(sent.bytes())
	f.Fuzz(func(t *testing.T, payload []byte) {
		p, ok := readInputs(payload)
		if !ok {
			return
		}
		require.GreaterOrEqual(t, p.head.AckHeld, time.Duration(0))
		for _, in := range p.inputs {
			require.Len(t, in.Words, len(plan.Words))
			require.EqualValues(t, int16(in.Words[1]), in.Words[1])
			require.LessOrEqual(t, in.RenderTime.From, min(in.RenderTime.To, in.RenderTime.At.Tick()))
			require.LessOrEqual(t, in.Origin.LengthSquared(), float32(math.MaxFloat32))
		}
	})
}
