// Package recording writes and reads the files that hold a session: what its world was at each tick, and
// everything that entered its simulation. A file describes itself, so it is read without the game's code.
// docs/formats/recording.md gives the format. In short:
//
//	file   = "RETICK\r\n" | version | header chunk | segment chunks | end chunk
//	chunk  = marker | kind | first tick | ticks | length | checksum of the body | checksum of all that | body
//
// A segment is a second of ticks and begins with a key frame, so each can be read alone: a reader seeks by
// them, and goes on at the next after damage. The chunks are the same in every version of the format. The version
// says how a segment's body is coded, and each has a reader that never changes. Package v1 has those of
// versions 1 and 2, which differ by one flag.
package recording
