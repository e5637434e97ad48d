package serialize

import (
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/clock"
	"github.com/retick/retick/internal/tick/congestion"
	"github.com/retick/retick/internal/tick/conn"
	"github.com/retick/retick/internal/transport/link"
)

// A Writer makes datagrams. Each worker has one.
type Writer struct {
	clock   *clock.Clock
	gate    *link.Gate
	rate    history.Rate
	tail    wire.TailParts
	encoder *snapshot.Encoder
	nearest nearest
	urgent  urgent
	bulk    bulkWriter
	// largest is the room in which any entity fits.
	largest int

	bits    bitio.Writer
	payload []byte
	// headBits is how much of the last update came before its entities.
	headBits int
	// total is that of this tick's updates to players.
	total snapshot.Report
}

func newWriter(g *game.Game, ticks *clock.Clock, gate *link.Gate, encoder *snapshot.Encoder) *Writer {
	w := &Writer{clock: ticks, gate: gate, rate: g.Terms().Rate, tail: g.Rules().TailParts(), encoder: encoder, nearest: nearest{game: g}}
	if w.urgent.bound, w.largest = w.urgent.list, largestRecord(g.Schema()); g.Rules().Rollback.On {
		w.nearest.bound = w.nearest.list
	}
	return w
}

// begin starts a packet with its reliable messages.
func (w *Writer) begin(c *conn.Conn, room int) {
	w.payload = c.Channel.Append(w.payload[:0], w.clock.Now, c.RTT+2*w.rate.Interval(), room)
}

// eventRoom is a quarter of a payload. Events cannot be left out, so once they pile up on a narrow path they take most of it.
func (w *Writer) eventRoom(c *conn.Conn, sizes congestion.Sizes, payload int) int {
	if sizes.Share-link.Overhead < w.gate.MaxPayload() && c.Channel.Backlog() > 2*payload {
		return payload * 3 / 4
	}
	return payload / 4
}

// KeepAlive sends a packet with no update, which tells a client that the server is there.
func (w *Writer) KeepAlive(out *link.Batch, c *Client) {
	if on := c.conn; on.Path.Ready(w.clock.Now) {
		w.begin(on, (link.MinDatagram-link.Overhead)/4)
		on.Peer.Seal(out, w.payload)
		on.Path.Spend(w.clock.Now, len(w.payload)+link.Overhead)
	}
}

// Update sends a client the newest tick of an encoder. Its path must be ready.
func (w *Writer) Update(out *link.Batch, c *Client, encoder *snapshot.Encoder, exact []int32, level wire.Level, interest snapshot.Interest) snapshot.Report {
	on, now := c.conn, w.clock.Now
	s := space{Sizes: on.Path.Sizes(now, on.RTT)}
	s.size = c.budget.size(s.Sizes)
	// In a small datagram, a large entity and all that wait behind it get their chance in every fourth update.
	s.makeWay = c.budget.crowded%4 == 3 && s.Datagram < 2*w.largest
	w.writeHead(c, encoder, exact, level)

	tail := wire.UpdateTail{Events: on.Events, Level: level}
	tail.RateLimit, tail.DatagramLimit = on.Path.Limits(now)
	s.spent = 8*link.Overhead + w.tail.MaxBits() + tail.LimitBits()
	w.writeEvents(c, encoder, &s)
	h := encoder.History()
	if h.Schema.Bulky {
		if s.reserved = w.bulk.scan(&c.bulk, h, &interest, on.Ack, min(s.size, s.Datagram-(s.spent+w.headBits)/8)); s.makeWay {
			s.reserved = 0
		}
		s.spent += 8*s.reserved + 1
	}
	interest.Clean = on.Path.Clean()
	report := w.writeEntities(c, encoder, &interest, &s)
	tail.Reach = w.nearest.reach(w.urgent.finish(report.Urgent, &c.budget.cursor))
	tail.Arriving = c.arrival.pending(interest.Relevant, &c.acks)
	if tail.Write(&w.bits, w.tail); h.Schema.Bulky {
		w.writeBlobs(c, h, &s, interest.Clean)
	}

	w.payload = append(w.payload, w.bits.Bytes()...)
	on.Peer.Seal(out, w.payload)
	on.Path.Sent(now, encoder.Now(), len(w.payload)+link.Overhead)
	c.spent += len(w.payload) + link.Overhead + congestion.HeaderBytes
	return report
}

