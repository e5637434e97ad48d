package session

import (
	"cmp"
	"fmt"
	"time"

	"github.com/retick/retick/internal/base/workers"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/internal/transport/link"
)

// Config describes a session. Zero fields mean the defaults below.
type Config struct {
	game.Config
	Setup func(*game.Game)
	// Version is the game's. A client with another is refused.
	Version string
	Rewind  rewind.Limits
	// Freeze is how long a disconnected player's seat waits.
	Freeze time.Duration
	// MaxSpectators is how many may watch. A negative number means none.
	MaxSpectators int
	// SpectatorDelay is how late they get each tick.
	SpectatorDelay time.Duration
	// KeptShots is how many shot records stay in memory.
	KeptShots int
	// Clock times the systems. Without one they are not timed.
	Clock func() time.Duration
	// StreamStart is the offset at which reliable streams begin, which tests set to just before it wraps.
	StreamStart uint32
}

// The defaults.
const (
	DefaultHz         = 20
	DefaultMaxPlayers = 64
	DefaultFreeze     = 10 * time.Second

	DefaultMaxSpectators  = 256
	DefaultSpectatorDelay = 2 * time.Second
)

// MaxCores bounds those of one session, each of which keeps coded records of its own.
const MaxCores = 64

// maxSpectatorDelay bounds the frames that wait in memory.
const maxSpectatorDelay = 5 * time.Minute

// WithDefaults fills in the zero fields.
func (c Config) WithDefaults() Config {
	c.Rate = history.Rate{Hz: cmp.Or(c.Rate.Hz, DefaultHz), Every: cmp.Or(c.Rate.Every, 1)}
	c.MaxPlayers = cmp.Or(c.MaxPlayers, DefaultMaxPlayers)
	c.Freeze = cmp.Or(c.Freeze, DefaultFreeze)
	c.MaxSpectators, c.SpectatorDelay = cmp.Or(c.MaxSpectators, DefaultMaxSpectators), cmp.Or(c.SpectatorDelay, DefaultSpectatorDelay)
	c.KeptShots = cmp.Or(c.KeptShots, shots.DefaultKept)
	return c
}

// Validate names the first setting that is out of range.
func (c Config) Validate() error {
	switch c = c.WithDefaults(); {
	case c.Rate.Hz < 1 || c.Rate.Hz > history.MaxHz:
		return fmt.Errorf("the tick rate must be from 1 to %d, not %d", history.MaxHz, c.Rate.Hz)
	case !c.Rate.Valid():
		return fmt.Errorf("a snapshot every %d ticks is out of range; at %d Hz it can be every 1 to %d", c.Rate.Every, c.Rate.Hz, c.Rate.Hz)
	case c.MaxPlayers < 1 || c.MaxPlayers > wire.MaxPlayers:
		return fmt.Errorf("a session can have from 1 to %d players, not %d", wire.MaxPlayers, c.MaxPlayers)
	case c.Rewind.Cap < 0 || c.Rewind.Cap > rewind.MaxCap:
		return fmt.Errorf("the rewind cap can be up to %v, not %v", rewind.MaxCap, c.Rewind.Cap)
	case c.Freeze < 0 || c.Freeze > time.Minute:
		return fmt.Errorf("a disconnected player can be kept for up to a minute, not %v", c.Freeze)
	case c.MaxSpectators > wire.MaxPlayers:
		return fmt.Errorf("a session can have up to %d spectators, not %d", wire.MaxPlayers, c.MaxSpectators)
	case c.SpectatorDelay < 0 || c.SpectatorDelay > maxSpectatorDelay:
		return fmt.Errorf("the spectators' delay can be up to %v, not %v", maxSpectatorDelay, c.SpectatorDelay)
	case c.Cores < 0 || c.Cores > MaxCores:
		return fmt.Errorf("a session can use from 1 to %d cores, not %d", MaxCores, c.Cores)
	case c.KeptShots < 0:
		return fmt.Errorf("the number of shots to keep cannot be %d", c.KeptShots)
	case len(c.Version) > wire.MaxVersion:
		return fmt.Errorf("the game's version is %d bytes long, and the limit is %d", len(c.Version), wire.MaxVersion)
	}
	return nil
}

