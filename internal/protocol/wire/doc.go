// Package wire is what a client and a session say to each other inside the link's sealed packets: the
// greetings, the input packet and the head of an update. docs/formats/protocol.md gives the bits.
package wire
