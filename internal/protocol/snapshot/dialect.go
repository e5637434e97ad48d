package snapshot

// A Dialect is what both ends must agree on beside the schema. The zero value is the one that recordings and relays use,
// so its layout must never change.
type Dialect struct {
	// Rosters lets a packet go through the entities that its baseline named, with no indexes.
	Rosters bool
	// CoarseStep is that of the positions in an Interest's Coarse, in metres. Zero sends all at full precision.
	CoarseStep float32
}

// ForClients is the dialect of the protocol.
func ForClients(coarseStep float32) Dialect { return Dialect{Rosters: true, CoarseStep: coarseStep} }

func (d Dialect) detailed() bool { return d.CoarseStep != 0 }

// checksumTerm is what an entity's hash adds to the checksum. With rosters it is folded before, so that it fits a slot.
func (d Dialect) checksumTerm(hash uint32) uint32 {
	if d.Rosters {
		return fold(hash)
	}
	return hash
}

func (d Dialect) checksum(sum uint32) uint64 {
	if d.Rosters {
		return uint64(uint16(sum))
	}
	return uint64(fold(sum))
}
