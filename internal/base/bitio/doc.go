// Package bitio reads and writes streams of bits, least significant bit first, and the two
// variable-length number codes that the protocol is built from.
package bitio
