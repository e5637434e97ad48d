package session

import (
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
)

// readPacket takes in an input packet, and reports whether it was well formed.
func (s *Session) readPacket(st *seat, arrival time.Duration, payload []byte) bool {
	rest, err := st.channel.Read(payload)
	if err != nil {
		return false
	}
	r, q := bitio.NewReader(rest), &st.inputs
	head := wire.ReadInputHead(&r, s.game.Now(), q.near())
	if st.spectator() {
		return s.readSpectator(st, &r, &head, arrival)
	}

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
	st.heard = s.game.Now()
	s.acknowledge(st, s.encoder, &head, arrival)
	lost, excess := q.take(s.incoming[1:n+1], &head, arrival)
	if s.now < s.resumed {
		lost, excess = lost+excess, 0
	}
	s.stats.InputsLost += lost
	s.stats.InputsExcess += excess
	if carries && q.started {
		slack := s.due + s.config.Rate.Time(q.ticksUntil(head.Newest)) - arrival
		st.echo, st.echoed = wire.Echo{Valid: true, Stamp: head.Stamp, Slack: slack, Input: head.Newest}, arrival
	}
	return true
}

func (s *Session) acknowledge(st *seat, encoder *snapshot.Encoder, head *wire.InputHead, arrival time.Duration) {
	now := encoder.Now()
	if head.Ack.Tick > st.ack.Tick && head.Ack.Tick <= now {
		st.ack = head.Ack
		if now-head.Ack.Tick+1 < history.Tick(len(s.began)) {
			sent := head.Ack.Tick + s.game.Now() - now // later than its number, for a spectator
			sample := max(arrival-s.began[s.beganSlot(sent)]-head.AckHeld, time.Nanosecond)
			if st.rtt == 0 {
				st.rtt = sample
			}
			st.rtt += (sample - st.rtt) / 16
		}
	}
	// A count that is behind comes from a packet that was overtaken.
	if ahead := (head.Resyncs - st.resyncs) % (1 << wire.ResyncBits); ahead > 0 && ahead < 1<<(wire.ResyncBits-1) {
		st.resyncs = head.Resyncs
		st.feed.Resync()
		s.stats.Resyncs++
	}
}

// gatherInputs decides the moves of this tick.
func (s *Session) gatherInputs() {
	for _, st := range prefetch.Ahead(s.seats, (*seat).prefetchInput) {
		if st.peer == nil || st.spectator() {
			continue
		}
		st.loss.Update(s.now, st.peer.Counts())
		q := &st.inputs
		q.credit++
		if q.len() == 0 {
			s.stats.HeldTicks += count(q.started)
			s.fillIn(st)
		}
		for ; q.credit > 0 && q.len() > 0; q.credit-- {
			s.apply(st, q.pop())
		}
	}
}

func (st *seat) prefetchInput() {
	prefetch.Of(st.peer)
	st.inputs.prefetch(0)
}

func (s *Session) apply(st *seat, in *queued) {
	q := &st.inputs
	view, clamp := st.clock.Judge(s.config.Rate, rewind.Claim{
		View: in.View, Inputs: in.number - q.applied, Now: s.game.Now() + 1,
		Reach: s.config.Rewind.Reach(s.config.Rate, st.rtt), Skipped: s.skips(in.known, in.View),
	})
	s.stats.FalseClaims += count(clamp != rewind.NotClamped && clamp != rewind.TooOld && s.now >= s.trusting)
	valid := q.plan.Valid(in.Words)
	if !valid {
		s.stats.InputsInvalid++
		copy(in.Words, q.last)
		q.plan.Release(in.Words)
	}
	s.turn.Moves = append(s.turn.Moves, game.Move{
		Player: st.id, Number: in.number, Input: in.Words, Unforeseen: !valid || !q.proven || in.number != q.applied+1,
		Aim: game.Aim{
			View: view, Requested: in.View.At, Clamp: clamp, Origin: in.Origin, Placed: in.Placed,
			Arrival: s.config.Rate.Time(s.game.Now()+1) - (s.due - in.arrival), RTT: st.rtt, Loss: float32(st.loss.Share()),
		},
	})
	s.forgoRewind(st, in.Present)
	q.applied, q.guessed, q.proven = in.number, 0, true
	copy(q.last, in.Words)
}

// skips reports whether a view leaves out a snapshot that the client is known to have had, and would
// have drawn from. Mixing in an older one shows targets where they no longer were.
func (s *Session) skips(known snapshot.Ack, view history.View) bool {
	rate := s.config.Rate
	every := history.Tick(rate.Every)
	for tick := known.Tick; tick > view.From && tick >= known.Tick-snapshot.AckBits*every; tick -= every {
		if known.Has(tick, rate) && (view.To == view.From || tick < view.To) {
			return true
		}
	}
	return false
}

// fillIn deals with a player whose next input has not come. Normally it waits, and catches up later:
// a guess would have to be corrected, on its own screen and on everyone else's.
func (s *Session) fillIn(st *seat) {
	q := &st.inputs
	switch {
	case s.game.RepeatsLateInputs() && q.started && !q.adrift && q.guessed < q.window:
		q.plan.Repeat(q.last)
		q.guessed, q.applied, q.newest = q.guessed+1, q.newest+1, q.newest+1
		s.stats.InputsLost++
	case q.credit > q.window:
		// Waiting any longer would let a player hang in the air by saying nothing.
		q.plan.Release(q.last)
		q.adrift = true
	default:
		return
	}
	q.credit--
	now := s.game.Now()
	s.turn.Moves = append(s.turn.Moves, game.Move{
		Player: st.id, Number: q.applied, Input: q.last, Unforeseen: true, MadeUp: true,
		Aim: game.Aim{View: history.ViewAt(now.Instant(), now), Requested: now.Instant(), Arrival: s.config.Rate.Time(now + 1)},
	})
}
