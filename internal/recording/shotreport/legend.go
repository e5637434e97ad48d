package shotreport

// drawLegend explains the marks that this scene's picture has, in one row.
func (s *scene) drawLegend(c *canvas, at dot, mesh bool) {
	swatch := func(style string) func(dot) {
		return func(d dot) { c.rect(d.plus(0, -6), 20, 12, 4, style) }
	}
	stroke := func(style string) func(dot) {
		return func(d dot) { c.line(d, d.plus(20, 0), style) }
	}
	gap, missed := "", s.missed()
	if missed != nil {
		gap = "gap: " + length(missed.past.gap)
	}
	for _, entry := range []struct {
		shown bool
		words string
		mark  func(dot)
	}{
		{len(s.figures) > 0, "as tested", swatch(pastStyle)},
		{s.struck() != nil && !s.struck().solid(), "part met", swatch(struckStyle)},
		{len(s.figures) > 0, "present", swatch(presentStyle)},
		{!mesh, "cover", swatch(coverStyle)},
		{mesh, "level, cut", stroke(sectionStyle)},
		{true, "other cover", swatch(offCoverStyle)},
		{!s.refused(), "shot", stroke(shotStyle)},
		{s.Path.Radius > 0 && !s.refused(), "radius", swatch(sweepStyle)},
		{s.travelled() < s.Path.Move.Length(), "not travelled", stroke(unflownStyle)},
		{s.Met, "stopped", func(d dot) { c.cross(d.plus(14, 0), 4) }},
		{missed != nil, gap, stroke(gapStyle)},
	} {
		if entry.shown {
			entry.mark(at)
			c.text(at.plus(26, 4), entry.words, labelStyle)
			at = at.plus(26+textWidth(entry.words, 12)+14, 0)
		}
	}
}
