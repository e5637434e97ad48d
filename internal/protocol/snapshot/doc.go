// Package snapshot writes and reads the entities of an update. The layout, in bits:
//
//	complete     1      nothing that was due is left out
//	  first      1      if not complete: nothing shootable is left out
//	has book     1      if the packet has a baseline
//	  book              the codes that deltas of this age use from now on (codebook.go)
//	has book     1
//	  book              the codes that whole entities use from now on
//	special      list   of: kind (2), then a removal, a whole entity, or a delta with its own age
//	changed      list   of: a delta against the packet's baseline (record.go)
//	checksum     16     of the entities above, as the client should now hold them
//
//	list = count; if not zero: gap order (4), and for each entity the gap since the last index, then its record
//
// The server codes each (entity, baseline) pair once a tick in an [Encoder] and copies the bits into
// every packet that needs them. All it keeps for a client is a [Feed]: a few bit sets, and which
// entities came and went in the packets still in flight. A [Decoder] is the client's end.
package snapshot
