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
