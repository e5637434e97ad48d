package reliable

import "github.com/retick/retick/internal/base/prefetch"

// PrefetchSend asks for the memory that sending needs, and taking an acknowledgement.
func (c *Channel) PrefetchSend() {
	if s := &c.out; cap(s.buffer) > 0 {
		prefetch.Slice(s.buffer[max(s.head, len(s.buffer)-256):min(len(s.buffer)+64, cap(s.buffer))])
		prefetch.Slice(s.flights[:min(len(s.flights)+1, cap(s.flights))])
	}
}