// A space is how the datagram being made is shared out.
type space struct {
	congestion.Sizes
	// size is what the update aims for, and reserved what is kept of it for blobs, in bytes.
	size, reserved int
	// spent is the bits that the head and the entities cannot have.
	spent int
	// makeWay leaves all the room to the entities.
	makeWay bool
}

// writeHead chooses the baseline, and writes the head and the player's exact state.
func (w *Writer) writeHead(c *Client, encoder *snapshot.Encoder, exact []int32, level wire.Level) {
	on := c.conn
	if !level.Continues(c.level) {
		// The client drops all that the first update of a level does not name, so that must be a full snapshot.
		on.Resync, c.arrival = true, arrival{}
	}
	if c.level = level; on.Resync {
		on.Resync = false
		c.acks.Resync()
	}
	// The acknowledgement has waited until now, when the ack state has to be in the cache anyway.
	c.acks.Ack(encoder, on.Ack)
	head := wire.UpdateHead{
		Tick: encoder.Now(), Skew: w.clock.Skew, Age: c.acks.Age(encoder), Player: on.Player,
		Started: on.Started, Applied: on.Applied, LossPercent: on.Loss.Percent(), Echo: on.Echo,
	}
	head.Echo.Held, on.Echo.Valid = w.clock.Now-on.Echoed, false
	w.bits.Reset()
	head.Write(&w.bits)
	c.exact.Write(&w.bits, &head, exact)
	w.headBits = w.bits.Len()
}

func (w *Writer) writeEvents(c *Client, encoder *snapshot.Encoder, s *space) {
	room := reliable.MinLimit
	if !s.makeWay {
		// Events get no more than the rest leaves, or the update would not fit, and neither would the next.
		left := (8*s.Datagram - s.spent - w.headBits - c.acks.LeastBits(encoder)) / 8
		room = max(room, min(w.eventRoom(c.conn, s.Sizes, s.size-link.Overhead), left))
	}
	w.begin(c.conn, room)
	s.spent += 8 * len(w.payload)
}

func (w *Writer) writeEntities(c *Client, encoder *snapshot.Encoder, interest *snapshot.Interest, s *space) snapshot.Report {
	wanted := w.headBits + 8*w.largest
	room := min(max(8*s.size-s.spent, wanted), 8*s.Datagram-s.spent)
	// The floor learns only while the rate decides the size, and leaves the choice to it.
	blocked := s.makeWay && room < wanted && c.budget.crowded%8 == 7
	learns := !blocked && s.Share < s.Most
	if blocked {
		w.urgent.add(interest, interest.Relevant, c.budget.cursor)
	} else if learns {
		w.urgent.add(interest, encoder.Priorities.First, c.budget.cursor)
	}
	report := c.acks.Write(&w.bits, encoder, *interest, room)
	if learns {
		c.budget.adjust(s.size, w.urgent.count(), report)
	}
	if c.budget.crowded++; report.Deferred == 0 {
		c.budget.crowded = 0
	} else if s.size < s.Datagram {
		c.conn.Path.HeldBack(w.clock.Now)
	}
	return report
}

// writeBlobs fills only the client's share of the rate, so no snapshot is skipped for it.
func (w *Writer) writeBlobs(c *Client, h *history.History, s *space, clean bool) {
	used := link.Overhead + len(w.payload) + w.bits.Len()/8 + 1
	w.bulk.write(&w.bits, &c.bulk, h, min(max(s.Share-used, s.reserved), s.Datagram-used), clean)
	if c.bulk.waiting() && s.Share < s.Datagram {
		c.conn.Path.HeldBack(w.clock.Now)
	}
}
