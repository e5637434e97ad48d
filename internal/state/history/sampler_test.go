package history_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

type Body struct {
	Position     geom.Vec3  `net:"position"`
	Velocity     geom.Vec3  `net:"velocity"`
	Acceleration geom.Vec3  `net:"acceleration"`
	Spin         geom.Vec3  `net:"spin"`
	Yaw          geom.Angle `net:"yaw"`
	Rotation     geom.Quat  `net:"rotation"`
	Heat         float32
	Ammo         uint8
}

// A scene is one entity's track at 20 Hz.
type scene struct {
	history.Sampler
	t      *testing.T
	layout *schema.Layout
	track  history.Track
	jumps  int32
}

func newScene(t *testing.T) *scene {
	typ, err := schema.Parse(reflect.TypeFor[Body]())
	require.NoError(t, err)
	s := &schema.Schema{Components: []*schema.Type{typ}}
	require.NoError(t, s.Seal())
	layout, _ := s.LayoutOf(1)
	return &scene{Sampler: history.Sampler{Schema: s, Rate: history.Rate{Hz: 20, Every: 1}, Snap: 5}, t: t, layout: layout}
}

func (s *scene) put(tick history.Tick, b Body) {
	words, part := make([]int32, len(s.layout.Words)), s.layout.Parts[0]
	words[schema.JumpsWord] = s.jumps
	part.Quantize(schema.ValueOf(&b), part.Of(words))
	s.track.Push(tick, 1, s.layout, words, false)
}

func (s *scene) putWithoutBody(tick history.Tick) {
	bare, _ := s.Schema.LayoutOf(0)
	s.track.Push(tick, 1, bare, make([]int32, schema.EngineWords), false)
}

func (s *scene) draw(v history.RenderTime) (b Body) {
	var sample history.Sample
	require.True(s.t, s.Sample(&s.track, &v, &sample))
	part := &sample.Layout.Parts[0]
	part.Dequantize(schema.ValueOf(&b), part.Of(sample.From.Words()))
	sample.Smooth(part, schema.ValueOf(&b))
	return b
}

func (s *scene) visible(v history.RenderTime) bool { return s.Sample(&s.track, &v, &history.Sample{}) }

func view(at float64, from, to history.Tick) history.RenderTime {
	return history.RenderTime{At: history.Instant(at * float64(history.PerTick)), From: from, To: to}
}

func east(x float32) geom.Vec3 { return geom.Vec3{X: x} }

func TestEntityIsDrawnBetweenTheViewsSnapshots(t *testing.T) {
	s := newScene(t)
	s.put(10, Body{Yaw: 65000, Ammo: 9})
	s.put(11, Body{Position: east(3)})
	s.put(12, Body{Position: east(4), Yaw: 1000, Heat: 8, Ammo: 1})

	assert.Equal(t, east(0.75), s.draw(view(10.25, 10, 11)).Position)
	assert.Equal(t, Body{Position: east(2), Yaw: 232, Rotation: geom.Quat{W: 1}, Heat: 4, Ammo: 9}, s.draw(view(11, 10, 12)),
		"a client that lost snapshot 11 did not draw it")
}

func TestIdleEntityStartsMovingOnlyInItsLastInterval(t *testing.T) {
	s := newScene(t)
	s.put(1, Body{})
	s.put(100, Body{Position: east(1)})
	assert.Zero(t, s.draw(view(98.5, 98, 99)).Position)
	assert.Equal(t, east(0.5), s.draw(view(99.5, 99, 100)).Position)
}

func TestTeleportIsNeverBlended(t *testing.T) {
	s := newScene(t)
	s.put(10, Body{Position: east(1)})
	s.jumps++
	s.put(11, Body{Position: east(3), Heat: 8})

	before := s.draw(view(10.99, 10, 11))
	assert.Equal(t, east(1), before.Position)
	assert.Zero(t, before.Heat)
	assert.Equal(t, east(3), s.draw(view(11, 11, 11)).Position)
}

func TestEntityThatLosesItsPositionDoesNotSlideToTheOrigin(t *testing.T) {
	s := newScene(t)
	s.put(10, Body{Position: east(100)})
	s.putWithoutBody(11)
	assert.Equal(t, east(100), s.draw(view(10.5, 10, 11)).Position)

	s.put(12, Body{Position: east(2)})
	recovering := view(12, 12, 12)
	recovering.Fade, recovering.FadeWeight = 11, 128
	assert.Equal(t, east(2), s.draw(recovering).Position)
}

func TestShootableEntityIsSeenOnlyWhileItsPathIsKnown(t *testing.T) {
	for _, withheld := range []bool{false, true} {
		s := newScene(t)
		s.put(10, Body{})
		s.track.Remove(12, withheld)
		assert.False(t, s.visible(view(9.5, 9, 10)))
		assert.True(t, s.visible(view(10.5, 10, 11)))
		assert.True(t, s.visible(view(11.5, 11, 12)), "what cannot be shot stays until its tick")
		s.Shootable = s.layout.Mask
		assert.Equal(t, !withheld, s.visible(view(11.5, 11, 12)))
		assert.False(t, s.visible(view(12, 12, 13)))
	}
}

func TestDeadReckoningFollowsAccelerationAndSpinUpToItsLimit(t *testing.T) {
	s := newScene(t)
	tilt := geom.AxisAngle(east(1), 1)
	s.put(10, Body{Velocity: east(4), Acceleration: geom.Vec3{Y: -8}, Spin: geom.Vec3{Y: 2}, Rotation: tilt})

	b := s.draw(view(15, 10, 10))
	assert.Equal(t, geom.Vec3{X: 1, Y: -0.25}, b.Position)
	assert.InDelta(t, 0.5, b.Yaw.Radians(), 1e-3)
	up := geom.Vec3{Y: 1}
	want := geom.AxisAngle(up, 0.5).Rotate(tilt.Rotate(up))
	assert.Less(t, b.Rotation.Rotate(up).Distance(want), float32(1e-3), "spin is about the world's axes")

	limit := s.draw(view(20, 10, 10))
	assert.Equal(t, geom.Vec3{X: 2, Y: -1}, limit.Position)
	assert.Equal(t, limit, s.draw(view(500, 10, 10)))
}

func TestGuessFadesIntoTheTruth(t *testing.T) {
	// The guess for tick 15 is 1 m east.
	drawn := func(truth float32, jumps int32, weight uint8) float32 {
		s := newScene(t)
		s.put(10, Body{Velocity: east(4)})
		s.jumps = jumps
		s.put(15, Body{Position: east(truth)})
		v := view(15, 15, 15)
		v.Fade, v.FadeWeight = 10, weight
		return s.draw(v).Position.X
	}
	assert.InDelta(t, 1, drawn(2, 0, 255), 1e-6)
	assert.InDelta(t, 1.8, drawn(2, 0, 51), 1e-6)
	assert.InDelta(t, 2, drawn(2, 0, 0), 1e-6)
	assert.InDelta(t, 7, drawn(7, 0, 255), 1e-6, "beyond the snap distance")
	assert.InDelta(t, 2, drawn(2, 1, 255), 1e-6, "across a teleport")
}

func TestViewAtReckonsPastTheNewestTick(t *testing.T) {
	assert.Equal(t, view(9.5, 9, 10), history.RenderTimeAt(view(9.5, 0, 0).At, 10))
	assert.Equal(t, view(12.5, 10, 10), history.RenderTimeAt(view(12.5, 0, 0).At, 10))
}
