// Package link turns datagrams into authenticated connections.
//
// A backend calls [Issue] and hands the [Ticket] to a client, which passes it to [Dial] and drives
// the resulting [Conn]. The server feeds every datagram to a [Gate], which yields a [Peer] for each
// client that completes the handshake. docs/formats/link.md gives the bytes.
//
// The package does no I/O, starts no goroutine and reads no clock. Time is an argument, measured on
// any monotonic clock, and randomness comes from the caller, so a seeded run repeats exactly.
package link
