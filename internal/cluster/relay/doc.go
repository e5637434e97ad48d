// Package relay carries a session's delayed picture to other servers, which serve spectators from it. An
// [Outlet] on the host codes each tick once, and a [Decoder] on each relay turns that back into frames. What
// lies between may lose messages, so one a second is a key frame, at which a relay can begin or recover.
//
//	message = kind | body | CRC-32 of both
//	frame   = tick | skew | events | viewpoints | snapshot
//	end     = reason | detail
//
// Only what any spectator may see is coded, and only once it is as old as the delay. Neither a relay nor
// anyone who overhears it ever holds more.
package relay
