package session

import (
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/session/spectate"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/stream"
)

// audience is what a session keeps for its spectators. It costs nothing until the first comes, who then
// waits for the delay to fill.
type audience struct {
	delay   *spectate.Delay
	gallery *spectate.View
	// attended is the last tick with a spectator.
	attended history.Tick
	// exact names the followed entity, where a player's update names the controlled one.
	exact []int32
}

// linger keeps the delay filled for a spectator who comes soon after the last has left.
const linger = time.Minute

func (s *Session) delayTicks() history.Tick { return s.config.Rate.Ticks(s.config.SpectatorDelay) }

func (s *Session) serveSpectators() {
	a, now := &s.audience, s.game.Now()
	if s.spectators > 0 {
		if a.attended = now; a.delay == nil {
			a.delay, a.gallery, a.exact = spectate.NewDelay(s.delayTicks()), spectate.NewView(s.game), make([]int32, s.game.ExactWords())
		}
	} else if a.delay == nil || now-a.attended > s.config.Rate.Ticks(linger) {
		*a = audience{}
		return
	}
	s.showSpectators(a.delay.Pass(s.game))
}

func (s *Session) showSpectators(frame *stream.Frame) {
	if frame != nil {
		s.audience.gallery.Show(frame)
	}
	for _, st := range s.seats {
		if st.spectator() {
			s.serveSpectator(st, frame)
		}
	}
}

func (s *Session) serveSpectator(st *seat, frame *stream.Frame) {
	if frame == nil {
		// It has nothing to acknowledge yet, so its silence means nothing. A bare reliable section tells it
		// that the server is there.
		if st.peer != nil {
			st.heard = s.game.Now()
			s.startPayload(st)
			st.peer.Seal(s.out, s.payload)
		}
		return
	}
	for _, event := range frame.Events {
		if event.To == 0 && !s.audience.gallery.Withholds(st.follows, event.About) {
			st.queue(event.Message)
		}
	}
	if a := &s.audience; st.peer != nil && frame.Tick%history.Tick(s.config.Rate.Every) == 0 {
		interest, followed := a.gallery.Interest(st.follows)
		game.SetExactEntity(a.exact, followed)
		s.sendUpdate(st, a.gallery.Encoder, a.exact, interest)
	}
}

// readSpectator takes the rest of a spectator's packet, which is whom it follows and never an input.
func (s *Session) readSpectator(st *seat, r *bitio.Reader, head *wire.InputHead, arrival time.Duration) bool {
	follows := wire.ReadFollow(r)
	if r.Failed() || s.audience.gallery == nil {
		return false
	}
	st.heard = s.game.Now()
	// A packet that was overtaken must not undo a newer choice.
	if head.Ack.Tick >= st.ack.Tick {
		st.follows = follows
	}
	s.acknowledge(st, s.audience.gallery.Encoder, head, arrival)
	st.echo, st.echoed = wire.Echo{Valid: true, Stamp: head.Stamp}, arrival
	return true
}
