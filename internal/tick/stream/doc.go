// Package stream is a session seen from outside: one [Frame] a tick, which holds what changed. Spectators
// get the frames late, and recordings get them with their inputs, as a [RecordedFrame].
//
// Capturing a frame only copies quantized words, so it costs the tick little. Whoever takes the frames
// rebuilds a history of its own from them, and codes from that.
package stream
