package servertest

import (
	"cmp"
	"testing"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/recording/shotreport"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/tick/lockstep"
	"github.com/retick/retick/netsys"
)

// Config describes a session. Only Setup is required; the other fields are as in server.Config.
type Config struct {
	// Setup runs first for the server, and then for each client as it connects.
	Setup          func(*netsys.Game)
	Version        string
	Params         map[string]string
	TickRate       int
	SnapshotEvery  int
	MaxPlayers     int
	MaxSpectators  int
	SpectatorDelay time.Duration
	RewindCap      time.Duration
	RewindStrict   bool
	MaxRate        int
	MaxDatagram    int
	// Handlers run on the test's goroutine, between ticks; see Server.SetCallDelay. The session's name is "main".
	Handlers    []netsys.Handler
	CallTimeout time.Duration
	// CheckDeterminism runs the hooks, the steps and each system twice in every tick, with the world restored
	// in between, and fails the test with the name of the first whose results differ. A game that passes has
	// recordings that verify, as far as the test plays it. The game's code must not mind running twice.
	// In an input-only mode it also rolls back four ticks after each, and simulates them again.
	CheckDeterminism bool
	// Seed drives the game's random sources, the links, the bots and the phases of the frames. Zero means 1.
	Seed uint64
}

// A Server is one session under test. Time passes only in the calls that say so.
type Server struct {
	t       testing.TB
	config  Config
	sim     *sim.Sim
	pending func(netsys.Tick)
	backend backend
	// left is the state as the last call that ran time left it, in an input-only mode.
	left game.Checksum
}

// ownSystem runs what a test passes to Do.
const ownSystem = "servertest"

// New starts a session, or fails the test if the game cannot be set up. No tick has run yet, so neither has OnStart; call
// RunTicks(1) before you look at the world. When the test ends, it also fails if a client's checksum ever differed from the server's.
func New(t testing.TB, config Config) *Server {
	t.Helper()
	return start(t, config, func(*sim.Config) {})
}

func start(t testing.TB, config Config, adjust func(*sim.Config)) *Server {
	t.Helper()
	if config.Setup == nil {
		t.Fatal("servertest: Config.Setup is nil; set it to the function that declares the game")
	}
	s := &Server{t: t, config: config}
	settings := sim.Config{Seed: cmp.Or(config.Seed, 1), MaxDatagram: config.MaxDatagram, Session: session.Config{
		Config: game.Config{Name: "main", Terms: wire.Terms{
			Rate: history.Rate{Hz: config.TickRate, Every: config.SnapshotEvery}, MaxPlayers: config.MaxPlayers, Params: config.Params,
		}},
		MaxSpectators: config.MaxSpectators, SpectatorDelay: config.SpectatorDelay, MaxRate: config.MaxRate,
		Version: config.Version, Rewind: rewind.Limits{Cap: config.RewindCap, Strict: config.RewindStrict},
		Setup: func(g *game.Game) {
			config.Setup((*netsys.Game)(g))
			(*netsys.Game)(g).AddSystem(netsys.Gameplay, ownSystem, func(t netsys.Tick) {
				if g == s.sim.Session.Game() { // in an input-only mode clients run every system
					s.runPending(t)
				}
			})
		},
	}}
	adjust(&settings)
	var err error
	if s.sim, err = sim.New(settings); err != nil {
		t.Fatalf("servertest: %v", err)
	}
	s.attach()
	t.Cleanup(func() {
		for _, c := range s.sim.Clients {
			if n := c.Stats().ChecksumMismatches; n > 0 {
				t.Errorf("servertest: the client of %s had %d checksum mismatches", c.Account, n)
			}
		}
		for _, warning := range s.sim.Session.Game().Warnings() {
			t.Logf("servertest: %v", warning)
		}
		if t.Failed() || panicking() {
			s.logHints()
			t.Logf("servertest: the seed was %d, and the virtual time %v", settings.Seed, s.Now())
		}
	})
	return s
}

