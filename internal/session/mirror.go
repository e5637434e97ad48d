package session

import (
	"time"

	"github.com/retick/retick/internal/tick/stream"
	"github.com/retick/retick/internal/transport/link"
)

// A Mirror is a session that simulates nothing. It admits spectators and shows them another server's frames.
// Its game is set up only for what it declares, and its own ticks only time the spectators' silence.
type Mirror struct {
	*Session
	// next is when its own next tick is due.
	next time.Duration
}

// NewMirror sets the game up under the terms of the session that is mirrored. Admit no player to it.
func NewMirror(config Config, gate *link.Gate) (*Mirror, error) {
	config.mirrors = true
	s, err := New(config, gate, 0)
	if err != nil {
		return nil, err
	}
	s.spectators.open()
	return &Mirror{Session: s}, nil
}

// SetLevelHash has spectators compare their level with the host's, since the mirror's own plays no part. Call it before
// any is admitted.
func (m *Mirror) SetLevelHash(hash uint64) {
	m.admission.mu.Lock()
	defer m.admission.mu.Unlock()
	m.admission.welcome.LevelHash = hash
}

// Tick shows a frame, with the skew of its host. With none, it tells the spectators that the server is still there.
func (m *Mirror) Tick(now time.Duration, frame *stream.Frame, skew time.Duration, out *link.Batch) {
	period := m.config.Rate.Period()
	m.clock.Now, m.clock.Due, m.clock.Skew = now, now, skew
	// Frames that were held up come in a burst, in which no time passes for anyone to be silent in.
	if now >= m.next-2*period {
		m.next = max(m.next, now) + period
		m.game.State().Tick++
		m.clock.Mark(m.game.Now())
	}
	m.receive(out)
	m.pipeline.Input.Gather() // which refuses the spectators' commands
	m.spectators.show(frame, m.slots.all, out)
	m.publish()
}
