package serialize

import (
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/clock"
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

	bits    bitio.Writer
	payload []byte
	// headBits is how much of the last update came before its entities.
	headBits int
	// total is that of this tick's updates to players.
	total snapshot.Report
}

func newWriter(g *game.Game, ticks *clock.Clock, gate *link.Gate, encoder *snapshot.Encoder) *Writer {
	w := &Writer{clock: ticks, gate: gate, rate: g.Terms().Rate, tail: g.Rules().TailParts(), encoder: encoder, nearest: nearest{game: g}}
	if g.Rules().Rollback.On {
		w.nearest.bound = w.nearest.list
	}
	return w
}

// begin starts a packet with its reliable messages, which may take a quarter of it.
func (w *Writer) begin(c *conn.Conn) {
	w.payload = c.Channel.Append(w.payload[:0], w.clock.Now, c.RTT+2*w.rate.Interval(), w.gate.MaxPayload()/4)
}

// KeepAlive sends a packet with no update, which tells a client that the server is there.
func (w *Writer) KeepAlive(out *link.Batch, c *Client) {
	w.begin(c.conn)
	c.conn.Peer.Seal(out, w.payload)
}

// Update sends a client the newest tick of an encoder.
func (w *Writer) Update(out *link.Batch, c *Client, encoder *snapshot.Encoder, exact []int32, interest snapshot.Interest) snapshot.Report {
	on := c.conn
	w.begin(on)
	if on.Resync {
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
	report := c.acks.Write(&w.bits, encoder, interest, 8*(w.gate.MaxPayload()-len(w.payload))-w.tail.MaxBits())
	wire.UpdateTail{Reach: w.nearest.reach(report.Urgent), Events: on.Events}.Write(&w.bits, w.tail)

	w.payload = append(w.payload, w.bits.Bytes()...)
	on.Peer.Seal(out, w.payload)
	c.spent += len(w.payload) + link.Overhead + HeaderBytes
	return report
}
