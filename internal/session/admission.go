package session

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/link"
)

// admission decides who may connect. Handshakes ask it from their own goroutines, so it keeps its own
// account of who holds a slot.
type admission struct {
	config *Config

	mu      sync.Mutex
	welcome wire.Welcome
	holders map[holder]uint64 // the client instance of each
	// awaited is the holders of a resumed session who have yet to return.
	awaited map[holder]bool
	resumed bool
	// taken counts the slots of each role.
	taken     [link.Spectator + 1]int
	farewells []farewell
	ended     bool
}

// A holder is whom a slot belongs to. One account can play and watch at once.
type holder struct {
	role    link.Role
	account string
}

func (h holder) spectator() bool { return h.role == link.Spectator }

// A farewell is why one run of a client was sent away. If every copy of the goodbye is lost, the client
// dials again, and is told then.
type farewell struct {
	holder
	instance uint64
	why      link.Refusal
}

// maxFarewells is how many are remembered.
const maxFarewells = 64

func newAdmission(config *Config, schemaHash, levelHash uint64) (*admission, error) {
	a := &admission{config: config, holders: map[holder]uint64{}, awaited: map[holder]bool{}}
	a.welcome = wire.Welcome{Terms: config.Terms, SchemaHash: schemaHash, LevelHash: levelHash, Tick: config.Start, Freeze: config.Freeze}
	if config.Saved {
		a.welcome.Freeze += restartPatience
	}
	_, err := a.welcome.Bytes()
	return a, err
}

// Admit answers a hello. It gives out no slot, since the hello may be a recording: that waits for the
// connection to prove itself.
func (s *Session) Admit(hello link.Hello) (welcome []byte, refusal *link.Refusal) {
	return s.admission.answer(hello)
}

// Full returns a refusal if the session has no slot left for a role.
func (s *Session) Full(role link.Role) *link.Refusal {
	s.admission.mu.Lock()
	defer s.admission.mu.Unlock()
	return s.admission.full(role)
}

// Holds reports whether a hello's account has a slot already.
func (s *Session) Holds(hello link.Hello) bool {
	s.admission.mu.Lock()
	defer s.admission.mu.Unlock()
	_, holds := s.admission.holders[holder{hello.Role, hello.Account}]
	return holds
}

func (a *admission) answer(hello link.Hello) (welcome []byte, refusal *link.Refusal) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, refusal := a.check(hello); refusal != nil {
		return nil, refusal
	}
	a.welcome.Spectator = hello.Role == link.Spectator
	welcome, _ = a.welcome.Bytes() // newAdmission has checked its size
	return welcome, nil
}

// enter checks a proven connection again, and notes that its client instance holds a slot.
func (a *admission) enter(hello link.Hello) (instance uint64, refusal *link.Refusal) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if instance, refusal = a.check(hello); refusal == nil {
		who := holder{hello.Role, hello.Account}
		if _, holds := a.holders[who]; !holds {
			a.taken[who.role]++
		}
		a.holders[who] = instance
		delete(a.awaited, who)
	}
	return instance, refusal
}

func (a *admission) leave(who holder) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.holders, who)
	delete(a.awaited, who)
	a.taken[who.role]--
}

func (a *admission) remember(f farewell) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.farewells = append(slices.Delete(a.farewells, 0, max(len(a.farewells)+1-maxFarewells, 0)), f)
}

// advance follows each tick.
func (a *admission) advance(tick history.Tick, ended bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.welcome.Tick, a.ended = tick, ended
}

func (a *admission) hasEnded() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.ended
}

func (a *admission) counts() (players, spectators int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.taken[link.Player], a.taken[link.Spectator]
}

// check needs the lock, as does full.
func (a *admission) check(hello link.Hello) (instance uint64, refusal *link.Refusal) {
	greeting, err := wire.ParseHello(hello.Payload)
	who := holder{hello.Role, hello.Account}
	held, holds := a.holders[who]
	kicked := slices.IndexFunc(a.farewells, func(f farewell) bool { return f.holder == who && f.instance == greeting.Instance })
	refuse := func(reason link.Reason, detail string) (uint64, *link.Refusal) {
		return 0, &link.Refusal{Reason: reason, Detail: detail}
	}
	switch {
	case err != nil:
		return refuse(link.Outdated, "the server cannot read this client's greeting")
	case greeting.Version != a.config.Version:
		return refuse(link.Outdated, fmt.Sprintf("the server runs version %q of the game and this client %q; build both from the same code",
			a.config.Version, greeting.Version))
	case hello.Role > link.Spectator:
		return refuse(link.Outdated, "the token has a role that this server does not know")
	case kicked >= 0:
		return refuse(a.farewells[kicked].why.Reason, a.farewells[kicked].why.Detail)
	case a.ended && !holds:
		return refuse(link.Ended, "the match is over")
	case greeting.Resume && !holds && a.resumed:
		return refuse(link.TimedOut, "the server has restarted, and the player joined after its last save or was away for too long")
	case greeting.Resume && !holds:
		return refuse(link.TimedOut, fmt.Sprintf("the player was away for more than %v and has lost its place", a.config.Freeze))
	case greeting.Resume && a.awaited[who]:
		return refuse(link.Restarted, "the server has restarted")
	case greeting.Resume && held != greeting.Instance:
		return refuse(link.Replaced, "the same account has connected from elsewhere")
	case holds:
		// Even with an expired token: it was good when the player took the slot.
		return greeting.Instance, nil
	case hello.Expired:
		return refuse(link.Expired, "the token has expired; ask for a new one")
	}
	return greeting.Instance, a.full(hello.Role)
}

func (a *admission) full(role link.Role) *link.Refusal {
	most, kind := a.config.MaxPlayers, "players"
	if role == link.Spectator {
		most, kind = max(a.config.MaxSpectators, 0), "spectators"
	}
	if a.taken[role] < most {
		return nil
	}
	if most == 1 {
		kind = strings.TrimSuffix(kind, "s")
	}
	return &link.Refusal{Reason: link.Full, Detail: fmt.Sprintf("the session has its %d %s", most, kind)}
}
