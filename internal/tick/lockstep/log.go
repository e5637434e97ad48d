package lockstep

import (
	"time"

	"github.com/retick/retick/internal/state/history"
)

const (
	// logTime outlasts a frozen player's slot, and the sending of a state.
	logTime = loadTime + 15*time.Second
	// maxLogBytes holds for a game whose turns are huge. A client that then lacks an older one is sent the state again.
	maxLogBytes = 64 << 20
	// blockSize is how much memory the log takes at a time.
	blockSize = 16 << 10
)

// A turnLog holds the coded turns of the last span of ticks. Their bytes never change.
type turnLog struct {
	entries     []entry
	first, span history.Tick
	bytes       int
	block       []byte
}

type entry struct {
	coded     []byte
	overruled bool
}

func (l *turnLog) add(coded []byte, overruled bool) {
	if cap(l.block) < len(coded) {
		l.block = make([]byte, 0, max(blockSize, len(coded)))
	}
	kept := l.block[:len(coded)]
	copy(kept, coded)
	l.entries, l.block, l.bytes = append(l.entries, entry{kept, overruled}), kept[len(kept):], l.bytes+len(kept)
	for len(l.entries) > int(l.span) || l.bytes > maxLogBytes {
		l.bytes -= len(l.entries[0].coded)
		l.entries[0] = entry{}
		l.entries, l.first = l.entries[1:], l.first+1
	}
}

// reaches reports whether the log has every turn after a tick.
func (l *turnLog) reaches(tick history.Tick) bool { return tick+1 >= l.first }

func (l *turnLog) holds(tick history.Tick) bool {
	return tick >= l.first && tick-l.first < history.Tick(len(l.entries))
}

func (l *turnLog) at(tick history.Tick) entry { return l.entries[tick-l.first] }
