package session

import (
	"slices"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/transport/link"
)

// A holder is whom a seat belongs to. One account can play and watch at once.
type holder struct {
	role    link.Role
	account string
}

func (h holder) spectator() bool { return h.role == link.Spectator }

// A seat is a player's or a spectator's place in the session. It outlives connections.
type seat struct {
	holder
	// id is a player's own, and follows is the player that a spectator follows.
	id, follows wire.PlayerID
	player      *game.Player // nil until its first tick
	// peer is nil while the player is frozen.
	peer *link.Peer
	// heard is the tick of the last packet or, while frozen, of the disconnect. Silence is counted in
	// ticks, so that a server that stalls does not blame its players.
	heard history.Tick
	// tooSlow is set when the client has left too many events unacknowledged.
	tooSlow bool
	clock   rewind.Clock
	// presentUntil is the tick until which the player does without lag compensation.
	presentUntil history.Tick
	loss         wire.LossMeter
	rtt          time.Duration
	// spent is the bytes sent in this second, and lastSpent those of the one before.
	spent, lastSpent int
	// kicked is set for a player who is to be unseated at the start of the next tick.
	kicked      *link.Refusal
	commandRate wire.CommandRate
	client
}

// client is the part of a seat that mirrors one run of the client program.
type client struct {
	instance uint64
	feed     snapshot.Feed
	exact    wire.ExactRing
	channel  reliable.Channel
	inputs   inputQueue
	command  nextCommand
	ack      snapshot.Ack
	resyncs  uint8
	echo     wire.Echo
	// echoed is when the packet of the echo arrived.
	echoed time.Duration
}

func (s *Session) newClient(instance uint64) client {
	return client{
		instance: instance,
		exact:    wire.NewExactRing(s.config.Rate, s.game.ExactWords()),
		channel:  *reliable.New(reliable.Config{Start: s.config.StreamStart}),
		inputs:   newInputQueue(s.config.Rate, s.game.Inputs()),
	}
}

// connect seats a connection that has proved its keys, or gives it back the seat of its account.
func (s *Session) connect(peer *link.Peer) {
	hello := peer.Hello()
	who := holder{hello.Role, hello.Account}
	st := s.byHolder[who]
	s.door.mu.Lock()
	greeting, refusal := s.judge(hello)
	if refusal == nil {
		s.door.seated[who] = greeting.Instance
		s.door.taken[who.role] += int(count(st == nil))
	}
	s.door.mu.Unlock()
	if refusal != nil {
		s.hangUp(peer, *refusal)
		return
	}
	switch {
	case st == nil:
		st = s.seat(who, greeting.Instance, hello.Data)
	case st.peer == nil:
		s.note(game.Reconnect, st)
	case st.instance != greeting.Instance:
		s.release(st, link.Refusal{Reason: link.Replaced, Detail: "the same account has connected from elsewhere"})
	default:
		// The client came back before its absence was noticed. The old connection ends here, and its
		// silence can no longer be held against the new one.
		s.gate.Forget(st.peer)
		delete(s.byPeer, st.peer)
	}
	if st.instance != greeting.Instance {
		st.client, st.tooSlow = s.newClient(greeting.Instance), false
	}
	st.peer, st.heard, s.byPeer[peer] = peer, s.game.Now(), st
	st.loss.Restart()
	st.inputs.adrift = true
}

func (s *Session) seat(who holder, instance uint64, data []byte) *seat {
	st := &seat{holder: who, client: s.newClient(instance)}
	s.seats, s.byHolder[who] = append(s.seats, st), st
	if st.spectator() {
		s.spectators++
		return st
	}
	s.lastID++
	st.id = s.lastID
	s.turn.Changes = append(s.turn.Changes, game.Change{Kind: game.Join, Player: st.id, Account: st.account, Data: string(data)})
	return st
}

// note tells the game of a change to a player. It never hears of spectators.
func (s *Session) note(kind game.ChangeKind, st *seat) {
	if !st.spectator() {
		s.turn.Changes = append(s.turn.Changes, game.Change{Kind: kind, Player: st.id})
	}
}

// closeCopies is how often a goodbye is sent, since nothing acknowledges it.
const closeCopies = 3

func (s *Session) hangUp(peer *link.Peer, why link.Refusal) {
	for range closeCopies {
		peer.SealClose(s.out, why)
	}
	s.gate.Forget(peer)
}

// release ends a seat's connection, if it has one.
func (s *Session) release(st *seat, why link.Refusal) {
	if st.peer != nil {
		s.hangUp(st.peer, why)
		delete(s.byPeer, st.peer)
		st.peer = nil
	}
}

// unseat ends a player's stay.
func (s *Session) unseat(st *seat) {
	delete(s.byPeer, st.peer)
	st.peer = nil
	delete(s.byHolder, st.holder)
	s.spectators -= int(count(st.spectator()))
	s.seats = slices.DeleteFunc(s.seats, func(other *seat) bool { return other == st })
	s.note(game.Leave, st)
	s.door.mu.Lock()
	defer s.door.mu.Unlock()
	delete(s.door.seated, st.holder)
	s.door.taken[st.role]--
}

// expire freezes the players who have fallen silent, and removes those who did not return.
func (s *Session) expire() {
	rate, now := s.config.Rate, s.game.Now()
	silence, freeze := rate.Ticks(rate.Silence()), rate.Ticks(s.config.Freeze)
	for i := len(s.seats) - 1; i >= 0; i-- {
		switch st := s.seats[i]; {
		case st.tooSlow:
			s.release(st, link.Refusal{Reason: link.TooSlow, Detail: "the client left too many events unacknowledged"})
			s.unseat(st)
		case st.peer != nil && now-st.heard >= silence:
			s.release(st, link.Refusal{Reason: link.TimedOut, Detail: "the server heard nothing for " + rate.Silence().String()})
			s.note(game.Disconnect, st)
			st.heard = now
		case st.peer == nil && now-st.heard >= freeze:
			s.unseat(st)
		}
	}
}

// Close tells every client why the session is over, those who are still arriving too. Nothing may be
// delivered afterwards.
func (s *Session) Close(why link.Refusal, out *link.Batch) {
	s.out = out
	for _, st := range s.seats {
		s.release(st, why)
	}
	s.inbox.mu.Lock()
	defer s.inbox.mu.Unlock()
	for _, l := range s.inbox.filling.letters {
		if l.kind == link.Connected {
			s.hangUp(l.peer, why)
		}
	}
}
