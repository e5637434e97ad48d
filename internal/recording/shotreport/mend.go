package shotreport

import (
	"math"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// farthest is more metres than any world has, and few enough that a float32 holds their square.
const farthest = 1e12

// A mender brings values from a damaged file into range, and notes whether it had to.
type mender struct{ damaged bool }

func (m *mender) record(r *shots.Record) {
	m.vector(&r.Path.From)
	m.vector(&r.Path.Move)
	m.vector(&r.Heading)
	m.vector(&r.Hit.Point)
	m.vector(&r.Hit.Normal)
	m.number(&r.Path.Radius, 0, farthest)
	m.number(&r.Hit.Distance, 0, farthest)
	m.number(&r.OriginError, 0, farthest)
	m.number(&r.Loss, 0, 1)
	if count := min(max(r.TargetCount, 0), shots.MaxTargets); count != r.TargetCount {
		r.TargetCount, m.damaged = count, true
	}
	for i := range r.TargetCount {
		m.body(&r.Targets[i].Past)
		m.body(&r.Targets[i].Present)
	}
	m.damaged = m.damaged || r.Outcome >= shots.Outcomes
}

func (m *mender) body(b *rewind.Body) {
	m.vector(&b.Pose.Position)
	m.vector(&b.Solid)
	m.rotation(&b.Pose.Rotation)
}

func (m *mender) shape(s *geom.Shape) {
	m.vector(&s.Center)
	m.vector(&s.Half)
	m.rotation(&s.Rotation)
	m.number(&s.Radius, 0, farthest)
}

// rotation leaves room for a quaternion that quantizing has left a little long.
func (m *mender) rotation(q *geom.Quat) {
	for _, v := range []*float32{&q.X, &q.Y, &q.Z, &q.W} {
		m.number(v, -2, 2)
	}
}

func (m *mender) vector(v *geom.Vec3) {
	for _, axis := range []*float32{&v.X, &v.Y, &v.Z} {
		m.number(axis, -farthest, farthest)
	}
}

func (m *mender) number(v *float32, lo, hi float32) {
	switch {
	case math.IsNaN(float64(*v)):
		*v, m.damaged = 0, true
	case *v < lo || *v > hi:
		*v, m.damaged = min(max(*v, lo), hi), true
	}
}
