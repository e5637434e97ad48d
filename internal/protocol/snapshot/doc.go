// Package snapshot writes and reads the entities of an update, as deltas against the last snapshot that the client
// acknowledged: the baseline. A snapshot with no baseline is a full snapshot. The layout, in bits:
//
//	complete         1     nothing that was due is left out
//	  first          1     if not complete: nothing shootable is left out
//	code tables            each behind a bit: the codes that deltas of this age, coarse ones and full states use from now on
//	has roster       1     if the packet has a baseline
//	  roster               for each entity that the baseline named: a delta against it, a removal, or a code to skip it
//	special          list  of: kind (2), then a removal, a full state, or a delta against an older or a provisional base
//	changed          list  of: a delta against the packet's baseline
//	checksum         16    of the entities above, as the client should now hold them
//	offered table          behind a bit: the codes of another age, for provisional deltas
//
//	list       = count; if not zero: gap order (4), and for each entity the gap since the last index, then its record
//	delta      = each rare field that changed, behind a one; a zero; the residual of every frequent field
//	full state = generation, a bit for each component, and a bit for how the fields follow: as a delta from zeros, or plainly
//
// An entity that a packet does not name is unchanged, as in Quake III and Source. Unlike there, a delta has no bit
// for each field: a field is sent as its residual, the error of a prediction, in a code that is fitted to the match.
// docs/formats/protocol.md has enough to write a parser from. Recordings use a [Dialect] with no rosters and no offered tables.
//
// The server keeps no snapshots for each client. An [Encoder] codes each (entity, baseline) pair once a tick, and
// copies the bits into every packet that needs them. A client costs only its [AckState]: a few bit sets, and which
// entities were named, came and went in the packets still in flight. A [Decoder] is the client's end.
//
//	What the client has, and what is due   ackstate.go, sentpacket.go, secrets.go
//	Putting a packet together              packet.go, selection.go, roster.go, slot.go, list.go
//	When not all fits                      priority.go, chosen.go
//	Which record an entity gets            choice.go, provisional.go, detail.go
//	Coding each record once                encoder.go, coder.go, coding.go, cache.go, resting.go
//	A record's bits                        record.go, codetable.go, code.go
//	Predicting a field                     model.go, drift.go
//	Fitting and sending the code tables    tuner.go, fit.go, senttables.go, receivedtables.go
package snapshot
