// Package udp is the server's socket: gnet's event loop and ticker for receiving and waking, and a
// duplicate of its descriptor for sending from any goroutine and for receiving in batches under load.
package udp