// A Session is one world with its players. Admit, Deliver, Status, Shots, Roster, Kick and Post may be
// called from any goroutine; the rest belongs to the one that ticks.
type Session struct {
	config  Config
	gate    *link.Gate
	game    *game.Game
	shots   *shots.Log
	door    door
	inbox   inbox
	postbox postbox

	// The next tick is due at epoch, plus the length of the ticks so far, plus skew.
	epoch, skew time.Duration
	// now is when this tick began, and due when it should have.
	now, due time.Duration
	// trusting is until when views are not counted as false, because a stall has left the clients' clocks ahead.
	trusting time.Duration
	began    []time.Duration // of recent ticks, as a ring
	late     bool            // whether this one began a whole period after it was due
	// resumed is when clients will have learned of the last stall. Until then their inputs run ahead.
	resumed time.Duration

	seats    []*seat // in order of joining
	byPeer   map[*link.Peer]*seat
	byHolder map[holder]*seat
	lastID   wire.PlayerID
	// spectators is how many of the seats are theirs.
	spectators int
	audience   audience
	tape       Recorder

	turn     game.Turn
	watch    game.Stopwatch
	stats    Stats
	incoming []wire.Input
	senders  []*seat
	// commandWords holds the words of the turn's commands.
	commandWords []int32

	// The session's own packer serves spectators too.
	packer
	helpers []*packer
	shares  []link.Batch // what each share of the line was sent, when several cores serve it
	line    []*seat      // the players, in the order in which they are served
	crew    workers.Pool
	events  sortedEvents
	// These are pack and prefetchUpdate, bound once.
	packJob     workers.Job
	prefetchJob func(*seat)

	sampler *Sampler
	sampled *seat
}

// New sets a game up. Its first tick is due at start.
func New(config Config, gate *link.Gate, start time.Duration) (*Session, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	config = config.WithDefaults()
	g, err := game.New(config.Config, config.Setup)
	if err != nil {
		return nil, err
	}
	s := &Session{
		config: config, gate: gate, game: g, epoch: start,
		crew: workers.Pool{Cores: config.Cores}, shots: shots.NewLog(config.KeptShots),
		began:  make([]time.Duration, config.Rate.Baselines()),
		byPeer: map[*link.Peer]*seat{}, byHolder: map[holder]*seat{},
		watch:    game.Stopwatch{Clock: config.Clock},
		incoming: make([]wire.Input, config.Rate.Redundancy()+1),
	}
	s.packer, s.packJob, s.prefetchJob = packer{session: s, encoder: snapshot.NewEncoder(g.History())}, s.pack, s.prefetchUpdate
	s.door.welcome = wire.Welcome{Terms: config.Terms, SchemaHash: g.Schema().Hash(), Tick: config.Start, Freeze: config.Freeze}
	s.door.seated, s.inbox.counts = map[holder]uint64{}, map[*link.Peer]int{}
	if _, err := s.door.welcome.Bytes(); err != nil {
		return nil, err
	}
	return s, nil
}

// Deadline is when the next tick is due. Each is counted from the first, so ticks do not drift.
func (s *Session) Deadline() time.Duration {
	return s.epoch + s.config.Rate.Time(s.game.Now()-s.config.Start) + s.skew
}

// Tick runs one tick, and adds what it sends to out.
func (s *Session) Tick(now time.Duration, out *link.Batch) {
	s.watch.Start()
	s.begin(now, out)
	s.receive()
	s.gatherInputs()
	s.gatherCommands()
	s.gatherMessages()
	s.game.Advance(&s.turn, &s.watch)
	s.noticeKicks()
	s.serialize()
	s.serveSpectators()
	s.record()
	s.checkBudget()
	s.publish()
	s.watch.Lap(game.SerializeLap)
}

// catchUp is how late a tick can be and still be made up for by running the next ones early.
const catchUp = 100 * time.Millisecond

func (s *Session) begin(now time.Duration, out *link.Batch) {
	rate := s.config.Rate
	late := now - s.Deadline()
	if s.late = late >= rate.Period(); s.late {
		s.stats.MissedTicks++
		// After a stall the lost time is given up. Running all its ticks would be a second stall.
		if late > max(catchUp, 2*rate.Period()) {
			s.skew += rate.Time(rate.Instants(late).Tick())
			s.resumed = now + rate.Silence()
			s.trusting = now + rate.Silence()
		}
	}
	s.now, s.due, s.out = now, s.Deadline(), out
	s.began[s.beganSlot(s.game.Now()+1)] = now
	s.turn.Changes, s.turn.Moves = s.turn.Changes[:0], s.turn.Moves[:0]
}

func (s *Session) beganSlot(tick history.Tick) int { return int(uint64(tick) % uint64(len(s.began))) }

// Config is the session's, with its defaults filled in.
func (s *Session) Config() Config { return s.config }

// Game is the simulation.
func (s *Session) Game() *game.Game { return s.game }

// Turn is what entered the last tick.
func (s *Session) Turn() *game.Turn { return &s.turn }

// Laps is how long each system of the last tick took.
func (s *Session) Laps() []game.Lap { return s.watch.Laps }

// Shots returns the latest shot records, and what explains them.
func (s *Session) Shots() ([]shots.Record, shots.Stage) { return s.shots.All(), s.game.Stage() }
