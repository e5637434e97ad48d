package bridge

import (
	"encoding/binary"
	"math"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// numbers is the memory of a Float64Array.
type numbers []byte

const numberSize = 8

func (n *numbers) add(values ...float64) {
	for _, v := range values {
		*n = binary.LittleEndian.AppendUint64(*n, math.Float64bits(v))
	}
}

func (n *numbers) addVector(v geom.Vec3) { n.add(float64(v.X), float64(v.Y), float64(v.Z)) }

// beginList adds a length of zero, and returns its place for count.
func (n *numbers) beginList() int {
	n.add(0)
	return len(*n) - numberSize
}

func (n numbers) count(list int) {
	length := math.Float64frombits(binary.LittleEndian.Uint64(n[list:]))
	binary.LittleEndian.PutUint64(n[list:], math.Float64bits(length+1))
}

// next takes the first number off. Past the end, and in place of NaN, there are zeros.
func (n *numbers) next() float64 {
	if len(*n) < numberSize {
		return 0
	}
	v := math.Float64frombits(binary.LittleEndian.Uint64(*n))
	if *n = (*n)[numberSize:]; math.IsNaN(v) {
		return 0
	}
	return v
}

// id fits an entity into the 53 bits that a JavaScript number holds exactly.
func id(e ecs.Entity) float64 { return float64(e.Generation())*schema.MaxEntities + float64(e.Index()) }

func entityOf(id float64) ecs.Entity {
	n := uint64(min(max(id, 0), 1<<53))
	return ecs.Entity(store.MakeEntity(uint32(n%schema.MaxEntities), uint32(n/schema.MaxEntities)))
}

func flag(on bool) float64 {
	if on {
		return 1
	}
	return 0
}
