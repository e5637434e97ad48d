package wire

import "github.com/retick/retick/internal/base/bitio"

// A Level says which of a game's levels is being played, by its place in the order of declaration.
type Level struct {
	Current int
	// Next is one more than the place of the level that is to be loaded, or zero.
	Next int
	// Switches counts the changes of level, and wraps.
	Switches uint8
}

// MaxLevels is how many a game can declare.
const MaxLevels = 256

const (
	switchBits   = 4
	maxLevelBits = 2*17 + switchBits
)

// Switched is the state after a change to the next level.
func (l Level) Switched() Level {
	return Level{Current: l.Next - 1, Switches: (l.Switches + 1) % (1 << switchBits)}
}

// Continues reports whether the level has not changed since an earlier state.
func (l Level) Continues(earlier Level) bool {
	return l.Current == earlier.Current && l.Switches == earlier.Switches
}

// Valid reports whether a game with so many levels can be in this state.
func (l Level) Valid(levels int) bool {
	return l.Current >= 0 && l.Current < max(levels, 1) && l.Next >= 0 && l.Next <= levels && l.Switches < 1<<switchBits
}

func (l Level) write(w *bitio.Writer) {
	w.Count(uint32(l.Current), 0)
	w.Count(uint32(l.Next), 0)
	w.Write(uint64(l.Switches), switchBits)
}

func readLevel(r *bitio.Reader, levels int) Level {
	l := Level{int(r.Count(0)), int(r.Count(0)), uint8(r.Read(switchBits))}
	if !l.Valid(levels) {
		r.Fail()
	}
	return l
}
