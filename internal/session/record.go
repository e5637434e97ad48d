package session

import (
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/stream"
)

// A Recorder takes a session's ticks for a recording. Neither method may wait.
type Recorder interface {
	// Blank returns a take to fill, or nil once the recording has stopped.
	Blank() *stream.RecordedFrame
	// Keep takes it back.
	Keep(*stream.RecordedFrame)
}

// Record sets the tape, before the first tick. Nil takes it away.
func (s *Session) Record(tape Recorder) { s.tape = tape }

func (s *Session) record() {
	if s.tape == nil {
		return
	}
	take := s.tape.Blank()
	if take == nil {
		s.tape = nil
		s.stats.RecordingsStopped++
		return
	}
	now := s.game.Now()
	take.Capture(s.game, now == s.config.Start+1)
	take.SetInputs(&s.turn, s.game.Records())
	if now%history.Tick(s.config.Rate.Hz) == 0 {
		for _, st := range s.seats {
			if !st.spectator() {
				take.Links = append(take.Links, stream.Link{
					Player: st.id, Connected: st.peer != nil, RTT: st.rtt, Loss: float32(st.loss.Share()), BytesPerSecond: st.spent,
				})
			}
		}
	}
	s.tape.Keep(take)
}
