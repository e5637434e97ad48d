package link

import "github.com/retick/retick/internal/base/prefetch"

// PrefetchSeal asks for the key that Seal will need.
func (p *Peer) PrefetchSeal() { prefetch.Behind(p.sealer.send) }

// PrefetchRoom asks for the memory that the next datagram will be written to.
func (b *Batch) PrefetchRoom() {
	if n := len(b.entries); n > 0 {
		last := &b.entries[n-1]
		prefetch.Tail(b.bytes, last.end-last.start)
	}
}
