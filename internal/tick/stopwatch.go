package tick

import "time"

// A Stopwatch times the systems of a tick. With no Clock it does nothing.
type Stopwatch struct {
	Clock func() time.Duration
	Laps  []Lap
	last  time.Duration
}

// A Lap is the time that one system took.
type Lap struct {
	Name  string
	Spent time.Duration
}

// Start begins a tick, with the lap of its first system.
func (s *Stopwatch) Start(name string) {
	if s.Clock != nil {
		s.Laps, s.last = append(s.Laps[:0], Lap{Name: name}), s.Clock()
	}
}

// enter begins a system's lap, unless that is the running one.
func (s *Stopwatch) enter(name string) {
	if len(s.Laps) > 0 && s.Laps[len(s.Laps)-1].Name != name {
		s.Stop()
		s.Laps = append(s.Laps, Lap{Name: name})
	}
}

// Stop ends the running lap.
func (s *Stopwatch) Stop() {
	if len(s.Laps) > 0 {
		now := s.Clock()
		s.Laps[len(s.Laps)-1].Spent, s.last = now-s.last, now
	}
}
