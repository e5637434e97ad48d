// Package bulk sends the blobs of the components that have a bulk: slices, maps, and what is too large for a packet. It
// needs a stream that is reliable and in order, so each version is a patch on the last one sent, however old that is.
//
//	message = the entity's index, a byte with the component in its low six bits and the kind above, and then by kind:
//	  drop     nothing; the receiver forgets the blob, and any parts
//	  part     the next bytes of a patch that is too long for one message
//	  whole    the entity's generation, the version's tick, and the last bytes of a patch on nothing
//	  change   the ticks since the version before, and the last bytes of a patch on that
//
// Numbers are unsigned varints, and package patch has the format of a patch. A receiver applies one only when it has all of
// it, so nobody sees half of a change. A version that is outdated before its turn has come is never sent.
package bulk

type kind byte

const (
	drop kind = iota << componentBits
	part
	whole
	change
)

const componentBits = 6
