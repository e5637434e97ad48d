// Package turns is the wire format of the input-only mode. A [Coder] codes what enters each tick. The newest turns ride in
// every update until they are acknowledged. Those that do not fit, and the state that a client starts from, go in pieces over
// a stream beside the updates. A client answers with a [Report]. docs/formats/protocol.md gives the bits.
package turns
