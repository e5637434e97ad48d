// Package reliable delivers messages once and in order over packets that may be lost, repeated or
// reordered.
//
// Each direction is a stream of bytes in which every message follows its length, so a large message
// spans packets with no further machinery. A [Channel] adds one section to each outgoing packet and
// reads one from each incoming packet. It knows nothing of connections and so outlives them.
// docs/formats/link.md gives the bytes.
//
// A [PipeWriter] and a [PipeReader] are a one-way stream that wastes less of a lossy link, for bulk data.
package reliable
