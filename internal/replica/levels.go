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

// LevelName is that of the level being shown, or empty.
func (c *Client) LevelName() string {
	if c.game == nil {
		return ""
	}
	return c.game.LevelName()
}

// NextLevel is the name of the level that is announced, or empty.
func (c *Client) NextLevel() string {
	if c.game == nil {
		return ""
	}
	return c.game.Rules().Levels.Name(c.game.State().Level.Next - 1)
}

// SetLoading says whether the server should wait with the next level.
func (c *Client) SetLoading(loading bool) { c.loader.loading = loading }

// Arrived reports whether the picture has come to hold the player's surroundings.
func (c *Client) Arrived() bool { return c.playing && c.interpolator.arrival.done }
