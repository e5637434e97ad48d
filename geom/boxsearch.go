package geom

// boxSearch finds the first hit of one sweep in a boxGrid.
type boxSearch struct {
	boxPath
	// reach is half, and a margin that keeps rounding from hiding a box that the sweep would hit.
	reach Vec3
	// region bounds the part of the path that is being searched. It rejects most boxes cheaply.
	region Box

	firstHit
}

func (s *boxSearch) run(g *boxGrid) {
	margin := Mul(Sqrt(s.from.LengthSquared()+s.move.LengthSquared()+s.half.LengthSquared()), 1.0/(1<<19))
	s.reach = s.half.Add(Vec3{margin, margin, margin})
	s.focus(s.from, s.from.Add(s.move))
	s.test(g.broad)

	z0, z1 := g.z.cell(s.region.Min.Z), g.z.cell(s.region.Max.Z)
	if z1-z0 > 1 && s.move.Z != 0 {
		s.followRows(g, z0, z1)
		return
	}
	x0, x1 := g.x.cell(s.region.Min.X), g.x.cell(s.region.Max.X)
	for z := z0; z <= z1; z++ {
		s.test(g.row(z, x0, x1))
	}
}

// followRows searches a long path row by row from its start, and in each row only the cells that
// the path crosses, until the rows lie beyond the best hit.
func (s *boxSearch) followRows(g *boxGrid, z0, z1 int) {
	z, step := z0, 1
	if s.move.Z < 0 {
		z, step = z1, -1
	}
	for ; z0 <= z && z <= z1; z += step {
		enter, exit := s.crossing(g.z.extent(z))
		if s.contact != missed && enter > s.hit.Fraction {
			return
		}
		s.focus(s.from.AddScaled(s.move, enter), s.from.AddScaled(s.move, exit))
		s.test(g.row(z, g.x.cell(s.region.Min.X), g.x.cell(s.region.Max.X)))
	}
}

// crossing returns the fractions of the move between which the mover reaches into lo..hi along Z.
func (s *boxSearch) crossing(lo, hi float64) (enter, exit float32) {
	from, move, reach := float64(s.from.Z), float64(s.move.Z), float64(s.reach.Z)
	return ordered(clampUnit((lo-reach-from)/move), clampUnit((hi+reach-from)/move))
}

func clampUnit(t float64) float32 {
	if t > 1 {
		return 1
	}
	if t > 0 {
		return float32(t)
	}
	return 0
}

// focus sets the region to hold the mover on its way from a to b.
func (s *boxSearch) focus(a, b Vec3) {
	a.X, b.X = ordered(a.X, b.X)
	a.Y, b.Y = ordered(a.Y, b.Y)
	a.Z, b.Z = ordered(a.Z, b.Z)
	s.region.Min, s.region.Max = a.Sub(s.reach), b.Add(s.reach)
}

func ordered(a, b float32) (lo, hi float32) {
	if a > b {
		return b, a
	}
	return a, b
}

func (s *boxSearch) test(listings []listing) {
	for i := range listings {
		l := &listings[i]
		if !l.meets(&s.region) {
			continue
		}
		hit, touch := l.sweep(&s.boxPath)
		s.offer(hit, touch, l.order)
	}
}
