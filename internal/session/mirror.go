package session

import (
	"time"

	"github.com/retick/retick/internal/session/spectate"
	"github.com/retick/retick/internal/tick/stream"
	"github.com/retick/retick/internal/transport/link"
)

// A Mirror is a session that simulates nothing. It seats spectators and shows them another server's frames.
// Its game is set up only for what it declares, and its own ticks only time the spectators' silence.
type Mirror struct {
	*Session
	// next is when its own next tick is due.
	next time.Duration
}

// NewMirror sets the game up under the terms of the session that is mirrored. Admit no player to it.
func NewMirror(config Config, gate *link.Gate) (*Mirror, error) {
	s, err := New(config, gate, 0)
	if err != nil {
		return nil, err
	}
	s.audience = audience{gallery: spectate.NewView(s.game), exact: make([]int32, s.game.ExactWords())}
	return &Mirror{Session: s}, nil
}

// Tick shows a frame, with the skew of its host. With none, it tells the spectators that the server is still there.
func (m *Mirror) Tick(now time.Duration, frame *stream.Frame, skew time.Duration, out *link.Batch) {
	s, period := m.Session, m.config.Rate.Period()
	s.now, s.due, s.skew, s.out = now, now, skew, out
	// Frames that were held up come in a burst, in which no time passes for anyone to be silent in.
	if now >= m.next-2*period {
		m.next = max(m.next, now) + period
		s.game.Idle()
		s.began[s.beganSlot(s.game.Now())] = now
	}
	s.receive()
	s.gatherCommands()
	s.showSpectators(frame)
	s.publish()
}

// Skew is how much later than their numbers say the ticks are due, for the stalls so far.
func (s *Session) Skew() time.Duration { return s.skew }
