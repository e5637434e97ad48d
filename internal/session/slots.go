package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick"
	"github.com/retick/retick/internal/tick/congestion"
	"github.com/retick/retick/internal/transport/link"
)

// A slot is a player's or a spectator's place in the session. It outlives connections.
type slot struct {
	tick.Client
	holder
	// instance names the run of the client's program.
	instance uint64
	// saved is the instance that played before the session was resumed.
	saved uint64
	// heard is the tick of the last packet or, while frozen, of the disconnect. Silence is counted in
	// ticks, so that a server that stalls does not blame its players.
	heard history.Tick
	// follows is the player that a spectator follows.
	follows wire.PlayerID
	// kicked is set for a player who is to be removed at the start of the next tick.
	kicked *link.Refusal
}

func (sl *slot) prefetch() {
	sl.Input.Prefetch()
	sl.Channel.PrefetchSend()
	sl.Path.Prefetch()
}

// slots takes clients through their life cycle: joined, frozen, reconnected, gone. It tells the game of the players.
type slots struct {
	game      *game.Game
	gate      *link.Gate
	pipeline  *tick.Pipeline
	admission *admission
	freeze    time.Duration
	ceilings  congestion.Config
	aliases   *aliases
	// out takes the goodbyes.
	out *link.Batch

	all      []*slot // in order of joining
	byPeer   map[*link.Peer]*slot
	byHolder map[holder]*slot
	lastID   wire.PlayerID
}

// connect gives a slot to a connection that has proved its keys, or gives it back that of its account.
func (ss *slots) connect(peer *link.Peer) {
	hello := peer.Hello()
	instance, refusal := ss.admission.enter(hello)
	if refusal != nil {
		ss.hangUp(peer, *refusal)
		return
	}
	sl := ss.byHolder[holder{hello.Role, hello.Account}]
	switch {
	case sl == nil:
		sl = ss.add(hello, instance)
	case sl.Peer == nil:
		ss.tell(sl, game.Change{Kind: game.Reconnect})
	case sl.instance != instance:
		ss.disconnect(sl, link.Refusal{Reason: link.Replaced, Detail: "the same account has connected from elsewhere"})
	default:
		// The client came back before its absence was noticed. The old connection ends here, and its
		// silence can no longer be held against the new one.
		ss.gate.Forget(sl.Peer)
		delete(ss.byPeer, sl.Peer)
	}
	if sl.instance != instance {
		sl.instance = instance
		ss.pipeline.Restart(&sl.Client)
	}
	sl.Peer, sl.heard, ss.byPeer[peer] = peer, ss.game.Now(), sl
	sl.Loss.Restart()
	sl.Path.Reconnected()
	sl.Input.Reconnected()
}

// lastInstance also knows a client that has yet to come back to a resumed session.
func (sl *slot) lastInstance() uint64 { return cmp.Or(sl.instance, sl.saved) }

func (ss *slots) add(hello link.Hello, instance uint64) *slot {
	sl := &slot{holder: holder{hello.Role, hello.Account}, instance: instance}
	if !sl.spectator() {
		ss.lastID++
		sl.Player = ss.lastID
	}
	ss.list(sl)
	if !sl.spectator() {
		ss.tell(sl, game.Change{Kind: game.Join, Account: ss.aliases.hide(sl.account), Data: string(hello.Data)})
	}
	return sl
}

func (ss *slots) list(sl *slot) {
	sl.Path = congestion.NewPath(ss.ceilings)
	ss.all, ss.byHolder[sl.holder] = append(ss.all, sl), sl
	if ss.pipeline.Add(&sl.Client); sl.Turns != nil {
		ss.pipeline.Lockstep.Recognize(sl.Turns, fmt.Sprint(sl.holder))
	}
}

// remove ends a client's stay.
func (ss *slots) remove(sl *slot) { ss.removeWith(sl, game.Change{Kind: game.Leave}) }

