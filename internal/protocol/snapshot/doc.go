// Package snapshot writes and reads the entities of an update, as deltas against the last snapshot that the client
// acknowledged: the baseline. A snapshot with no baseline is a full snapshot. The layout, in bits:
//
//	complete         1     nothing that was due is left out
//	  first          1     if not complete: nothing shootable is left out
//	has code table   1     if the packet has a baseline
//	  code table           the codes that deltas of this age use from now on
//	has code table   1     if it also is of a game with detail by distance
//	  code table           the same for coarse deltas
//	has code table   1
//	  code table           the codes that full states use from now on
//	special          list  of: kind (2), then a removal, a full state, or a delta against an older or a provisional base
//	changed          list  of: a delta against the packet's baseline
//	checksum         16    of the entities above, as the client should now hold them
//
//	list       = count; if not zero: gap order (4), and for each entity the gap since the last index, then its record
//	delta      = each rare field that changed, behind a one; a zero; the residual of every frequent field
//	full state = generation, a bit for each component, and a bit for how the fields follow: as a delta from zeros, or plainly
//
// An entity that a packet does not name is unchanged, as in Quake III and Source. Unlike there, a delta has no bit
// for each field: a field is sent as its residual, the error of a prediction, in a code that is fitted to the match.
// docs/protocol.md has enough to write a parser from.
//
// The server keeps no snapshots for each client. An [Encoder] codes each (entity, baseline) pair once a tick, and
// copies the bits into every packet that needs them. A client costs only its ack state, a [AckState]: a few bit sets,
// and which entities came and went in the packets still in flight. A [Decoder] is the client's end.
//
//	What the client has, and what is due   ackstate.go, sentpacket.go
//	Putting a packet together              packet.go, list.go; priority.go when not all fits
//	Spending less on an entity             provisional.go, detail.go
//	Coding each record once                encoder.go, coding.go, cache.go, resting.go
//	A record's bits                        record.go, codetable.go, code.go
//	Predicting a field                     model.go, drift.go
//	Fitting the code tables                tuner.go, fit.go
package snapshot
