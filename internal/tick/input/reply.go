package input

import (
	"slices"
	"sync"

	"github.com/retick/retick/internal/game"
)

// maxReplyBytes bounds what one tick decodes and records. The rest waits for the next.
const maxReplyBytes = 4 * game.MaxCallBytes

// Replies holds the backend's replies until the next tick. There is at most one for each outstanding call.
type Replies struct {
	mu      sync.Mutex
	waiting []game.Reply
}

// Post hands a reply to the next tick, from any goroutine.
func (r *Replies) Post(reply game.Reply) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = append(r.waiting, reply)
}

// take returns a tick's replies, in the last tick's list.
func (r *Replies) take(list []game.Reply) []game.Reply {
	clear(list)
	r.mu.Lock()
	defer r.mu.Unlock()
	n := 0
	for size := 0; n < len(r.waiting) && size < maxReplyBytes; n++ {
		size += len(r.waiting[n].Body)
	}
	list = append(list[:0], r.waiting[:n]...)
	r.waiting = slices.Delete(r.waiting, 0, n)
	return list
}
