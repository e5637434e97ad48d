package relevance

import (
	"math/bits"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
)

// coarseFlip marks the flips of the Coarse set.
const coarseFlip = 1 << 31

// SetCoarseBeyond turns detail by distance on. An entity is fine within that distance, and stays so a little past it.
func (s *Scene) SetCoarseBeyond(distance float32) {
	s.fineWithin = [2]float32{geom.Mul(distance, distance) * stayFactor * stayFactor, geom.Mul(distance, distance)}
}

func (s *Scene) detailed() bool { return s.fineWithin[0] != 0 }

// sortByDetail decides again which of the relevant entities are coarse.
func (v *Viewer) sortByDetail(s *Scene) {
	for w, movers := range s.movers {
		for rest := movers & v.Relevant[w]; rest != 0; rest &= rest - 1 {
			place := bits.TrailingZeros64(rest)
			distance := s.position(uint32(w<<6 + place)).Sub(v.eye.Position).LengthSquared()
			far := bit(v.eye.Placed && distance > s.fineWithin[v.Coarse[w]>>place&1])
			v.Coarse[w] = v.Coarse[w]&^(1<<place) | far<<place
		}
	}
}

func (v *Viewer) settleDetail(s *Scene, tick history.Tick) {
	for w, movers := range s.movers {
		now := v.Coarse[w] & movers
		v.noteFlips(tick, w, (now^v.shownCoarse[w])&s.everShootable[w], coarseFlip)
		v.Coarse[w], v.shownCoarse[w] = now, now
	}
}

// SawCoarse reports whether a shootable entity was coarse at a recent tick.
func (v *Viewer) SawCoarse(index uint32, tick history.Tick) bool {
	return v.shownCoarse.Has(index) != v.flippedAfter(index|coarseFlip, tick)
}
