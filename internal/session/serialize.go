package session

import (
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/base/workers"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/link"
)

const (
	// HeaderBytes is what IPv4 and UDP add to a datagram.
	HeaderBytes = 28
	// budget is the bytes a second that a player should cost at most, headers included.
	budget = 10_000
)

// A packer makes updates. A session has one for each core that it serializes on.
type packer struct {
	session *Session
	encoder *snapshot.Encoder
	out     *link.Batch
	bits    bitio.Writer
	payload []byte
	// headBits is how much of the last update came before its entities.
	headBits int
	// total is that of this tick's updates.
	total snapshot.Report
}

// serialize gives each player the tick's events, and in a snapshot's tick its update. The datagrams and their
// order are the same on any number of cores.
func (s *Session) serialize() {
	s.lineUp()
	for len(s.helpers) < s.crew.Workers(len(s.line))-1 {
		s.helpers = append(s.helpers, &packer{session: s, encoder: s.encoder.Fork()})
	}
	for len(s.helpers) > 0 && len(s.shares)*workers.BatchSize < len(s.line) {
		s.shares = append(s.shares, link.Batch{})
	}
	s.sortEvents()
	if s.isSnapshot() {
		s.encoder.Priorities = s.game.Priorities()
		s.encoder.Begin()
		s.sampled = s.sampledSeat()
	}
	out := s.out
	s.crew.Run(len(s.line), s.packJob)
	s.out = out
	for i := range s.shares {
		for j := range s.shares[i].Len() {
			out.Add(s.shares[i].At(j))
		}
		s.shares[i].Reset()
	}
	s.addUp(&s.packer)
	for _, helper := range s.helpers {
		s.addUp(helper)
	}
}

// lineUp sorts the players by the age of their baselines, so that those who share records follow each other and
// find them in the cache.
func (s *Session) lineUp() {
	const ages = 16
	age := func(st *seat) history.Tick {
		return min((s.game.Now()-st.ack.Tick)/history.Tick(s.config.Rate.Every), ages-1)
	}
	var starts [ages + 1]int
	for _, st := range s.seats {
		if !st.spectator() {
			starts[age(st)+1]++
		}
	}
	for i := range ages {
		starts[i+1] += starts[i]
	}
	clear(s.line)
	s.line = slices.Grow(s.line[:0], starts[ages])[:starts[ages]]
	for _, st := range s.seats {
		if !st.spectator() {
			s.line[starts[age(st)]] = st
			starts[age(st)]++
		}
	}
}

func (s *Session) isSnapshot() bool { return s.game.Now()%history.Tick(s.config.Rate.Every) == 0 }

func (s *Session) addUp(p *packer) {
	s.stats.Due += uint64(p.total.Due)
	s.stats.Deferred += uint64(p.total.Deferred)
	p.total = snapshot.Report{}
}

func (s *Session) pack(hand, from, to int) {
	p, isSnapshot := &s.packer, s.isSnapshot()
	if hand > 0 {
		p = s.helpers[hand-1]
	}
	if to-from < len(s.line) {
		p.out = &s.shares[from/workers.BatchSize]
	}
	for _, st := range prefetch.Ahead(s.line[from:to], (*seat).prefetchParts, s.prefetchJob) {
		if s.queueEvents(st); st.peer == nil || !isSnapshot {
			continue
		}
		if st.player == nil {
			st.player = s.game.Player(st.id)
		}
		report := p.sendUpdate(st, p.encoder, st.player.Exact(), st.player.Interest())
		p.total = snapshot.Report{Due: p.total.Due + report.Due, Deferred: p.total.Deferred + report.Deferred}
		if st == s.sampled {
			p.sampleUpdate()
		}
	}
}

func (st *seat) prefetchParts() {
	prefetch.Of(st.player)
	prefetch.Of(st.peer)
	st.feed.Prefetch()
	st.channel.PrefetchSend()
}

func (s *Session) prefetchUpdate(st *seat) {
	if st.player != nil && st.peer != nil {
		st.player.PrefetchUpdate()
		st.peer.PrefetchSeal()
		st.exact.Prefetch(st.ack.Tick, s.game.Now())
	}
}

// startPayload begins a packet with its reliable messages, which may take a quarter of it.
func (p *packer) startPayload(st *seat) {
	s := p.session
	p.payload = st.channel.Append(p.payload[:0], s.now, st.rtt+2*s.config.Rate.Interval(), s.gate.MaxPayload()/4)
}

func (p *packer) sendUpdate(st *seat, encoder *snapshot.Encoder, exact []int32, interest snapshot.Interest) snapshot.Report {
	s := p.session
	p.startPayload(st)
	// The acknowledgement has waited until now, when the feed has to be in the cache anyway.
	st.feed.Ack(encoder, st.ack)
	head := wire.UpdateHead{
		Tick: encoder.Now(), Skew: s.skew, Age: st.feed.Age(encoder), Player: st.id,
		Started: st.inputs.started, Applied: st.inputs.applied, LossPercent: st.loss.Percent(), Echo: st.echo,
	}
	head.Echo.Held, st.echo.Valid = s.now-st.echoed, false
	p.bits.Reset()
	head.Write(&p.bits)
	st.exact.Write(&p.bits, &head, exact)
	p.headBits = p.bits.Len()
	report := st.feed.Write(&p.bits, encoder, interest, 8*(s.gate.MaxPayload()-len(p.payload)))

	p.payload = append(p.payload, p.bits.Bytes()...)
	st.peer.Seal(p.out, p.payload)
	p.out.PrefetchRoom()
	st.spent += len(p.payload) + link.Overhead + HeaderBytes
	return report
}

// checkBudget closes each second's count of bytes. A spectator who sees everything is not held to it.
func (s *Session) checkBudget() {
	if s.game.Now()%history.Tick(s.config.Rate.Hz) == 0 {
		for _, st := range s.seats {
			s.stats.OverBudget += count(st.spent > budget && !st.spectator())
			st.spent, st.lastSpent = 0, st.spent
		}
	}
}