func (ss *slots) removeWith(sl *slot, leave game.Change) {
	delete(ss.byPeer, sl.Peer)
	sl.Peer = nil
	delete(ss.byHolder, sl.holder)
	ss.all = slices.DeleteFunc(ss.all, func(other *slot) bool { return other == sl })
	ss.pipeline.Remove(&sl.Client)
	ss.admission.leave(sl.holder)
	ss.tell(sl, leave)
}

// tell passes a change on to the game, which never hears of spectators.
func (ss *slots) tell(sl *slot, change game.Change) {
	if change.Player = sl.Player; !sl.spectator() {
		ss.pipeline.Input.Change(change)
	}
}

// closeCopies is how often a goodbye is sent, since nothing acknowledges it.
const closeCopies = 3

func (ss *slots) hangUp(peer *link.Peer, why link.Refusal) {
	for range closeCopies {
		peer.SealClose(ss.out, why)
	}
	ss.gate.Forget(peer)
}

// disconnect ends a slot's connection, if it has one.
func (ss *slots) disconnect(sl *slot, why link.Refusal) {
	if sl.Peer != nil {
		ss.hangUp(sl.Peer, why)
		delete(ss.byPeer, sl.Peer)
		sl.Peer = nil
	}
}

// expire freezes the clients who have fallen silent, and removes those who did not return or cannot keep up.
// It returns how many could not.
func (ss *slots) expire() (tooSlow uint64) {
	rate, now := ss.game.Terms().Rate, ss.game.Now()
	silence, freeze := rate.Ticks(rate.Silence()), rate.Ticks(ss.freeze)
	for _, sl := range slices.Backward(ss.all) {
		switch {
		case sl.TooSlow:
			ss.disconnect(sl, link.Refusal{Reason: link.TooSlow, Detail: "the client left too many events unacknowledged"})
			ss.remove(sl)
			tooSlow++
		case sl.Turns != nil && sl.Turns.Dismissal != nil:
			ss.admission.remember(farewell{sl.holder, sl.instance, *sl.Turns.Dismissal})
			ss.disconnect(sl, *sl.Turns.Dismissal)
			ss.remove(sl)
			tooSlow += count(sl.Turns.Dismissal.Reason == link.TooSlow)
		case sl.Peer != nil && now-sl.heard >= silence:
			ss.disconnect(sl, link.Refusal{Reason: link.TimedOut, Detail: "the server heard nothing for " + rate.Silence().String()})
			ss.tell(sl, game.Change{Kind: game.Disconnect})
			sl.heard = now
		case sl.Peer == nil && now-sl.heard >= freeze:
			ss.remove(sl)
		}
	}
	return tooSlow
}

// kick hangs up on a player, if it still has a slot, and marks it for removal. The first reason counts.
func (ss *slots) kick(player wire.PlayerID, reason string) {
	i := slices.IndexFunc(ss.all, func(sl *slot) bool { return sl.Player == player })
	if i < 0 {
		return
	}
	sl := ss.all[i]
	if sl.kicked == nil {
		sl.kicked = &link.Refusal{Reason: link.Kicked, Detail: strings.ToValidUTF8(reason[:min(len(reason), link.MaxDetail)], "")}
		ss.admission.remember(farewell{sl.holder, sl.lastInstance(), *sl.kicked})
	}
	ss.disconnect(sl, *sl.kicked)
}

// noticeKicks follows a tick, for the players whom the game has kicked in it.
func (ss *slots) noticeKicks() {
	for _, p := range ss.game.State().Players {
		if reason, kicked := p.Kicked(); kicked {
			ss.kick(p.ID(), reason)
		}
	}
}

// removeKicked returns how many there were.
func (ss *slots) removeKicked() (removed uint64) {
	for _, sl := range slices.Backward(ss.all) {
		if sl.kicked != nil {
			ss.disconnect(sl, *sl.kicked) // a new run of its program may have connected since
			ss.removeWith(sl, game.Change{Kind: game.Leave, Kicked: true, Data: sl.kicked.Detail})
			removed++
		}
	}
	return removed
}
