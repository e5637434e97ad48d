package geom

import "math"

// wide is a Vec3 in float64. A ray test subtracts squares of distances, and at 150 m float32 would
// leave nothing of a head's radius.
type wide struct{ x, y, z float64 }

func widen(v Vec3) wide { return wide{float64(v.X), float64(v.Y), float64(v.Z)} }

func (v wide) narrow() Vec3 { return Vec3{float32(v.x), float32(v.y), float32(v.z)} }

func (v wide) add(w wide) wide { return wide{v.x + w.x, v.y + w.y, v.z + w.z} }

func (v wide) sub(w wide) wide { return wide{v.x - w.x, v.y - w.y, v.z - w.z} }

func (v wide) addScaled(w wide, s float64) wide {
	return wide{v.x + float64(w.x*s), v.y + float64(w.y*s), v.z + float64(w.z*s)}
}

func (v wide) dot(w wide) float64 { return float64(v.x*w.x) + float64(v.y*w.y) + float64(v.z*w.z) }

func (v wide) cross(w wide) wide {
	return wide{
		float64(v.y*w.z) - float64(v.z*w.y),
		float64(v.z*w.x) - float64(v.x*w.z),
		float64(v.x*w.y) - float64(v.y*w.x),
	}
}

func (v wide) abs() wide { return wide{math.Abs(v.x), math.Abs(v.y), math.Abs(v.z)} }

func (v wide) taxicab() float64 { return math.Abs(v.x) + math.Abs(v.y) + math.Abs(v.z) }

// isAligned reports whether v is zero or lies along X, Y or Z.
func (v wide) isAligned() bool {
	return v.x == 0 && v.y == 0 || v.y == 0 && v.z == 0 || v.z == 0 && v.x == 0
}

func (v wide) length() float64 { return math.Sqrt(v.dot(v)) }

func (v wide) unit() wide {
	length := v.length()
	if length == 0 || !finite(length) {
		return wide{}
	}
	return wide{v.x / length, v.y / length, v.z / length}
}
