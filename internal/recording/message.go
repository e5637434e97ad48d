package recording

import (
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
)

// messages codes a tick's commands, or its messages from outside: each is a player, one of the types, and
// that type's words.
func (c *causes) messages(all *[]game.Message, types []*schema.Type) {
	list(&c.codec, all, func(m *game.Message) {
		number(&c.codec, &m.Player, 0)
		number(&c.codec, &m.Type, 0)
		if c.refuse(m.Type >= 0 && m.Type < len(types)); c.reading() && c.r.Failed() {
			return
		}
		if c.reading() {
			start := len(c.inputs)
			c.inputs = append(c.inputs, make([]int32, len(types[m.Type].Words))...)
			m.Words = c.inputs[start:]
			c.refuse(len(c.inputs) <= maxSegmentWords)
		}
		for i := range m.Words {
			number(&c.codec, &m.Words[i], 0)
		}
	})
}
