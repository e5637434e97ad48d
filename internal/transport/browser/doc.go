// Package browser carries the link's sealed packets to and from browsers, which cannot send UDP: as
// WebTransport datagrams, or as WebSocket messages. To the layers above, each connection is one more
// address, with a number in link.Addr.Stream.
package browser
