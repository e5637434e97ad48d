package bulk

import (
	"github.com/retick/retick/internal/base/patch"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A Coder makes each patch once for all the senders that need it at about the same time. The zero value is ready.
type Coder struct {
	encoder patch.Encoder
	// recent is what was asked for since the tick begun, and earlier what was in the period before.
	recent, earlier map[pair][]byte
	begun           history.Tick
}

type pair struct{ from, to *schema.Blob }

// period is how many ticks a patch is kept for, at least.
const period = 16

// patch returns bytes that never change. From may be nil.
func (c *Coder) patch(from, to *schema.Blob, now history.Tick) []byte {
	if c.recent == nil || now-c.begun >= period || now < c.begun {
		c.recent, c.earlier, c.begun = map[pair][]byte{}, c.recent, now
	}
	key := pair{from, to}
	made := c.recent[key]
	if made == nil {
		made = c.earlier[key]
	}
	if made == nil && from == nil {
		made = c.encoder.Append(nil, nil, to.Bytes)
	} else if made == nil {
		made = c.encoder.Append(nil, from.Bytes, to.Bytes)
	}
	c.recent[key] = made
	return made
}
