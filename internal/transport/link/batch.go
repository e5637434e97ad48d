package link

import (
	"fmt"
	"net/netip"
)

// Addr is where a datagram comes from or goes to. It is comparable.
type Addr struct {
	netip.AddrPort
	// Stream is zero for UDP. Otherwise it names a peer on another transport.
	Stream uint32
	// Local is the server's own address that the client sends to. A NAT drops answers from any other. It is
	// known only for a hello, and a peer keeps that of its hello. Zero leaves the choice to the system.
	Local netip.Addr
}

// String returns the address, followed by the stream if there is one.
func (a Addr) String() string {
	if a.Stream == 0 {
		return a.AddrPort.String()
	}
	return fmt.Sprintf("%s#%d", a.AddrPort, a.Stream)
}

// Batch holds datagrams that wait to be sent. The zero value is ready, and a batch that is reused
// stops allocating. One goroutine uses it at a time.
type Batch struct {
	bytes   []byte
	entries []batchEntry
}

type batchEntry struct {
	to         Addr
	start, end int
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	b.bytes, b.entries = b.bytes[:0], b.entries[:0]
}

// Len returns the number of datagrams.
func (b *Batch) Len() int { return len(b.entries) }

// At returns datagram i and its destination. The bytes are valid until Reset.
func (b *Batch) At(i int) (Addr, []byte) {
	e := b.entries[i]
	return e.to, b.bytes[e.start:e.end:e.end]
}

// Add appends a copy of a finished datagram, such as a gate's reply.
func (b *Batch) Add(to Addr, datagram []byte) {
	b.commit(to, append(b.bytes, datagram...))
}

// commit takes b.bytes with one more datagram appended to it.
func (b *Batch) commit(to Addr, grown []byte) {
	b.entries = append(b.entries, batchEntry{to: to, start: len(b.bytes), end: len(grown)})
	b.bytes = grown
}
