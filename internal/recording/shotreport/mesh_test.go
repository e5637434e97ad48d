package shotreport_test

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

func on(triangles ...geom.Triangle) shots.Scenery {
	return shots.Scenery{Shapes: firingRange().Shapes, Cover: shots.CoverOf(geom.NewMesh(triangles...))}
}

func wallAt(x float32) geom.Triangle {
	return geom.Triangle{vec(x, -50, -50), vec(x, -50, 50), vec(x, 50, 0)}
}

// stoppedAt is a shot from the origin that the level stopped.
func stoppedAt(point geom.Vec3) shots.Record {
	return with(fire(ray(geom.Vec3{}, point)), func(r *shots.Record) {
		r.Met, r.Outcome, r.Hit = true, shots.MetLevel, rewind.Hit{Point: point, Distance: point.Length()}
	})
}

// A panel's section is the first path in it with round joins, and the cross comes after.
var sectionAndCross = regexp.MustCompile(`(?s)<path d="(M[^"]*Z)"[^>]*linejoin.*?<path d="M(\S+) [^"]*" stroke="#fcfcfa"`)

func TestShotStopsOnTheLineOfWhatItMet(t *testing.T) {
	aside := geom.Triangle{vec(5, 30, 30), vec(6, 30, 30), vec(5, 31, 30)}
	floor := geom.Triangle{vec(-50, -3, -50), vec(-50, -3, 50), vec(90, -3, 0)}
	// The panels are from above and from the side, first wide and then close.
	for _, c := range []struct {
		met    geom.Triangle
		point  geom.Vec3
		panels []int
	}{
		{wallAt(10), vec(10, 0, 0), []int{0, 1, 2, 3}},
		{wallAt(10), vec(10, 8, 0), []int{0, 1, 2, 3}},
		{floor, vec(10, -3, 0), []int{0, 2}},
	} {
		svg, words := picture(t, on(c.met, aside), stoppedAt(c.point))
		assert.NotContains(t, words, "left out")
		panels := sectionAndCross.FindAllStringSubmatch(svg, 4)
		require.Len(t, panels, 4)
		for _, i := range c.panels {
			cross, _ := strconv.ParseFloat(panels[i][2], 64)
			for _, corner := range regexp.MustCompile(`[ML](\S+) `).FindAllStringSubmatch(panels[i][1], -1) {
				x, _ := strconv.ParseFloat(corner[1], 64)
				assert.InDelta(t, cross+3.25, x, 1.2, "an arm of the cross is 2.5 to 4 pixels")
			}
		}
	}
}

func TestAnyShotIsDrawnInAnyMesh(t *testing.T) {
	scenery := on(wallAt(10), geom.Triangle{vec(-3e38, 0, -3e38), vec(3e38, 0, -3e38), vec(0, 1, 3e38)}, geom.Triangle{vec(0, 1, 5), vec(3e38, 3e38, 0), vec(1, 1, -3e38)})
	for _, s := range append(samples(), sample{record: stoppedAt(vec(0, -5, 0))}, sample{}) {
		_, words := picture(t, scenery, s.record)
		assert.Contains(t, words, "level, cut", s.name)
	}
}

func TestPictureSaysWhatItLeavesOut(t *testing.T) {
	var walls []geom.Triangle
	for i := range 30_000 {
		walls = append(walls, wallAt(float32(i)/1000))
	}
	svg, words := picture(t, on(walls...), headShot())
	assert.Contains(t, words, "Some of the level is left out")
	assert.Less(t, len(svg), 1_000_000)

	_, words = picture(t, shots.Scenery{Cover: shots.CoverOf(geom.Box{})}, headShot())
	assert.Contains(t, words, "neither a geom.Boxes nor a geom.Surface")
}
