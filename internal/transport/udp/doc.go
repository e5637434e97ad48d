// Package udp is the server's socket. gnet binds it and runs the event loop that receives. A duplicate of its
// descriptor serves for sending from any goroutine, and on Linux for receiving in batches under load.
// On Windows it is an ordinary socket of package net, which a goroutine reads.
package udp
