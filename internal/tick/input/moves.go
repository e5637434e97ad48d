package input

import (
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
)

// presentHold is how long a player stays without lag compensation after it last asked for that. Otherwise
// it could pick, for each shot, whichever of two moments suits it.
const presentHold = time.Second

// firstInputWait is how much longer than for any other the server waits for a player's first input. The client has to
// measure its link first, and would be corrected for every step that was made up meanwhile.
const firstInputWait = 4 * time.Second

// gatherMoves adds as many of a player's inputs to the turn as it has credit for.
func (s *System) gatherMoves(c *Client) {
	q := &c.queue
	if q.byTick {
		s.gatherTickMove(c)
		return
	}
	q.credit++
	if q.len() == 0 {
		if q.started {
			s.Stats.HeldTicks++
		}
		s.fillIn(c)
	}
	for ; q.credit > 0 && q.len() > 0; q.credit-- {
		s.addMove(c, q.pop())
	}
}

// gatherTickMove adds exactly one move, in a game whose inputs belong to ticks: the input for this tick, or else the guess
// that the other clients make too. No input or silence can so change how fast a player, or anyone else, goes through time.
func (s *System) gatherTickMove(c *Client) {
	q, tick := &c.queue, int64(s.game.Now())+1
	for q.len() > 0 && q.front().number < tick {
		// It is too late for its own tick, but it is the best guess at this one.
		if late := q.pop(); q.plan.Valid(late.Words) {
			q.guessed = 0
			copy(q.last, late.Words)
		}
	}
	if q.len() > 0 && q.front().number == tick {
		s.addMove(c, q.pop())
		return
	}
	if q.plan.Repeat(q.last); q.guessed >= q.window {
		q.plan.Release(q.last)
	} else if q.proven {
		s.Stats.InputsLost++
	}
	q.applied, q.guessed = tick, q.guessed+1
	s.makeUpMove(c)
}

func (s *System) addMove(c *Client, in *queued) {
	q := &c.queue
	valid := q.plan.Valid(in.Words)
	if !valid {
		s.Stats.InputsInvalid++
		copy(in.Words, q.last)
		q.plan.Release(in.Words)
	}
	s.turn.Moves = append(s.turn.Moves, game.Move{
		Player: c.conn.Player, Number: in.number, Input: in.Words, Aim: s.aim(c, in),
		Unforeseen: !valid || !q.proven || in.number != q.applied+1,
	})
	q.applied, q.guessed, q.proven = in.number, 0, true
	copy(q.last, in.Words)
}

// aim decides how far lag compensation believes the render time that an input claims.
func (s *System) aim(c *Client, in *queued) game.Aim {
	rate, now := s.game.Terms().Rate, s.game.Now()
	aim := game.AimAfter(now)
	aim.Arrival, aim.RTT, aim.Loss = rate.Time(now+1)-(s.clock.Due-in.arrival), c.conn.RTT, float32(c.conn.Loss.Share())
	if s.game.Rules().Lockstep.On {
		return aim // clients have no past to rewind into
	}
	aim.Requested, aim.Origin, aim.Placed = in.RenderTime.At, in.Origin, in.Placed
	rtt := c.conn.RTT
	if c.sparse.note(rate, c.conn.Ack, now); now < c.sparse.until {
		rtt = rewind.MaxCap // all that the cap allows
	}
	aim.RenderTime, aim.Clamp = c.claims.Grant(rate, rewind.Claim{
		RenderTime: in.RenderTime, Inputs: in.number - c.queue.applied, Now: now + 1,
		Reach: s.limits.Reach(rate, rtt, s.game.Rules().Rollback.InputDelay), Skipped: skips(rate, in.known, in.RenderTime),
	})
	if aim.Clamp != rewind.NotClamped && aim.Clamp != rewind.TooOld && !s.clock.Recovering() {
		s.Stats.FalseClaims++
	}
	// A player who has switched lag compensation off has its claim checked all the same, so that its clock keeps running.
	if in.Present {
		c.presentUntil = now + rate.Ticks(presentHold)
	}
	if now < c.presentUntil {
		aim.RenderTime, aim.Requested, aim.Clamp = history.RenderTimeAt(now.Instant(), now), now.Instant(), rewind.NotClamped
	}
	return aim
}

// Late reports whether a player who has kept up so far has yet to send its input for a tick.
func (c *Client) Late(tick history.Tick) bool {
	return c.queue.proven && c.queue.guessed == 0 && c.queue.newest < int64(tick)
}

// skips reports whether a render time leaves out a snapshot that the client is known to have had, and would
// have drawn from. Mixing in an older one shows targets where they no longer were.
func skips(rate history.Rate, known snapshot.Ack, rendered history.RenderTime) bool {
	every := history.Tick(rate.Every)
	for tick := known.Tick; tick > rendered.From && tick >= known.Tick-snapshot.AckBits*every; tick -= every {
		if known.Has(tick, rate) && (rendered.To == rendered.From || tick < rendered.To) {
			return true
		}
	}
	return false
}

// fillIn deals with a player whose next input has not come. Normally it waits, and catches up later:
// a guess would have to be corrected, on its own screen and on everyone else's.
func (s *System) fillIn(c *Client) {
	q := &c.queue
	switch {
	case s.game.Rules().RepeatInputs && q.started && !q.adrift && q.guessed < q.window:
		q.plan.Repeat(q.last)
		q.guessed, q.applied, q.newest = q.guessed+1, q.newest+1, q.newest+1
		s.Stats.InputsLost++
	case q.credit > q.window && !q.started && c.awaited < s.game.Terms().Rate.Ticks(firstInputWait):
		c.awaited, q.credit, q.adrift = c.awaited+1, q.credit-1, true
		return
	case q.credit > q.window:
		// Waiting any longer would let a player hang in the air by saying nothing.
		q.plan.Release(q.last)
		q.adrift = true
	default:
		return
	}
	q.credit--
	s.makeUpMove(c)
}

// makeUpMove adds a move with the queue's last input.
func (s *System) makeUpMove(c *Client) {
	q, aim := &c.queue, game.AimAfter(s.game.Now())
	aim.Arrival = s.game.Terms().Rate.Time(s.game.Now() + 1)
	s.turn.Moves = append(s.turn.Moves, game.Move{Player: c.conn.Player, Number: q.applied, Input: q.last, Unforeseen: true, MadeUp: true, Aim: aim})
}