// attach gives a new session the test's backend and checks.
func (s *Server) attach() {
	s.t.Helper()
	s.attachBackend()
	pipeline, found := s.sim.Session.Pipeline(), func(err error) { s.t.Errorf("servertest: %v", err) }
	if pipeline.CheckViews(found); s.config.CheckDeterminism {
		pipeline.CheckDeterminism(ownSystem, found)
	}
	if pipeline.Lockstep != nil {
		pipeline.Lockstep.OnDesync = func(d lockstep.Desync) { s.t.Logf("servertest: %v", d) }
	}
}

// Restart saves the session and resumes it, as a deploy does with server.Config.StateDir. Setup runs again, so get the Game, the
// World and any view of it anew. The clients come back by themselves as time passes. The handlers of open calls run at once,
// and the game gets netsys.ErrCallInterrupted for each. It fails the test if the game cannot be saved.
func (s *Server) Restart() {
	s.t.Helper()
	s.backend.finishUnread()
	if err := s.sim.Restart(); err != nil {
		s.t.Fatalf("servertest: %v", err)
	}
	s.attach()
	s.left = s.sim.Session.Game().State().Checksum()
}

// Now is the virtual time since the start.
func (s *Server) Now() time.Duration { return s.sim.Now() }

// Run lets virtual time pass.
func (s *Server) Run(d time.Duration) {
	s.t.Helper()
	s.guard(func() { s.sim.Run(d) })
}

// RunTicks runs until just after that many more ticks.
func (s *Server) RunTicks(n int) {
	s.t.Helper()
	s.guard(func() { s.sim.RunTicks(n) })
}

// RunUntil runs until a condition holds, which it checks after each frame and each tick. It fails the test
// if that takes longer than limit.
func (s *Server) RunUntil(limit time.Duration, done func() bool) {
	s.t.Helper()
	var held bool
	if s.guard(func() { held = s.sim.RunUntil(limit, done) }); !held {
		s.t.Fatalf("servertest: the condition did not hold within %v", limit)
	}
}

// Do runs the next tick, with a function as its last gameplay system.
func (s *Server) Do(system func(netsys.Tick)) {
	s.pending = system
	s.RunTicks(1)
}

func (s *Server) runPending(t netsys.Tick) {
	if system := s.pending; system != nil {
		s.pending = nil
		system(t)
		s.sim.Session.Pipeline().Overrule()
	}
}

// Stall stops the server for the next d of virtual time, as a paused process would be.
func (s *Server) Stall(d time.Duration) { s.sim.Stall(d) }

// Game is the server's game.
func (s *Server) Game() *netsys.Game { return (*netsys.Game)(s.sim.Session.Game()) }

// World is the server's world. What a test changes in it goes out with the next tick.
func (s *Server) World() *ecs.World { return s.Game().World() }

// Player is a client's player on the server, or nil if it has no player slot.
func (s *Server) Player(c *Client) *netsys.Player {
	return (*netsys.Player)(s.sim.Session.Game().State().Player(wire.PlayerID(c.Player())))
}

// A Shot is the record of one shot.
type Shot struct {
	ID      netsys.ShotID
	Player  netsys.PlayerID
	Weapon  string
	Outcome netsys.Outcome
	Hit     netsys.Hit
	When    netsys.Moment
	// Reason says in a sentence why it hit, missed or was refused.
	Reason string
}

// Shots returns the session's latest shot records, oldest first.
func (s *Server) Shots() []Shot {
	records, scenery := s.sim.Session.Shots()
	list := make([]Shot, len(records))
	for i := range records {
		r := &records[i]
		list[i] = Shot{
			ID: netsys.ShotID(r.ID), Player: netsys.PlayerID(r.Player), Weapon: r.Weapon, Outcome: netsys.Outcome(r.Outcome),
			Hit: netsys.Hit(r.Hit), When: netsys.Moment{Requested: r.Requested, Used: r.Used, Clamp: netsys.Clamp(r.Clamp)},
			Reason: shotreport.New(scenery, r).Reason,
		}
	}
	return list
}
