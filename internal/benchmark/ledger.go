package benchmark

import (
	"encoding/binary"

	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/state/history"
)

// An inputLedger counts how often each of a client's inputs entered the simulation.
type inputLedger struct {
	applied []uint8 // by number
	newest  int64
	// The measured inputs are those after the one number, up to the other.
	after, until int64
	// skipped is how many of those numbers the client never used, because the server had already gone past them.
	skipped int
	// tick is the last one that applied any.
	tick history.Tick
}

// note follows each measured frame.
func (l *inputLedger) note(c *replica.Client) {
	l.skipped += int(max(confirmedInput(c)-l.until, 0))
	l.until = c.Inputs()
}

// confirmedInput is the last number that a client knows the server to be done with.
func confirmedInput(c *replica.Client) int64 { return c.Inputs() - int64(c.Stats().PendingInputs) }

func (l *inputLedger) wasApplied(number int64) bool {
	return number < int64(len(l.applied)) && l.applied[number] > 0
}

func (l *inputLedger) report(r *NetReport) {
	r.InputsSent += int(l.until-l.after) - l.skipped
	r.InputsLost -= l.skipped
	for number := l.after + 1; number <= l.until; number++ {
		if !l.wasApplied(number) {
			r.InputsLost++
		}
	}
	for _, times := range l.applied {
		if times > 1 {
			r.InputsAppliedTwice++
		}
	}
}

type inputMeter struct {
	queue       measure.Series
	pairs, held int
}

func (im *inputMeter) measure(m *netMeter) {
	now := m.game.Now()
	for _, move := range m.sim.Session.Turn().Moves {
		if move.MadeUp {
			continue
		}
		l := &m.byPlayer[move.Player].inputs
		l.applied = append(l.applied, make([]uint8, max(int(move.Number)+1-len(l.applied), 0))...)
		l.applied[move.Number] = min(l.applied[move.Number]+1, 2)
		l.newest, l.tick = move.Number, now
		if m.on {
			im.queue.Add(milliseconds(m.game.Terms().Rate.Time(now) - move.Aim.Arrival))
		}
	}
	for _, w := range m.watchers {
		if m.on && w.inputs.tick != 0 {
			if im.pairs++; w.inputs.tick != now {
				im.held++
			}
		}
	}
}

// queues holds what is on its way, by a key that need not be unique. The zero value is empty.
type queues[K comparable, V any] map[K][]V

func (q *queues[K, V]) push(key K, value V) {
	if *q == nil {
		*q = queues[K, V]{}
	}
	(*q)[key] = append((*q)[key], value)
}

func (q *queues[K, V]) pop(key K) (oldest V, ok bool) {
	queue := (*q)[key]
	if len(queue) == 0 {
		return oldest, false
	}
	if (*q)[key] = queue[1:]; len(queue) == 1 {
		delete(*q, key)
	}
	return queue[0], true
}

// An eventLedger matches the events that a client's frames deliver with those that the game sent it.
type eventLedger struct {
	// waiting holds the events not yet delivered, by their contents.
	waiting queues[string, sentEvent]
	serial  int
	// latest is the highest serial delivered.
	latest int
	// sent and missing count those of the measured time.
	sent, missing, duplicated, outOfOrder int
}

type sentEvent struct {
	serial   int
	measured bool
}

func eventKey(kind int, tick history.Tick, words []int32) string {
	key := binary.AppendVarint(binary.AppendVarint(nil, int64(kind)), int64(tick))
	for _, word := range words {
		key = binary.AppendVarint(key, int64(word))
	}
	return string(key)
}

func (m *netMeter) noteEvents() {
	for _, event := range m.game.State().Events.All {
		kind, tick, words, _ := game.ReadEvent(m.game.Schema(), m.game.State().Events.Message(event), m.game.Now(), m.words[:0])
		key := eventKey(kind, tick, words)
		m.words = words
		for _, p := range m.game.State().Players {
			switch w := m.byPlayer[p.ID()]; {
			case !m.game.State().Events.Reaches(event, p.ID()):
			case m.game.Schema().Events[kind].Predicted:
				w.cues.send(noteCue(kind, words, m.on))
			default:
				w.events.send(key, m.on)
			}
		}
	}
}

func (l *eventLedger) send(key string, measured bool) {
	l.serial++
	l.waiting.push(key, sentEvent{l.serial, measured})
	if measured {
		l.sent++
		l.missing++
	}
}

func (l *eventLedger) receive(c *replica.Client) {
	for _, event := range c.Events() {
		l.deliver(eventKey(event.Type, event.Tick, event.Words))
	}
}

func (l *eventLedger) deliver(key string) {
	sent, ok := l.waiting.pop(key)
	if !ok {
		l.duplicated++
		return
	}
	if sent.measured {
		l.missing--
	}
	if sent.serial < l.latest {
		l.outOfOrder++
	}
	l.latest = max(l.latest, sent.serial)
}

func (l *eventLedger) report(r *NetReport) {
	r.EventsSent += l.sent
	r.EventsLost += l.missing
	r.EventsDuplicated += l.duplicated
	r.EventsOutOfOrder += l.outOfOrder
}
