package benchmark

import (
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
)

// A cueLedger pairs each cue that a client plays with one that the game sent it, or with its cancellation. Either may come
// first, and a predicted cue may differ from the server's in its value and a little in its time.
type cueLedger struct {
	// leeway is how many ticks apart a pair may be.
	leeway int
	// owed and played hold those that have no partner yet.
	owed, played []notedCue
	sent         int
}

type notedCue struct {
	kind     int
	entity   ecs.Entity
	moment   uint16
	measured bool
}

func noteCue(kind int, words []int32, measured bool) notedCue {
	e, moment := game.CueKey(words)
	return notedCue{kind, e, moment, measured}
}

func (l *cueLedger) send(cue notedCue) {
	if l.pair(cue, &l.played, &l.owed); cue.measured {
		l.sent++
	}
}

func (l *cueLedger) play(cue notedCue) { l.pair(cue, &l.owed, &l.played) }

func (l *cueLedger) cancel(cue notedCue) { l.pair(cue, &l.played, &l.owed) }

func (l *cueLedger) receive(c *replica.Client, measured bool) {
	played, cancelled := c.Cues()
	for _, cue := range played {
		l.play(noteCue(cue.Type, cue.Words, measured))
	}
	for _, cue := range cancelled {
		l.cancel(noteCue(cue.Type, cue.Words, measured))
	}
}

// pair takes a cue's nearest partner out of one list, or else adds the cue to the other.
func (l *cueLedger) pair(cue notedCue, partners, waiting *[]notedCue) {
	best, least := -1, l.leeway+1
	for i, other := range *partners {
		if apart := int(int16(cue.moment - other.moment)); other.kind == cue.kind && other.entity == cue.entity && max(apart, -apart) < least {
			best, least = i, max(apart, -apart)
		}
	}
	if best < 0 {
		*waiting = append(*waiting, cue)
	} else {
		*partners = slices.Delete(*partners, best, best+1)
	}
}

func (l *cueLedger) balanced() bool { return countMeasured(l.owed)+countMeasured(l.played) == 0 }

func (l *cueLedger) report(r *NetReport) {
	r.EventsSent += l.sent
	r.EventsLost += countMeasured(l.owed)
	r.EventsDuplicated += countMeasured(l.played)
}

func countMeasured(cues []notedCue) (count int) {
	for _, cue := range cues {
		if cue.measured {
			count++
		}
	}
	return count
}
