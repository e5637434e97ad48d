package wire

import (
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/state/history"
)

// Prefetch asks for the memory that writing a tick against a baseline will need.
func (x *ExactRing) Prefetch(base, tick history.Tick) {
	for _, i := range [...]int{x.slot(base), x.slot(tick)} {
		prefetch.Of(&x.ticks[i])
		prefetch.Slice(x.state(i))
	}
}
