package replica

import (
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/schema"
)

// A levelLoader tells the server when the program is ready for the level that is announced.
type levelLoader struct {
	// loading is the program's word.
	loading bool
	// seen is the state that the last frame showed, and answered the last one that the server was told of.
	seen, answered wire.Level
}

// answer runs once a frame. It lets a frame pass after an announcement, in which the program can say that it is loading.
func (l *levelLoader) answer(c *Client) {
	level := c.game.State().Level.Level
	if level.Next != 0 && level == l.seen && level != l.answered && !l.loading && !c.Spectating() {
		loaded := game.Loaded{Next: uint16(level.Next), Switches: level.Switches}
		// After an error the next frame tries again.
		if c.SendCommand(c.game.Rules().Levels.LoadedCommand, schema.ValueOf(&loaded)) == nil {
			l.answered = level
		}
	}
	l.seen = level
}
