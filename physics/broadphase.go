package physics

import (
	"math"
	"slices"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/spatial"
)

// A pair is the indexes of two bodies, the lower first.
type pair uint64

func (p pair) first() int32  { return int32(p >> 32) }
func (p pair) second() int32 { return int32(uint32(p)) }

// A broadPhase finds the bodies that may meet in a tick.
type broadPhase struct {
	grid    spatial.Grid
	points  []spatial.Point
	spans   [][]spatial.Point
	proxies []proxy
	found   []pair
}

// A proxy is half the size of a body's bounds, and the greater of its two that are level with the ground.
type proxy struct {
	half  geom.Vec3
	reach float32
}

// pairs returns them in ascending order, which does not depend on what other bodies there are. A client that knows only some so
// solves those in the server's order.
func (bp *broadPhase) pairs(bodies []body) []pair {
	bp.points, bp.proxies, bp.found = bp.points[:0], bp.proxies[:0], bp.found[:0]
	var total float32
	for i := range bodies {
		bounds := bodies[i].bounds
		half := bounds.Half()
		reach := max(half.X, half.Z)
		bp.points, bp.proxies = append(bp.points, spatial.Point{Position: bounds.Center(), ID: uint32(i)}), append(bp.proxies, proxy{half, reach})
		total += reach
	}
	bp.grid.Build(bp.points, total/float32(len(bodies)))
	for i := range bp.proxies {
		// The larger of two finds the smaller, so that one huge body does not widen every search.
		a, center := bp.proxies[i], bp.points[i].Position
		bp.spans = bp.grid.Around(center, geom.Mul(2, a.reach), bp.spans[:0])
		for _, span := range bp.spans {
			for _, p := range span {
				j, b, apart := int(p.ID), &bp.proxies[p.ID], p.Position.Sub(center)
				// One branch for the three axes, since nothing could foresee the outcome of each.
				room := a.half.Add(b.half)
				if overlaps(apart.X, room.X)&overlaps(apart.Y, room.Y)&overlaps(apart.Z, room.Z) != 0 &&
					(b.reach < a.reach || b.reach == a.reach && j > i) && meet(&bodies[i], &bodies[j]) {
					bp.found = append(bp.found, pair(min(i, j))<<32|pair(max(i, j)))
				}
			}
		}
	}
	slices.Sort(bp.found)
	return bp.found
}

// overlaps is 1 if a distance, either way, is less than some room.
func overlaps(distance, room float32) uint32 {
	return (math.Float32bits(distance)&^(1<<31) - math.Float32bits(room)) >> 31
}

// meet reports whether two bodies have anything to do with each other.
func meet(a, b *body) bool {
	return a.layer&b.ignores|b.layer&a.ignores == 0 && (a.role != b.role || a.role == dynamic)
}
