package session

import (
	"fmt"
	"sync"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/transport/link"
)

// door is the little of a session that handshakes and HTTP handlers may see.
type door struct {
	mu      sync.Mutex
	welcome wire.Welcome
	seated  map[holder]uint64 // the client instance of each
	// taken counts the seats of each role.
	taken  [link.Spectator + 1]int
	status Status
	roster []PlayerInfo
	// kicks has at most one for each of the roster.
	kicks     []kick
	farewells []farewell
	ended     bool
}

// Admit answers a hello. It seats nobody, since the hello may be a recording: that waits for the
// connection to prove itself.
func (s *Session) Admit(hello link.Hello) (welcome []byte, refusal *link.Refusal) {
	s.door.mu.Lock()
	defer s.door.mu.Unlock()
	if _, refusal := s.judge(hello); refusal != nil {
		return nil, refusal
	}
	s.door.welcome.Spectator = hello.Role == link.Spectator
	welcome, _ = s.door.welcome.Bytes() // New has checked its size
	return welcome, nil
}

// judge needs the door's lock.
func (s *Session) judge(hello link.Hello) (wire.Hello, *link.Refusal) {
	greeting, err := wire.ParseHello(hello.Payload)
	instance, seated := s.door.seated[holder{hello.Role, hello.Account}]
	farewell := s.door.farewellFor(holder{hello.Role, hello.Account}, greeting.Instance)
	refuse := func(reason link.Reason, format string, args ...any) (wire.Hello, *link.Refusal) {
		return greeting, &link.Refusal{Reason: reason, Detail: fmt.Sprintf(format, args...)}
	}
	switch {
	case err != nil:
		return refuse(link.Outdated, "the server cannot read this client's greeting")
	case greeting.Version != s.config.Version:
		return refuse(link.Outdated, "the server runs version %q of the game and this client %q; build both from the same code", s.config.Version, greeting.Version)
	case hello.Role > link.Spectator:
		return refuse(link.Outdated, "the token has a role that this server does not know")
	case farewell != nil:
		return greeting, farewell
	case s.door.ended && !seated:
		return refuse(link.Ended, "the match is over")
	case greeting.Resume && !seated:
		return refuse(link.TimedOut, "the player was away for more than %v and has lost its place", s.config.Freeze)
	case greeting.Resume && instance != greeting.Instance:
		return refuse(link.Replaced, "the same account has connected from elsewhere")
	case seated:
		// Even with an expired token: it was good when the player took the seat.
		return greeting, nil
	case hello.Expired:
		return refuse(link.Expired, "the token has expired; ask for a new one")
	}
	return greeting, s.full(hello.Role)
}

// Full returns a refusal if the session has no seat left for a role.
func (s *Session) Full(role link.Role) *link.Refusal {
	s.door.mu.Lock()
	defer s.door.mu.Unlock()
	return s.full(role)
}

func (s *Session) full(role link.Role) *link.Refusal {
	seats, kind := s.config.MaxPlayers, "players"
	if role == link.Spectator {
		seats, kind = max(s.config.MaxSpectators, 0), "spectators"
	}
	if s.door.taken[role] < seats {
		return nil
	}
	return &link.Refusal{Reason: link.Full, Detail: fmt.Sprintf("the session has its %d %s", seats, kind)}
}

// Status is a session as of its last tick.
type Status struct {
	Tick int64
	// Players counts frozen ones too.
	Players, MaxPlayers int
	Spectators          int
	Stats
}

// Stats are counts since the session began.
type Stats struct {
	// MissedTicks began a whole period late.
	MissedTicks uint64
	// DroppedPackets were authentic, but malformed or more than a client may send.
	DroppedPackets uint64
	// HeldTicks counts (player, tick) pairs with no input to apply.
	HeldTicks uint64
	// InputsLost never came, or piled up while the server stalled.
	// InputsInvalid held a value out of range, and were applied as empty.
	// InputsExcess were more than time allows, and were dropped.
	InputsLost, InputsInvalid, InputsExcess uint64
	// FalseClaims counts inputs that named a view in the future, before an earlier one, or not drawable.
	FalseClaims uint64
	// Commands entered a tick. CommandsInvalid were malformed, out of range or a spectator's, and were dropped.
	// CommandsThrottled counts (client, tick) pairs in which one had to wait for the rate limit.
	Commands, CommandsInvalid, CommandsThrottled uint64
	// Kicks counts the players that the game or an operator removed.
	Kicks uint64
	// Resyncs counts full snapshots that clients asked for.
	Resyncs uint64
	// Due counts entity updates, and Deferred those of them that did not fit.
	Due, Deferred uint64
	// OverBudget counts (player, second) pairs in which more than the bandwidth budget was sent.
	OverBudget uint64
	// RecordingsStopped is one if the recording could not go on.
	RecordingsStopped uint64
	// Cleaned counts the game's values that were not finite, too large or too long to send.
	Cleaned uint64
	// Shots counts all that were fired. Some had their time clamped, some were refused by the game's
	// rules, and some claimed a false origin.
	Shots, ShotsClamped, ShotsRefused, FalseOrigins uint64
}

// Status returns the session's state and counts.
func (s *Session) Status() Status {
	s.door.mu.Lock()
	defer s.door.mu.Unlock()
	status := s.door.status
	status.Tick, status.Players, status.MaxPlayers = int64(s.door.welcome.Tick), s.door.taken[link.Player], s.config.MaxPlayers
	status.Spectators = s.door.taken[link.Spectator]
	return status
}

func (s *Session) publish() {
	records := s.game.Records()
	s.shots.Add(records)
	for i := range records {
		if r := &records[i]; r.Launch == 0 {
			s.stats.Shots++
			s.stats.ShotsClamped += count(r.Clamp != "")
			s.stats.ShotsRefused += count(r.Refusal != "")
			s.stats.FalseOrigins += count(r.OriginError > 0 && !r.Excused)
		}
	}
	s.stats.Cleaned = s.game.Cleaned()
	s.door.mu.Lock()
	defer s.door.mu.Unlock()
	s.door.welcome.Tick, s.door.status.Stats = s.game.Now(), s.stats
	_, _, s.door.ended = s.game.Ended()
	s.publishRoster()
}

func count(happened bool) uint64 {
	if happened {
		return 1
	}
	return 0
}
