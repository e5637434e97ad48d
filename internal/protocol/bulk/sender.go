package bulk

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A Sender keeps one receiver's blobs up to date. The zero value is for one that has none.
type Sender struct {
	// entries is by the index of the entity, and seen is the indexes that have any.
	entries map[uint32][]*entry
	seen    bitset.Set
	// scanned is the tick of the last scan, and team the receiver's then.
	scanned history.Tick
	team    int32
	// quick is the changes and the small blobs that wait, in order. The large ones are slow, and cannot hold those up.
	quick, slow []*entry
	fills       int
}

// An entry is one blob that the receiver may see.
type entry struct {
	key history.BlobKey
	// sent is the last version that is all in the stream. Of the next, which is sending, rest is not.
	sent, sending   history.Version
	rest            []byte
	begun           bool // the receiver has heard of it
	queued, dropped bool
	// size is about what is left to send, and far says that its entity was not near when it was queued.
	size int
	far  bool
}

const (
	// small is the most bytes of a blob or a patch that is quick.
	small = 512
	// headBytes is the most that a message takes beside its patch, with its length. It is usually a third of that.
	headBytes = 18
	mostPiece = reliable.MaxPipeMessage - headBytes
)

// Waiting reports whether Fill has anything to send.
func (s *Sender) Waiting() bool { return len(s.quick)+len(s.slow) > 0 }

// Scan finds what has changed for the receiver in the newest tick of a history, and appends the messages that drop blobs.
func (s *Sender) Scan(stream []byte, h *history.History, interest *snapshot.Interest) []byte {
	holders, all := h.Holders(), interest.Team != s.team
	s.seen.Grow(len(holders))
	for w, held := range holders {
		wanted := held & interest.Relevant[w]
		for left := wanted | s.seen[w]; left != 0; left &= left - 1 {
			index, bit := uint32(w<<6+bits.TrailingZeros64(left)), left&-left
			if all || wanted&s.seen[w]&bit == 0 || h.BulkTouched(index) > s.scanned {
				stream = s.examine(stream, h, interest, index, wanted&bit != 0)
			}
		}
		s.seen[w] = wanted
	}
	s.scanned, s.team = h.Now(), interest.Team
	return stream
}

func (s *Sender) examine(stream []byte, h *history.History, interest *snapshot.Interest, index uint32, wanted bool) []byte {
	var visible schema.Mask
	var generation uint32
	if state := h.Track(index).Newest(); wanted {
		visible, generation = h.Schema.Layout(state.LayoutID()).Visible[interest.Audience(state)].Bulk, state.Generation()
	}
	entries := slices.DeleteFunc(s.entries[index], func(e *entry) bool {
		if e.dropped = e.key.Entity.Generation() != generation || !visible.Has(e.key.Component); !e.dropped {
			visible &^= 1 << e.key.Component
		} else if e.begun {
			stream = appendMessage(stream, e, drop, nil)
		}
		return e.dropped
	})
	for component := range visible.All() {
		entries = append(entries, &entry{key: history.KeyOf(index, generation, component)})
	}
	for _, e := range entries {
		e.far = !interest.Near.Has(index)
		s.queueIfOutdated(e, h)
	}
	if s.entries == nil {
		s.entries = map[uint32][]*entry{}
	}
	if s.entries[index] = entries; len(entries) == 0 {
		delete(s.entries, index)
	}
	return stream
}

func (s *Sender) queueIfOutdated(e *entry, h *history.History) {
	newest := h.Blobs.Newest(e.key)
	if e.queued || newest.Blob == nil || newest.Tick == e.sent.Tick {
		return
	}
	if e.queued, e.size = true, len(newest.Blob.Bytes); e.sent.Blob == nil && e.size > small {
		s.slow = append(s.slow, e)
	} else {
		s.quick = append(s.quick, e)
	}
}

// Fill follows Scan in the same tick, and appends messages until the stream is about room bytes long.
func (s *Sender) Fill(stream []byte, h *history.History, c *Coder, room int) []byte {
	isDropped := func(e *entry) bool { return e.dropped }
	s.quick, s.slow = slices.DeleteFunc(s.quick, isDropped), slices.DeleteFunc(s.slow, isDropped)
	// The slow ones are sure of a quarter, and get what the quick ones leave.
	stream = s.fillQuick(stream, h, c, room-room/4*min(len(s.slow), 1))
	// Every third turn goes by age, or blobs that keep changing could hold a larger one back for ever.
	s.fills++
	byAge := s.fills%3 == 0 || room == math.MaxInt32
	for len(s.slow) > 0 && room-len(stream) > headBytes {
		next := 0
		for i := 1; i < len(s.slow) && !byAge; i++ {
			if s.slow[i].before(s.slow[next]) {
				next = i
			}
		}
		e := s.slow[next]
		if stream = e.appendPiece(stream, h, c, room); !e.queued {
			copy(s.slow[1:], s.slow[:next])
			s.slow[0], s.slow = nil, s.slow[1:]
			s.queueIfOutdated(e, h)
		}
	}
	return s.fillQuick(stream, h, c, room)
}

func (s *Sender) fillQuick(stream []byte, h *history.History, c *Coder, room int) []byte {
	done := 0
	for done < len(s.quick) && room-len(stream) > headBytes {
		e := s.quick[done]
		if e.prepare(h, c); e.size > small {
			s.slow, done = append(s.slow, e), done+1
		} else if stream = e.appendPiece(stream, h, c, room); !e.queued {
			done++
			s.queueIfOutdated(e, h)
		}
	}
	s.quick = slices.Delete(s.quick, 0, done)
	return stream
}

// All appends every message that is due, for a receiver that takes any number at once.
func (s *Sender) All(stream []byte, h *history.History, c *Coder, interest *snapshot.Interest) []byte {
	for stream = s.Scan(stream, h, interest); s.Waiting(); {
		stream = s.Fill(stream, h, c, math.MaxInt32)
	}
	return stream
}

// before puts the near ones first, and then those that will be done soonest.
func (e *entry) before(other *entry) bool {
	return other.far && !e.far || e.far == other.far && e.size < other.size
}

// prepare makes the patch for the newest version, unless one is on its way.
func (e *entry) prepare(h *history.History, c *Coder) {
	if e.rest == nil {
		e.sending = h.Blobs.Newest(e.key)
		e.rest = c.patch(e.sent.Blob, e.sending.Blob, h.Now())
		e.size = len(e.rest)
	}
}

func (e *entry) appendPiece(stream []byte, h *history.History, c *Coder, room int) []byte {
	e.prepare(h, c)
	if n := min(room-len(stream)-headBytes/2, mostPiece); n < len(e.rest) {
		stream = appendMessage(stream, e, part, e.rest[:n])
		e.rest, e.size = e.rest[n:], e.size-n
		return stream
	}
	if e.sent.Blob == nil {
		stream = appendMessage(stream, e, whole, e.rest, uint64(e.key.Entity.Generation()), uint64(e.sending.Tick))
	} else {
		stream = appendMessage(stream, e, change, e.rest, uint64(e.sending.Tick-e.sent.Tick))
	}
	e.sent, e.rest, e.queued = e.sending, nil, false
	return stream
}

func appendMessage(stream []byte, e *entry, k kind, piece []byte, numbers ...uint64) []byte {
	var room [headBytes]byte
	head := append(binary.AppendUvarint(room[:0], uint64(e.key.Entity.Index())), byte(k)|byte(e.key.Component))
	for _, n := range numbers {
		head = binary.AppendUvarint(head, n)
	}
	e.begun = true
	return reliable.AppendFramed(stream, head, piece)
}
