// Package conn holds what a server knows of one client's connection. Reading packets fills it, and writing
// them draws on it.
package conn

import (
	"cmp"
	"time"

	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/clock"
	"github.com/retick/retick/internal/tick/congestion"
	"github.com/retick/retick/internal/transport/link"
)

// A Conn is the server's end of the link to a player or a spectator.
type Conn struct {
	// Player is zero for a spectator.
	Player wire.PlayerID
	// Peer is nil while the client is away.
	Peer *link.Peer
	RTT  time.Duration
	Loss wire.LossMeter
	Path congestion.Path
	Run
}

// Run is the part of a Conn that mirrors one run of the client's program.
type Run struct {
	Channel reliable.Channel
	// Ack is the snapshots that the client has. Resync is set when it asks for a full state, until that is sent.
	Ack    snapshot.Ack
	Resync bool
	// Resyncs counts its requests, modulo a power of two.
	Resyncs uint8
	// Applied is the last input that was applied, once inputs have Started.
	Started bool
	Applied int64
	// Echo answers the packet that arrived at Echoed.
	Echo   wire.Echo
	Echoed time.Duration
	// offset is the client's clock minus the server's, less the time that the last acknowledgement took.
	offset time.Duration
	// Events counts those that were put into the channel, and wraps.
	Events     uint16
	eventTicks wire.EventTicks
	// TooSlow is set when the client has left too many events unacknowledged.
	TooSlow bool
}

// Restart begins a new run.
func (c *Conn) Restart() { c.Run = Run{Channel: *reliable.New(reliable.Config{})} }

// SendEvent never drops an event, so a client that cannot take one has to go.
func (c *Conn) SendEvent(message []byte) {
	var head [wire.MaxEventHead]byte
	c.TooSlow = c.TooSlow || c.Channel.SendJoined(c.eventTicks.Shorten(head[:0], message)) != nil
	c.Events++
}

// AppendFollowingEvent appends an event as it is coded in every client's stream after another of the same tick.
func AppendFollowingEvent(framed, message []byte) []byte {
	var ticks wire.EventTicks
	var room [wire.MaxEventHead]byte
	ticks.Shorten(room[:0], message)
	head, rest := ticks.Shorten(room[:0], message)
	return reliable.AppendFramed(framed, head, rest)
}

// SendFollowingEvents sends so many events that AppendFollowingEvent made.
func (c *Conn) SendFollowingEvents(framed []byte, count int) {
	c.TooSlow = c.TooSlow || c.Channel.SendFramed(framed) != nil
	c.Events += uint16(count)
}

// Limits are those of the path, while the client is there.
func (c *Conn) Limits(now time.Duration) (rate, datagram int) {
	if c.Peer == nil {
		return 0, 0
	}
	return c.Path.Limits(now)
}

// stampLeeway is how much quicker than the one before a packet can be, and still have its stamp understood.
const stampLeeway = 30 * time.Second

// Acknowledge takes in the head of a packet that arrived after the tick now. The newest snapshot that the client can
// have is that tick's for a player, and an earlier one's for a spectator.
func (c *Conn) Acknowledge(head *wire.InputHead, arrival time.Duration, ticks *clock.Clock, now, newest history.Tick) {
	if head.Ack.Tick > c.Ack.Tick && head.Ack.Tick <= newest {
		c.Ack = head.Ack
		stamped := head.Stamp.Time(arrival + c.offset + stampLeeway)
		c.offset = stamped - arrival
		c.Path.Acknowledge(arrival, head.Ack, stamped-head.AckHeld)
		if sent, known := ticks.Began(now, newest-head.Ack.Tick); known {
			sample := max(arrival-sent-head.AckHeld, time.Nanosecond)
			c.RTT = cmp.Or(c.RTT, sample)
			c.RTT += (sample - c.RTT) / 16
		}
	}
	// A count that is behind comes from a packet that was overtaken.
	if ahead := (head.Resyncs - c.Resyncs) % (1 << wire.ResyncBits); ahead > 0 && ahead < 1<<(wire.ResyncBits-1) {
		c.Resyncs, c.Resync = head.Resyncs, true
	}
}
