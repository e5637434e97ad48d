package input

import (
	"time"

	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A queue holds a player's inputs until their ticks. Each tick gives one step of credit, and
// each step spends one, so a late player catches up but no number of inputs buys speed. With shared prediction
// there is no credit: an input's number is its tick.
type queue struct {
	plan   *schema.Inputs
	window int // the most credit that can be saved, and the most inputs that can wait beyond it
	credit int

	ring         []queued
	first, count int
	words        []int32 // of the whole ring

	byTick  bool
	started bool
	// proven is set once an input has been applied. Nothing says whether others were lost before the first.
	proven bool
	// adrift is set when the player has been stepped without inputs, and its timing must be found again.
	adrift          bool
	applied, newest int64
	// last is the last input applied, and guessed how often it has been repeated since.
	last    []int32
	guessed int
	// acks holds what the client had acknowledged in the packets that brought the latest new inputs.
	acks [3]datedAck
}

type queued struct {
	wire.Input
	number  int64
	arrival time.Duration
	// known is snapshots that the client had before it aimed this input.
	known snapshot.Ack
}

type datedAck struct {
	newest int64
	ack    snapshot.Ack
}

func newQueue(rate history.Rate, plan *schema.Inputs) queue {
	window := rate.Redundancy()
	q := queue{plan: plan, window: window, ring: make([]queued, 2*window+1), last: make([]int32, len(plan.Words))}
	q.words = make([]int32, len(q.ring)*len(q.last))
	for i := range q.ring {
		q.ring[i].Words = q.words[i*len(q.last) : i*len(q.last) : (i+1)*len(q.last)]
	}
	plan.Release(q.last)
	return q
}

// numberByTick starts the queue after a tick, with nothing to wait for.
func (q *queue) numberByTick(now history.Tick) {
	// The credit is never spent, and makes room for as many late inputs as early ones.
	q.byTick, q.started, q.applied, q.newest, q.credit = true, true, int64(now), int64(now), q.window
}

// tooEarly reports whether an input is for a tick further ahead than any client needs to be. One on a short link
// is ahead by the game's fixed input delay, beside its margin.
func (q *queue) tooEarly(number int64, now, delay history.Tick) bool {
	return q.byTick && number > int64(now+delay)+int64(q.window)
}

func (q *queue) front() *queued { return &q.ring[q.first] }

func (q *queue) len() int { return q.count }

// near is a number close to the next input's. A client's first is below 2^32.
func (q *queue) near() int64 {
	if !q.started {
		return 1 << 31
	}
	return max(q.newest, q.applied)
}

func (q *queue) wants(number int64) bool { return !q.started || number > q.newest }

// slot is where the input is that has n ahead of it in the queue.
func (q *queue) slot(n int) int {
	if n += q.first; n >= len(q.ring) {
		n -= len(q.ring)
	}
	return n
}

func (q *queue) pop() *queued {
	in := q.front()
	q.first, q.count = q.slot(1), q.count-1
	return in
}

// take queues a packet's new inputs, which come newest first. It counts those before them that will never
// come, and those that had to make room.
func (q *queue) take(inputs []wire.Input, head *wire.InputHead, arrival time.Duration) (lost, excess uint64) {
	if len(inputs) == 0 {
		return 0, 0
	}
	oldest := head.Newest - int64(len(inputs)) + 1
	if !q.started {
		q.started, q.applied, q.newest = true, oldest-1, oldest-1
	}
	// A packet repeats all that may still be applied, so what it skips will never come.
	if !q.byTick { // or else each is counted in its tick
		lost = uint64(min(oldest-1-q.newest, 1<<16))
	}
	for i := len(inputs) - 1; i >= 0; i-- {
		if q.count > q.window+q.credit {
			q.pop()
			excess++
		}
		in := &q.ring[q.slot(q.count)]
		in.Set(&inputs[i])
		in.number, in.arrival, in.known = head.Newest-int64(i), arrival, q.knownBefore(head.Newest-int64(i))
		q.count++
	}
	q.newest = head.Newest
	q.acks = [3]datedAck{{head.Newest, head.Ack}, q.acks[0], q.acks[1]}
	if q.adrift && !q.byTick {
		// Credit from the silence would only make the client rush to use it up.
		q.credit, q.adrift = min(q.credit, q.count-1), false
	}
	return lost, excess
}

// knownBefore finds an acknowledgement that was sent before an input can have been aimed. An input is
// aimed after the one before it is made, so a packet that ends two inputs earlier is older.
func (q *queue) knownBefore(number int64) snapshot.Ack {
	for _, a := range q.acks {
		if a.newest <= number-2 {
			return a.ack
		}
	}
	return snapshot.Ack{}
}

// ticksUntil is how long after the coming tick an input is due; it is negative for one that is overdue.
func (q *queue) ticksUntil(number int64, now history.Tick) history.Tick {
	if q.byTick {
		return min(max(history.Tick(number)-now-1, -1<<16), 1<<16)
	}
	return history.Tick(int64(q.count-1-q.credit) - min(q.newest-number, 1<<16))
}
