package replica

import (
	"math"
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
)

// cues plays each cue once, wherever it turns up first: in the prediction, in a replay, or from the server. It keeps those
// that it has played until the server sends the same, or is known not to.
//
// A correction often moves a cue by a tick or two, and to the player it is still the one sound. So a cue is the same as
// another of its type and entity that is close in time. Each is matched only once, which keeps the count right.
type cues struct {
	rate history.Rate
	// due and cancelled belong to this frame.
	due, cancelled []Event

	played []playedCue
	// waiting is the server's, until their entity's time comes.
	waiting []Event

	// The client has had every cue that the server ran up to the input settled. It will have them up to the input awaited
	// once it has received that count of events.
	settled, awaited int64
	count            uint16
}

type playedCue struct {
	Event
	moment int64
	// claimed is set if the prediction, as it now stands, plays it.
	claimed bool
}

const (
	// cueLeeway is how far a cue can move and stay the same.
	cueLeeway = 150 * time.Millisecond
	// maxCueWait bounds the cues that are kept for a server whose events do not come.
	maxCueWait = 30 * time.Second
)

// match returns the index of the nearest played cue that is the same as another, within a leeway, or -1. It passes over
// those that the prediction plays after an input.
func (cs *cues) match(event int, words []int32, leeway time.Duration, after int64) int {
	e, moment := game.CueKey(words)
	best, least := -1, int(cs.rate.Ticks(leeway))+1
	for i := range cs.played {
		p := &cs.played[i]
		apart := int(int16(moment - uint16(p.moment)))
		if about, _ := game.CueKey(p.Words); p.Type == event && about == e && (!p.claimed || p.moment <= after) && max(apart, -apart) < least {
			best, least = i, max(apart, -apart)
		}
	}
	return best
}

// predict takes a cue that predicted code has played for an input.
func (cs *cues) predict(event int, words []int32, number int64) {
	if i := cs.match(event, words, cueLeeway, math.MinInt64); i >= 0 {
		cs.played[i].moment, cs.played[i].claimed = number, true
		return
	}
	cue := Event{Type: event, Words: slices.Clone(words)}
	cs.played, cs.due = append(cs.played, playedCue{cue, number, true}), append(cs.due, cue)
}

// rollBack comes before a replay, which plays its cues again.
func (cs *cues) rollBack() {
	for i := range cs.played {
		cs.played[i].claimed = false
	}
}

// receive takes a cue from the server.
func (cs *cues) receive(cue Event) {
	cue.Words = slices.Clone(cue.Words)
	cs.waiting = append(cs.waiting, cue)
}

func (cs *cues) clear() { cs.due, cs.cancelled = cs.due[:0], cs.cancelled[:0] }

// confirm drops the server's cues that were predicted, up to a snapshot that has applied an input. One that is predicted
// after that input is none of them, unless a rollback takes it back. So this comes both before and after the prediction.
func (cs *cues) confirm(snapshot history.Tick, applied int64) {
	// Those that came on time go first, or a neighbour that nobody predicted would take the place of one.
	for _, leeway := range [...]time.Duration{0, cueLeeway} {
		cs.waiting = slices.DeleteFunc(cs.waiting, func(cue Event) bool {
			i := cs.match(cue.Type, cue.Words, leeway, applied)
			if i < 0 || cue.Tick > snapshot {
				return false
			}
			cs.played = slices.Delete(cs.played, i, i+1)
			return true
		})
	}
}

// deliver plays the rest. One about a predicted entity is late already, and the others wait for the render time. None is
// played before its snapshot, up to which a replay could still play it.
func (cs *cues) deliver(snapshot, rendered history.Tick, predicts func(ecs.Entity) bool) {
	cs.waiting = slices.DeleteFunc(cs.waiting, func(cue Event) bool {
		if e, _ := game.CueKey(cue.Words); cue.Tick > snapshot || cue.Tick > rendered && !predicts(e) {
			return false
		}
		cs.due = append(cs.due, cue)
		return true
	})
}

// cancel follows deliver, and gives up the cues that the server has not run. By the time that it had applied an input it
// had sent a count of events, of which another count has been received.
func (cs *cues) cancel(applied int64, sent, received uint16) {
	for range 2 {
		if int16(received-cs.count) >= 0 {
			cs.settled, cs.awaited, cs.count = cs.awaited, applied, sent
		}
	}
	oldest := max(cs.settled-int64(cs.rate.Ticks(cueLeeway)), applied-int64(cs.rate.Ticks(maxCueWait)))
	cs.played = slices.DeleteFunc(cs.played, func(p playedCue) bool {
		if p.moment < oldest {
			cs.cancelled = append(cs.cancelled, p.Event)
		}
		return p.moment < oldest
	})
}

// settle is for the input-only mode, in which no cue comes from the server. Up to a confirmed tick, those that the simulation
// has played are final, and the others did not happen.
func (cs *cues) settle(confirmed int64) {
	cs.played = slices.DeleteFunc(cs.played, func(p playedCue) bool {
		missed := !p.claimed && p.moment+int64(cs.rate.Ticks(cueLeeway)) <= confirmed
		if missed {
			cs.cancelled = append(cs.cancelled, p.Event)
		}
		return missed || p.claimed && p.moment <= confirmed
	})
}
