package snapshot

import "math"

// cost is the bits that a frequent field's codes spend on a sample, digits aside.
func (h *frequentField) cost(counts *[contexts][lengths]uint16) int {
	total := 0
	for context := range counts {
		total += h.shapes[context].cost(counts[context][:])
	}
	return total
}

func fitField(global int, counts *[contexts][lengths]uint16) (word frequentField, cost int) {
	word.global = global
	var last shape
	for context := range counts {
		var spent int
		last, spent = fitShape(&counts[context], last)
		word.shapes[context], cost = last, cost+spent
	}
	return word, cost
}

// fitShape climbs from a first guess, one parameter at a time. It keeps the shape of the context
// before unless another pays for its own description.
func fitShape(counts *[lengths]uint16, last shape) (shape, int) {
	used, peak := 0, 1
	for length, n := range counts {
		if n > 0 {
			used = length + 1
		}
		if length > 0 && n > counts[peak] {
			peak = length
		}
	}
	if used == 0 {
		return last, 0
	}
	best, least := makeShape(peak, 2, 0), math.MaxInt
	try := func(s shape) {
		if cost := s.cost(counts[:used]); cost < least {
			best, least = s, cost
		}
	}
	for range 2 {
		from := best
		for zero := range zeroRanks {
			try(makeShape(from.peak(), from.spread(), zero))
		}
		from = best
		for peak := max(from.peak()-1, 1); peak <= min(from.peak()+1, lengths-1); peak++ {
			for spread := 1; spread <= spreads; spread++ {
				try(makeShape(peak, spread, int(from>>7)))
			}
		}
	}
	if kept := last.cost(counts[:used]); kept <= least+shapeBits {
		return last, kept
	}
	return best, least
}

func (s shape) cost(counts []uint16) int {
	total, words := 0, allCodes().of(s).words[:len(counts)]
	for length, n := range counts {
		total += int(n) * int(words[length]&31)
	}
	return total
}
