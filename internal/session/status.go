package session

import (
	"slices"
	"sync"
	"time"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/input"
	"github.com/retick/retick/internal/tick/lockstep"
	"github.com/retick/retick/internal/tick/serialize"
	"github.com/retick/retick/internal/tick/stream"
)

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
	inputStats
	serializeStats
	lockstepStats
	// MissedTicks began a whole period late.
	MissedTicks uint64
	// DroppedPackets were authentic, but malformed or more than a client may send.
	DroppedPackets uint64
	// Kicks counts the players that the game or an operator removed.
	Kicks uint64
	// TooSlow counts the clients that were removed for leaving too many events unacknowledged, or for falling behind the turns.
	TooSlow uint64
	// Resyncs counts full snapshots that clients asked for.
	Resyncs uint64
	// RecordingsStopped is one if the recording could not go on.
	RecordingsStopped uint64
	// Sanitized counts the game's values that were not finite, too large or too long to send.
	Sanitized uint64
	// Shots counts all that were fired. Some had their time clamped, some were refused by the game's
	// rules, and some claimed a false origin.
	Shots, ShotsClamped, ShotsRefused, FalseOrigins uint64
}

type (
	inputStats     = input.Stats
	serializeStats = serialize.Stats
	lockstepStats  = lockstep.Stats
)

// PlayerInfo is a player as of the last tick.
type PlayerInfo struct {
	Player  wire.PlayerID
	Account string
	// Connected is false while the player is frozen.
	Connected bool
	RTT       time.Duration
	// Loss is the share of the player's packets that go missing.
	Loss float64
	// RateLimit, in bits a second, and DatagramLimit are what its updates are being held to, or zero.
	RateLimit, DatagramLimit int
}

// A board is where a session's tick meets its operators: it shows the last tick's figures, and takes their kicks.
type board struct {
	mu     sync.Mutex
	status Status
	roster []PlayerInfo
	// kicks has at most one for each of the roster.
	kicks []kick
}

type kick struct {
	player wire.PlayerID
	reason string
}

// Status returns the session's state and counts.
func (s *Session) Status() Status {
	s.board.mu.Lock()
	status := s.board.status
	s.board.mu.Unlock()
	status.Players, status.Spectators = s.admission.counts()
	status.MaxPlayers = s.config.MaxPlayers
	return status
}

// Roster lists the players in order of joining.
func (s *Session) Roster() []PlayerInfo {
	s.board.mu.Lock()
	defer s.board.mu.Unlock()
	return slices.Clone(s.board.roster)
}

// Kick removes a player in the next tick, and tells it why. It reports whether the player is on the roster.
func (s *Session) Kick(player wire.PlayerID, reason string) bool {
	b := &s.board
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.ContainsFunc(b.roster, func(p PlayerInfo) bool { return p.Player == player }) {
		return false
	}
	if !slices.ContainsFunc(b.kicks, func(k kick) bool { return k.player == player }) {
		b.kicks = append(b.kicks, kick{player, reason})
	}
	return true
}

func (b *board) takeKicks() (kicks []kick) {
	b.mu.Lock()
	defer b.mu.Unlock()
	kicks, b.kicks = b.kicks, nil
	return kicks
}

func (b *board) show(now time.Duration, tick history.Tick, stats *Stats, all []*slot) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.status.Tick, b.status.Stats, b.roster = int64(tick), *stats, b.roster[:0]
	for _, sl := range all {
		if !sl.spectator() {
			rate, datagram := sl.Limits(now)
			b.roster = append(b.roster, PlayerInfo{sl.Player, sl.account, sl.Peer != nil, sl.RTT, sl.Loss.Share(), rate, datagram})
		}
	}
}

// publish shows other goroutines the tick that has just run.
func (s *Session) publish() {
	state, stats := s.game.State(), &s.stats
	if turns := s.pipeline.Lockstep; turns != nil {
		stats.lockstepStats = turns.Stats
		for i := range state.Shots.Records {
			state.Shots.Records[i].Account = s.Account(state.Shots.Records[i].Account)
		}
	}
	s.shots.Add(state.Shots.Records)
	for i := range state.Shots.Records {
		if r := &state.Shots.Records[i]; r.Launch == 0 {
			stats.Shots++
			stats.ShotsClamped += count(r.Clamp != "")
			stats.ShotsRefused += count(r.Refusal != "")
			stats.FalseOrigins += count(r.OriginError > 0 && !r.Excused)
		}
	}
	stats.inputStats, stats.serializeStats, stats.Sanitized = s.pipeline.Input.Stats, s.pipeline.Serializer.Stats, state.Sanitized
	_, _, ended := s.game.Ended()
	s.admission.advance(state.Tick, ended)
	s.board.show(s.clock.Now, state.Tick, stats, s.slots.all)
}

func count(happened bool) uint64 {
	if happened {
		return 1
	}
	return 0
}

// Links yields the round trip of each connected player that has one yet, and the share of its packets that are lost.
func (s *Session) Links(yield func(rtt time.Duration, loss float64) bool) {
	for _, sl := range s.slots.all {
		if sl.Peer != nil && !sl.spectator() && sl.RTT > 0 && !yield(sl.RTT, sl.Loss.Share()) {
			return
		}
	}
}

// AppendLinks adds each player's link, with the bytes of the last whole second.
func (s *Session) AppendLinks(links []stream.Link) []stream.Link {
	for _, sl := range s.slots.all {
		if !sl.spectator() {
			links = append(links, stream.Link{
				Player: sl.Player, Connected: sl.Peer != nil, RTT: sl.RTT, Loss: float32(sl.Loss.Share()), BytesPerSecond: sl.BytesPerSecond(),
			})
		}
	}
	return links
}
