package session

import (
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/tick/stream"
	"github.com/retick/retick/internal/transport/link"
)

// A Sample is one update, with each of its bits accounted for.
type Sample struct {
	snapshot.Bill
	// Lists is what holds the records together: indexes, removals, codebooks, the checksum and padding.
	Lists int
	// Head is the update's head and the exact state of what the player predicts.
	Head int
	// Reliable is the section for events.
	Reliable int
	// Envelope is the link's header and tag, and those of UDP and IP.
	Envelope int
	// Unread is by how many bits the reading of the records fell short of them. Anything but zero is a bug.
	Unread int
}

// A Sampler has one update of each snapshot itemized.
type Sampler struct {
	// Player is whose updates those are. With zero the players take turns.
	Player wire.PlayerID
	// Keep is called during the tick, and must not wait.
	Keep func(Sample)

	turn int
}

// Sample sets the sampler. Nil takes it away.
func (s *Session) Sample(sampler *Sampler) { s.sampler = sampler }

// sampledSeat chooses this snapshot's seat, or none.
func (s *Session) sampledSeat() *seat {
	if s.sampler == nil {
		return nil
	}
	for range s.seats {
		s.sampler.turn = (s.sampler.turn + 1) % len(s.seats)
		if st := s.seats[s.sampler.turn]; st.peer != nil && !st.spectator() && (s.sampler.Player == 0 || s.sampler.Player == st.id) {
			return st
		}
	}
	return nil
}

// sampleUpdate itemizes the update that was just sent.
func (p *packer) sampleUpdate() {
	update := 8 * len(p.bits.Bytes())
	sample := Sample{Head: p.headBits, Reliable: 8*len(p.payload) - update, Envelope: 8 * (link.Overhead + HeaderBytes)}
	records, unread := p.encoder.Itemize(&sample.Bill)
	sample.Lists, sample.Unread = update-p.headBits-records, unread
	p.session.sampler.Keep(sample)
}

// AppendLinks adds each player's link, with the bytes of the last whole second.
func (s *Session) AppendLinks(links []stream.Link) []stream.Link {
	for _, st := range s.seats {
		if !st.spectator() {
			links = append(links, stream.Link{
				Player: st.id, Connected: st.peer != nil, RTT: st.rtt, Loss: float32(st.loss.Share()), BytesPerSecond: st.lastSpent,
			})
		}
	}
	return links
}
