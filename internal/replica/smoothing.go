package replica

import (
	"time"

	"github.com/retick/retick/geom"
)

// errorSmoothing is a difference from the true position that shrinks evenly to nothing.
type errorSmoothing struct {
	offset geom.Vec3
	left   time.Duration
}

func (s *errorSmoothing) shrink(dt time.Duration) {
	if s.left <= dt {
		*s = errorSmoothing{}
		return
	}
	s.offset, s.left = s.offset.Scale(float32(s.left-dt)/float32(s.left)), s.left-dt
}

// A fade is the share of an error that is still drawn. It falls evenly from one to zero.
type fade struct{ over, left time.Duration }

func fadeOver(d time.Duration) fade { return fade{d, d} }

func (f *fade) pass(dt time.Duration) { f.left -= min(dt, f.left) }

func (f fade) share() float32 {
	if f.left <= 0 {
		return 0
	}
	return float32(f.left) / float32(f.over)
}
