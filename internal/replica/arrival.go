package replica

import "github.com/retick/retick/internal/state/history"

// An arrival is the wait for the surroundings, after a join or a change of level.
type arrival struct {
	// sent is the first update whose server knew that the client had all their entities, or zero.
	sent history.Tick
	done bool
}

func (a *arrival) receive(u *update) {
	if u.tail.Arriving || u.cut {
		*a = arrival{}
	}
	if !u.tail.Arriving && a.sent == 0 {
		a.sent = u.head.Tick
	}
}

// awaits reports whether an entity is one of the surroundings, and did not come later.
func (a *arrival) awaits(track *history.Track) bool { return track.Unbroken() <= a.sent }

// drawn follows a frame that was drawn from a snapshot, and in which entities may still have been waiting for their bulk.
func (a *arrival) drawn(snapshot history.Tick, waiting bool) {
	a.done = a.done || a.sent != 0 && snapshot >= a.sent && !waiting
}
