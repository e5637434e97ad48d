package snapshot

import "github.com/retick/retick/internal/state/schema"

// MaxRecordBits is the most that one entity takes.
const MaxRecordBits = schema.MaxEntityBits

// kind is what a record says. The first four go on the wire, in the special list.
type kind uint8

const (
	removed   kind = iota // the index is empty for this client
	entered               // the full state of an entity that the client did not have
	refreshed             // that of one that it has, but with no baseline in common
	older                 // a delta against an earlier tick than the packet's baseline
	changed               // a delta against the packet's baseline
	// provisional is a delta against a state that the client may not have. Its low bits are those of older, which it is on the wire, with no extra age.
	provisional = changed | older
)

const (
	kindBits     = 2
	gapOrderBits = 4
	checksumBits = 16
	// The Exp-Golomb orders of the counts in a packet.
	listOrder       = 0
	ageOrder        = 3
	agoOrder        = 1
	sizeOrder       = 5
	generationOrder = 1
)

// Coverage says what the absence of an entity from a packet means.
type Coverage uint8

const (
	// Partial means nothing: the entity may have changed and not fitted.
	Partial Coverage = iota
	// FirstOnly means that it is unchanged if it is shootable.
	FirstOnly
	// Complete means that it is unchanged.
	Complete
)

// hash summarizes an entity as a client sees it. The terms are independent, so the processor works on
// several at once, and each multiplier is odd, so a single wrong word always changes the sum.
func hash(index, generation uint32, layout *schema.Layout, words []int32) uint32 {
	const odd, stride = 0x9E3779B1, 0x3C6EF372
	sum := index*0x85EBCA6B + generation*0xC2B2AE35 + uint32(layout.Mask)*0x27D4EB2F + uint32(layout.Mask>>32)*0x165667B1
	multiplier := uint32(odd)
	for _, word := range words[:len(layout.Words)] {
		sum += uint32(word) * multiplier
		multiplier += stride
	}
	sum = (sum ^ sum>>16) * odd
	return sum ^ sum>>15
}

func fold(sum uint32) uint32 { return uint32(uint16(sum ^ sum>>16)) }
