package session

import (
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/stream"
)

// A Recorder takes a session's ticks for a recording. Neither method may wait.
type Recorder interface {
	// Blank returns a frame to fill, or nil once the recording has stopped.
	Blank() *stream.RecordedFrame
	// Keep takes it back.
	Keep(*stream.RecordedFrame)
}

// Record sets the recorder, before the first tick. Nil takes it away.
func (s *Session) Record(recorder Recorder) { s.recorder = recorder }

func (s *Session) record() {
	if s.recorder == nil {
		return
	}
	frame := s.recorder.Blank()
	if frame == nil {
		s.recorder = nil
		s.stats.RecordingsStopped++
		return
	}
	now := s.game.Now()
	frame.Capture(s.game, now == s.config.Start+1)
	frame.SetInputs(s.Turn(), s.game.State().Shots.Records)
	if now%history.Tick(s.config.Rate.Hz) == 0 {
		frame.Links = s.AppendLinks(frame.Links)
	}
	s.recorder.Keep(frame)
}
