package serialize

import (
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/tick/congestion"
	"github.com/retick/retick/internal/transport/link"
)

// A Sample is one update, with each of its bits accounted for.
type Sample struct {
	snapshot.Breakdown
	// Lists is what holds the records together: indexes, removals, code tables, the checksum and padding.
	Lists int
	// Head is the update's head and the exact state of what the player predicts.
	Head int
	// Reliable is the section for events.
	Reliable int
	// Bulk is the section for slices, maps and large components.
	Bulk int
	// Envelope is the link's header and tag, and those of UDP and IP.
	Envelope int
	// Unread is by how many bits the reading of the records fell short of them. Anything but zero is a bug.
	Unread int
}

// A Sampler has one update of each snapshot itemized.
type Sampler struct {
	// Player is whose updates those are. With zero the players take turns. It may change between ticks.
	Player wire.PlayerID
	// Keep is called during the tick, and must not wait.
	Keep func(Sample)

	turn int
}

// choose returns this snapshot's player, or nil. The sampler may be nil too.
func (s *Sampler) choose(players []*Client) *Client {
	if s == nil {
		return nil
	}
	for i := range players {
		// Only a turn that was taken moves on, so that samples of one player in between leave nobody out.
		at := (s.turn + 1 + i) % len(players)
		switch c := players[at]; {
		case c.conn.Peer == nil:
		case s.Player == 0:
			s.turn = at
			return c
		case s.Player == c.conn.Player:
			return c
		}
	}
	return nil
}

// sample itemizes the update that was just sent.
func (w *Writer) sample() Sample {
	update := 8 * len(w.bits.Bytes())
	sample := Sample{Head: w.headBits, Bulk: w.bulk.bits, Reliable: 8*len(w.payload) - update, Envelope: 8 * (link.Overhead + congestion.HeaderBytes)}
	records, unread := w.encoder.Itemize(&sample.Breakdown)
	sample.Lists, sample.Unread = update-w.headBits-w.bulk.bits-records, unread
	return sample
}
