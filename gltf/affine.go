package gltf

import (
	"errors"
	"math"

	"github.com/retick/retick/geom"
)

// mul is this package's only product of floats. Its conversion forbids a fused multiply-add, which would round
// differently on some processors, and so give a client another mesh than its server's.
func mul(a, b float64) float64 { return float64(a * b) }

// A vector is wider than a geom.Vec3, so that a corner is rounded once, however deep its node lies.
type vector [3]float64

func (v vector) scale(s float64) vector { return vector{mul(v[0], s), mul(v[1], s), mul(v[2], s)} }

func (v vector) addScaled(w vector, s float64) vector {
	return vector{v[0] + mul(w[0], s), v[1] + mul(w[1], s), v[2] + mul(w[2], s)}
}

func (v vector) dot(w vector) float64 { return mul(v[0], w[0]) + mul(v[1], w[1]) + mul(v[2], w[2]) }

func (v vector) cross(w vector) vector {
	return vector{mul(v[1], w[2]) - mul(v[2], w[1]), mul(v[2], w[0]) - mul(v[0], w[2]), mul(v[0], w[1]) - mul(v[1], w[0])}
}

func (v vector) unit() (_ vector, ok bool) {
	length := math.Sqrt(v.dot(v))
	return v.scale(1 / length), length > 0 && length <= math.MaxFloat64
}

// narrow fails for a point that is too far away, or not a number.
func (v vector) narrow() (_ geom.Vec3, ok bool) {
	return geom.Vec3{X: float32(v[0]), Y: float32(v[1]), Z: float32(v[2])},
		math.Abs(v[0]) <= maxMetres && math.Abs(v[1]) <= maxMetres && math.Abs(v[2]) <= maxMetres
}

// An affine transform is where it takes the three axes and the origin.
type affine struct{ x, y, z, origin vector }

var identity = affine{x: vector{1, 0, 0}, y: vector{0, 1, 0}, z: vector{0, 0, 1}}

// fromMatrix takes 16 numbers, column by column.
func fromMatrix(m []float64) (affine, error) {
	if math.Abs(m[3])+math.Abs(m[7])+math.Abs(m[11])+math.Abs(m[15]-1) > 1e-3 {
		return affine{}, errors.New("the matrix's last row is not 0, 0, 0, 1; glTF lists a matrix column by column")
	}
	return affine{vector(m[0:3]), vector(m[4:7]), vector(m[8:11]), vector(m[12:15])}, nil
}

// fromTRS scales, then rotates, then translates. The quaternion may have any length, as a quantized one does.
func fromTRS(translation vector, rotation [4]float64, scale vector) (affine, error) {
	v, w := vector(rotation[:3]), rotation[3]
	squared := v.dot(v) + mul(w, w)
	if squared < 1e-12 || squared > 1e12 {
		return affine{}, errors.New("the rotation is not a quaternion of length 1")
	}
	turn := func(axis vector) vector {
		swing := v.cross(axis).scale(2 / squared)
		return axis.addScaled(swing, w).addScaled(v.cross(swing), 1)
	}
	return affine{turn(identity.x).scale(scale[0]), turn(identity.y).scale(scale[1]), turn(identity.z).scale(scale[2]), translation}, nil
}

func (a *affine) direction(v vector) vector {
	return a.x.scale(v[0]).addScaled(a.y, v[1]).addScaled(a.z, v[2])
}

func (a *affine) point(v vector) vector { return a.direction(v).addScaled(a.origin, 1) }

// times returns the transform that is b followed by a.
func (a *affine) times(b affine) affine {
	return affine{a.direction(b.x), a.direction(b.y), a.direction(b.z), a.point(b.origin)}
}

func (a *affine) mirrors() bool { return a.x.cross(a.y).dot(a.z) < 0 }

// rotation keeps the Z axis, and the Y axis as nearly as it can. That is what matters of a marker, and is still
// defined under a mirror or a shear. If a scale of zero has flattened either axis, it is the identity.
func (a *affine) rotation() geom.Quat {
	z, hasZ := a.z.unit()
	x, hasX := a.y.cross(z).unit()
	if !hasZ || !hasX {
		return geom.Quat{W: 1}
	}
	y := z.cross(x)
	// Each row is the quaternion times four times one of its own components. The largest loses the least to rounding.
	rows := [4][4]float64{
		{1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]},
		{x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]},
		{z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]},
		{y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]},
	}
	best := 3
	for i := range 3 {
		if rows[i][i] > rows[best][best] {
			best = i
		}
	}
	q := rows[best]
	return geom.Quat{X: float32(q[0]), Y: float32(q[1]), Z: float32(q[2]), W: float32(q[3])}.Normalize()
}
