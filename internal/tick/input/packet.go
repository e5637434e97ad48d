package input

import (
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/wire"
)

// Read takes in a player's input packet, and reports whether it was well formed.
func (s *System) Read(c *Client, arrival time.Duration, payload []byte) bool {
	rest, err := c.conn.Channel.Read(payload)
	if err != nil {
		return false
	}
	r, q, now := bitio.NewReader(rest), &c.queue, s.game.Now()
	head := wire.ReadInputHead(&r, now, q.near())

	// incoming[i] is input Newest+1-i, after a blank one to decode the first against.
	s.incoming[0].Blank(len(q.plan.Words), head.Ack.Tick)
	n, carries := 0, r.Peek()&1 != 0
	for n+1 < len(s.incoming) && q.wants(head.Newest-int64(n)) && r.Bool() {
		n++
		s.incoming[n].Read(&r, q.plan, &s.incoming[n-1])
	}
	if r.Failed() {
		return false
	}
	c.conn.Acknowledge(&head, arrival, s.clock, now, now)
	var lost, excess uint64
	if q.tooEarly(head.Newest, now, s.game.Terms().Rate.Ticks(s.game.Rules().Rollback.InputDelay)) {
		excess = uint64(n)
	} else {
		lost, excess = q.take(s.incoming[1:n+1], &head, arrival)
	}
	if s.clock.Recovering() {
		lost, excess = lost+excess, 0
	}
	s.Stats.InputsLost += lost
	s.Stats.InputsExcess += excess
	if carries && q.started {
		slack := s.clock.Due + s.game.Terms().Rate.Time(q.ticksUntil(head.Newest, now)) - arrival
		c.conn.Echo, c.conn.Echoed = wire.Echo{Valid: true, Stamp: head.Stamp, Slack: slack, Input: head.Newest}, arrival
	}
	return true
}
