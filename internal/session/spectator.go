package session

import (
	"slices"
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/session/spectate"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/clock"
	"github.com/retick/retick/internal/tick/serialize"
	"github.com/retick/retick/internal/tick/stream"
	"github.com/retick/retick/internal/transport/link"
)

// spectators shows a session's frames, late, to those who look on. It costs nothing until the first comes, who then
// waits for the delay to fill.
type spectators struct {
	game       *game.Game
	clock      *clock.Clock
	writer     *serialize.Writer
	delayTicks history.Tick

	delay *spectate.Delay
	view  *spectate.View
	// attended is the last tick with a spectator.
	attended history.Tick
	// exact names the followed entity, where a player's update names the controlled one.
	exact []int32
}

// linger keeps the delay filled for a spectator who comes soon after the last has left.
const linger = time.Minute

func (sp *spectators) open() {
	sp.view, sp.exact = spectate.NewView(sp.game), make([]int32, sp.game.Rules().Exact.Words)
}

// serve passes the tick that has just run through the delay.
func (sp *spectators) serve(all []*slot, out *link.Batch) {
	now := sp.game.Now()
	if slices.ContainsFunc(all, (*slot).spectator) {
		if sp.attended = now; sp.delay == nil {
			sp.delay = spectate.NewDelay(sp.delayTicks)
			sp.open()
		}
	} else if sp.delay == nil || now-sp.attended > sp.game.Terms().Rate.Ticks(linger) {
		sp.delay, sp.view = nil, nil
		return
	}
	sp.show(sp.delay.Pass(sp.game), all, out)
}

// show sends a frame, which may be nil, to the slots of spectators.
func (sp *spectators) show(frame *stream.Frame, all []*slot, out *link.Batch) {
	if frame != nil {
		sp.view.Show(frame)
	}
	for _, sl := range all {
		switch {
		case !sl.spectator():
		case frame != nil:
			sp.send(frame, sl, out)
		case sl.Peer != nil:
			// It has nothing to acknowledge yet, so its silence means nothing.
			sl.heard = sp.game.Now()
			sp.writer.KeepAlive(out, &sl.Output)
		}
	}
}

func (sp *spectators) send(frame *stream.Frame, sl *slot, out *link.Batch) {
	for _, event := range frame.Events {
		if event.To == 0 && !sp.view.Withholds(sl.follows, event.About) {
			sl.SendEvent(event.Message)
		}
	}
	if sl.Peer != nil && frame.Tick%history.Tick(sp.game.Terms().Rate.Every) == 0 && sl.Path.Ready(sp.clock.Now) {
		interest, followed := sp.view.Interest(sl.follows)
		game.SetExactEntity(sp.exact, followed)
		sp.writer.Update(out, &sl.Output, sp.view.Encoder, sp.exact, frame.Level, interest)
	}
}

// read takes in a spectator's packet, which says whom it follows and holds no input. It reports whether that was well formed.
func (sp *spectators) read(sl *slot, arrival time.Duration, payload []byte) bool {
	rest, err := sl.Channel.Read(payload)
	r := bitio.NewReader(rest)
	head := wire.ReadInputHead(&r, sp.game.Now(), 0)
	follows := wire.ReadFollow(&r)
	if err != nil || r.Failed() || sp.view == nil {
		return false
	}
	// A packet that was overtaken must not undo a newer choice.
	if head.Ack.Tick >= sl.Ack.Tick {
		sl.follows = follows
	}
	sl.Acknowledge(&head, arrival, sp.clock, sp.game.Now(), sp.view.Now())
	sl.Echo, sl.Echoed = wire.Echo{Valid: true, Stamp: head.Stamp}, arrival
	return true
}
