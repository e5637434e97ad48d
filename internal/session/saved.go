package session

import (
	"errors"
	"slices"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/codec"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/link"
)

// restartPatience is how much longer the clients of a saved session try to reconnect. They are told at the handshake,
// since a server that is killed tells them nothing.
const restartPatience = 2 * time.Minute

// A Saved is a copy of a session between two ticks. The zero value is ready for Save, and can be used again.
type Saved struct {
	stored storedSession
	state  game.SavedState
	rules  *game.Rules
}

// A storedSession is what a session has beside its State. It holds nothing of any connection: a client that returns does a
// new handshake, so no key is used with a nonce that it has had. Files hold the names of these fields, so never rename one.
type storedSession struct {
	TickRate, SnapshotEvery, MaxPlayers int
	Params                              map[string]string
	Seed, Secret                        uint64
	LastPlayer                          wire.PlayerID
	Slots                               []storedSlot
	Farewells                           []storedFarewell
	// Aliased is the accounts that the game knows by an alias.
	Aliased []string
}

type storedSlot struct {
	// Player is zero for a spectator.
	Player   wire.PlayerID
	Account  string
	Instance uint64
}

type storedFarewell struct {
	Account, Reason string
	Instance        uint64
}

// Save copies the session.
func (s *Session) Save(into *Saved) {
	c, stored := &s.config, &into.stored
	*stored = storedSession{
		c.Rate.Hz, c.Rate.Every, c.MaxPlayers, c.Params, c.Seed, c.Secret, s.slots.lastID, stored.Slots[:0], stored.Farewells[:0], s.slots.aliases.all(),
	}
	for _, sl := range s.slots.all {
		stored.Slots = append(stored.Slots, storedSlot{sl.Player, sl.account, sl.lastInstance()})
	}
	for _, f := range s.admission.farewells { // only this goroutine writes them
		stored.Farewells = append(stored.Farewells, storedFarewell{f.account, f.why.Detail, f.instance})
	}
	into.rules = s.game.Rules()
	s.game.State().Save(&into.state)
}

// Encode writes the copy. It may run beside later ticks.
func (s *Saved) Encode(w *codec.Writer) {
	w.Write(&s.stored)
	s.state.Encode(w, s.rules)
}

// Resume is New for a session that Encode wrote. That keeps its own terms and secret, whatever the config says. Its
// clients are frozen, and have the usual time to return.
func Resume(config Config, gate *link.Gate, now func() time.Duration, r *codec.Reader) (*Session, error) {
	var stored storedSession
	if r.Read(&stored); r.Err() != nil {
		return nil, r.Err()
	}
	config.Secret, config.Terms = stored.Secret, wire.Terms{
		Rate: history.Rate{Hz: stored.TickRate, Every: stored.SnapshotEvery}, MaxPlayers: stored.MaxPlayers, Seed: stored.Seed, Params: stored.Params,
	}
	g, err := config.newGame()
	if err != nil {
		return nil, err
	}
	if err := g.Decode(r); err != nil {
		return nil, err
	}
	config.Start = g.Now()
	s, err := around(g, config, gate, now())
	if err != nil {
		return nil, err
	}
	s.admission.resumed = true
	s.InterruptCalls()
	for _, account := range stored.Aliased {
		s.slots.aliases.hide(account)
	}
	for _, f := range stored.Farewells {
		s.admission.remember(farewell{holder{link.Player, f.Account}, f.Instance, link.Refusal{Reason: link.Kicked, Detail: f.Reason}})
	}
	return s, s.slots.resume(&stored)
}

var errSlots = errors.New("its player slots are not those of its players")

func (ss *slots) resume(stored *storedSession) error {
	players := slices.Clone(ss.game.State().Players)
	ss.lastID = stored.LastPlayer
	for _, from := range stored.Slots {
		sl := &slot{holder: holder{link.Spectator, from.Account}, saved: from.Instance, heard: ss.game.Now()}
		if sl.Player = from.Player; sl.Player != 0 {
			// Both lists are in order of joining.
			if len(players) == 0 || players[0].ID() != sl.Player || sl.Player > ss.lastID {
				return errSlots
			}
			if sl.role = link.Player; players[0].Connected() {
				ss.tell(sl, game.Change{Kind: game.Disconnect})
			}
			players = players[1:]
		}
		if ss.byHolder[sl.holder] != nil || len(ss.all) == 2*wire.MaxPlayers {
			return errSlots
		}
		ss.list(sl)
		ss.admission.await(sl.holder)
	}
	if len(players) > 0 {
		return errSlots
	}
	return nil
}

// await holds a slot for a client that last spoke to an earlier process.
func (a *admission) await(who holder) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.holders[who], a.awaited[who] = 0, true
	a.taken[who.role]++
}
