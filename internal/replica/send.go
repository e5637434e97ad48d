package replica

import (
	"time"

	"github.com/retick/retick/internal/protocol/wire"
)

// sender decides when an input packet goes out.
type sender struct {
	// newest is the last input sent, sent is when a packet last left, and copies how many have since.
	newest int64
	sent   time.Duration
	copies int
	// shot is the last input with a trigger down.
	shot    int64
	blank   wire.Input
	payload []byte
}

const (
	// repeatAfter is how soon a packet is sent again on a lossy link. The next input's packet would
	// bring it too, but a tick too late.
	repeatAfter = 17 * time.Millisecond
	// heavyLoss is the percentage from which it is sent a third time.
	heavyLoss = 8
)

// copies is how often each input packet is sent.
func (c *Client) copies() int {
	switch {
	case c.config.NoRedundancy || c.Spectating():
		return 1
	case c.lossUp >= heavyLoss:
		return 3
	case c.lossUp == 0 && c.loss.Share() == 0:
		return 1
	case c.sender.shot > c.predict.applied:
		// A step that comes late is made up for, but a shot that does is clamped.
		return 3
	}
	return 2
}

func (c *Client) send() {
	s, p := &c.sender, &c.predict
	waited := c.now - s.sent
	switch {
	case c.closed || !c.conn.Open():
		return
	case p.newest != s.newest:
		s.newest, s.copies = p.newest, 1
	case s.copies < c.copies() && waited+c.frame/4 >= repeatAfter:
		s.copies++
	case c.Spectating() && c.arrived > s.sent:
		// With no input to carry it, the acknowledgement goes at once.
	case waited < c.rate.Period()+c.frame:
		// Otherwise a packet goes out with no new input, to acknowledge and to show that the client lives.
		return
	}
	s.sent = c.now
	c.smuggle()
	room := c.conn.MaxPayload()
	s.payload = c.channel.Append(s.payload[:0], c.now, c.rtt.mean+2*c.rate.Interval(), room/4)
	c.bits.Reset()
	head := wire.InputHead{Stamp: wire.StampOf(c.now), Ack: c.ack, AckHeld: c.now - c.arrived, Resyncs: c.resyncs, Newest: p.newest}
	if c.config.Tamper != nil {
		c.config.Tamper(&head, nil)
	}
	head.Write(&c.bits)
	if c.Spectating() {
		wire.WriteFollow(&c.bits, c.follows)
	} else {
		c.writeInputs(&head, 8*(room-len(s.payload)))
	}
	s.payload = append(s.payload, c.bits.Bytes()...)
	c.transmit(c.conn.Seal(c.datagram[:0], s.payload))
}

// writeInputs repeats every input that the server has not yet applied, back to the end of the window.
func (c *Client) writeInputs(head *wire.InputHead, room int) {
	p, plan := &c.predict, c.game.Inputs()
	window := int64(c.rate.Redundancy())
	if c.config.NoRedundancy {
		window = 1
	}
	newer := &c.sender.blank
	newer.Blank(len(plan.Words), head.Ack.Tick)
	for number := p.newest; number > max(p.applied, p.newest-window); number-- {
		mark, in := c.bits, &p.at(number).input
		c.bits.Bool(true)
		if in.Write(&c.bits, plan, newer); c.bits.Len() >= room {
			c.bits.Rewind(mark)
			break
		}
		if newer = in; in.Placed {
			c.sender.shot = max(c.sender.shot, number)
		}
	}
	c.bits.Bool(false)
}
