// Package dial runs a client's core on the real clock and a UDP socket of its own. It is client.Dial, with
// the extras that a load generator needs: an impaired link, and a report of what reaches the socket.
package dial
