package shotreport

import (
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/rewind"
)

// approach returns the points of a path's line and of a shape that are closest to each other. The
// picture needs them to mark a gap; the gap's size comes from [geom.Shape.Gap], which is exact.
func approach(path rewind.Path, shape geom.Shape) (onPath, onShape geom.Vec3) {
	at := func(fraction float32) geom.Vec3 { return path.From.AddScaled(path.Move, fraction) }
	// The distance to a convex shape has one valley along a line, so a third can go in each round.
	lo, hi := float32(0), float32(1)
	for range 48 {
		if third := (hi - lo) / 3; shape.Distance(at(lo+third)) <= shape.Distance(at(hi-third)) {
			hi -= third
		} else {
			lo += third
		}
	}
	onPath = at(lo)
	slope := func(offset geom.Vec3) float32 {
		return shape.Distance(onPath.Add(offset)) - shape.Distance(onPath.Sub(offset))
	}
	const offset = 0.01
	away := geom.Vec3{X: slope(geom.Vec3{X: offset}), Y: slope(geom.Vec3{Y: offset}), Z: slope(geom.Vec3{Z: offset})}
	return onPath, onPath.AddScaled(away.Normalize(), -shape.Distance(onPath))
}
