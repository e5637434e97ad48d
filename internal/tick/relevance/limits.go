package relevance

import (
	"math"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
)

// An entity stays relevant a little past the limits at which it became so. Otherwise one that walks
// along the edge would be sent in full again and again.
const (
	stayFactor  = 1.1
	stayDegrees = 5
)

// limits is a game's distances, squared for a test with no roots.
type limits struct {
	radius, far float32
	cone        float32 // the cosine of half the view, times its own magnitude
}

func halfView(r game.Distances, degrees float32) geom.Angle {
	return geom.Degrees(min(geom.Mul(r.FieldOfView, 0.5)+degrees, 180))
}

func makeLimits(r game.Distances, factor, degrees float32) limits {
	_, cos := halfView(r, degrees).SinCos()
	radius, far := r.Radius*factor, max(r.Far, r.Radius)*factor
	return limits{radius: radius * radius, far: far * far, cone: cos * max(cos, -cos)}
}

// A gaze is an eye with its limits. The assembly knows its fields by name.
type gaze struct {
	x, y, z        float32
	aheadX, aheadZ float32
	// byState is the limits for an entity that was not relevant, and for one that was.
	byState [2]limits
}

func (s *Scene) gazeOf(eye Eye) gaze {
	g := gaze{eye.Position.X, eye.Position.Y, eye.Position.Z, eye.Forward.X, eye.Forward.Z, s.byState}
	if eye.Forward == (geom.Vec3{}) {
		// With no direction everything lies square to it, which a view of over half a turn would take in.
		for i, l := range g.byState {
			g.byState[i] = limits{radius: l.radius, far: l.radius}
		}
	}
	return g
}

// test answers in bits, with no branch on the point's place, which could not be predicted.
func (g *gaze) test(x, y, z float32, was uint64) (near, in uint64) {
	x, y, z = x-g.x, y-g.y, z-g.z
	level, ahead := float32(x*x)+float32(z*z), float32(x*g.aheadX)+float32(z*g.aheadZ)
	distance, l := level+float32(y*y), &g.byState[was&1]
	ahead *= math.Float32frombits(math.Float32bits(ahead) &^ (1 << 31))
	near = bit(l.radius >= distance)
	return near, near | bit(l.far >= distance)&bit(ahead > l.cone*level)
}

func bit(set bool) (b uint64) {
	if set {
		b = 1
	}
	return b
}

// A block is the positions of 64 indexes, an axis at a time. An index with none holds NaN, which fails every test.
type block struct{ x, y, z [64]float32 }

// sweepPortably tests every index of the blocks, and fills a word of in and of near for each.
func sweepPortably(g *gaze, blocks []block, was, in, near []uint64) {
	for w := range blocks {
		b := &blocks[w]
		var allNear, allIn uint64
		for i := 63; i >= 0; i-- {
			isNear, isIn := g.test(b.x[i], b.y[i], b.z[i], was[w]>>uint(i))
			allNear, allIn = allNear<<1|isNear, allIn<<1|isIn
		}
		in[w], near[w] = allIn, allNear
	}
}
