package spectate

import (
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/stream"
)

// A Delay holds a game's frames back by a number of ticks.
type Delay struct {
	frames []stream.Frame // a ring
	count  int
}

// NewDelay returns an empty delay.
func NewDelay(ticks history.Tick) *Delay { return &Delay{frames: make([]stream.Frame, ticks+1)} }

// Pass captures the game's newest tick, and returns the frame that is now old enough, or nil. That lasts
// until the next call.
func (d *Delay) Pass(g *game.Game) *stream.Frame {
	d.frames[d.count%len(d.frames)].Capture(g, d.count == 0)
	if d.count++; d.count < len(d.frames) {
		return nil
	}
	return &d.frames[d.count%len(d.frames)]
}
