package session

import (
	"errors"
	"slices"
	"time"

	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/internal/tick"
	"github.com/retick/retick/internal/tick/clock"
	"github.com/retick/retick/internal/tick/congestion"
	"github.com/retick/retick/internal/tick/lockstep"
	"github.com/retick/retick/internal/transport/link"
)

// A Session is one game with its clients. Admit, Full, Holds, Deliver, Status, Roster, Shots, OwnShots, Kick and Post
// may be called from any goroutine; the rest belongs to the one that ticks.
type Session struct {
	config   Config
	game     *game.Game
	clock    *clock.Clock
	pipeline *tick.Pipeline

	admission  *admission
	inbox      inbox
	senders    []*slot // of the arrivals, looked up first so that their memory can be asked for
	slots      slots
	spectators spectators
	recorder   Recorder
	backend    Backend
	lastCall   uint64 // that was started

	stats Stats
	board board
	shots *shots.Log
}

// New sets a game up. Its first tick is due at start.
func New(config Config, gate *link.Gate, start time.Duration) (*Session, error) {
	g, err := config.newGame()
	if err != nil {
		return nil, err
	}
	return around(g, config, gate, start)
}

func (c Config) newGame() (*game.Game, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	return game.New(c.WithDefaults().Config, c.Setup)
}

// around makes the session of a game that has yet to run in this process.
func around(g *game.Game, config Config, gate *link.Gate, start time.Duration) (s *Session, err error) {
	config = config.WithDefaults()
	s = &Session{config: config, game: g, clock: clock.New(config.Rate, config.Start, start), shots: shots.NewLog(config.KeptShots)}
	systems, hash := tick.Config{Clock: s.clock, Gate: gate, Rewind: config.Rewind}, g.Rules().WireHash()
	if g.Rules().Lockstep.On && !config.mirrors {
		systems.Lockstep, hash = &lockstep.Config{SpectatorDelay: config.SpectatorDelay, Virtual: config.Virtual}, g.Rules().TurnsHash()
	}
	if s.admission, err = newAdmission(&s.config, hash, g.Scenery().Hash()); err != nil {
		return nil, err
	}
	s.pipeline = tick.New(g, systems)
	s.pipeline.Watch.Clock = config.Clock
	s.inbox.counts, s.board.status.Tick = map[*link.Peer]int{}, int64(config.Start)
	s.slots = slots{
		game: g, gate: gate, pipeline: s.pipeline, admission: s.admission, freeze: config.Freeze,
		ceilings: congestion.Config{Rate: config.Rate, MaxRate: config.MaxRate, MaxDatagram: gate.MaxPayload() + link.Overhead},
		byPeer:   map[*link.Peer]*slot{}, byHolder: map[holder]*slot{},
	}
	s.spectators = spectators{game: g, clock: s.clock, writer: s.pipeline.Serializer.Writer(), delayTicks: config.Rate.Ticks(config.SpectatorDelay)}
	if s.spectators.turns = s.pipeline.Lockstep; s.pipeline.Lockstep != nil {
		s.slots.aliases = newAliases(config.Secret)
	}
	return s, nil
}

// Deadline is when the next tick is due.
func (s *Session) Deadline() time.Duration { return s.clock.Deadline(s.game.Now() + 1) }

// Tick takes in what has arrived, runs the systems of package tick, and serves those who look on. It adds what it
// sends to out.
func (s *Session) Tick(now time.Duration, out *link.Batch) {
	s.pipeline.Watch.Start(game.InputSystem)
	if s.clock.Begin(s.game.Now()+1, now); s.clock.Late {
		s.stats.MissedTicks++
	}
	s.receive(out)
	s.pipeline.Run(out)
	s.StartCalls()
	s.slots.noticeKicks()
	s.spectators.serve(s.slots.all, out)
	s.record()
	s.publish()
	s.pipeline.Watch.Stop()
}

// receive hands each packet to its sender's slot, and then removes the clients whose time is up.
func (s *Session) receive(out *link.Batch) {
	s.slots.out = out
	arrivals, dropped := s.inbox.take()
	if !s.clock.Late {
		s.stats.DroppedPackets += dropped // or else they piled up through no fault of a client's
	}
	for _, a := range arrivals.list {
		s.senders = append(s.senders, s.slots.byPeer[a.peer])
	}
	for i, sl := range prefetch.Ahead(s.senders, (*slot).prefetch) {
		a := &arrivals.list[i]
		if a.kind == link.Connected {
			s.slots.connect(a.peer)
		}
		if sl == nil || sl.Peer != a.peer { // an earlier arrival has changed it
			sl = s.slots.byPeer[a.peer]
		}
		switch {
		case sl == nil:
		case a.kind == link.Closed:
			s.slots.remove(sl)
		case a.end > a.start:
			s.read(sl, a.at, arrivals.bytes[a.start:a.end])
		}
	}
	s.senders = slices.Delete(s.senders, 0, len(s.senders))
	clear(arrivals.list) // so that it keeps no peer alive
	for _, k := range s.board.takeKicks() {
		s.slots.kick(k.player, k.reason)
	}
	s.stats.Kicks += s.slots.removeKicked()
	s.stats.TooSlow += s.slots.expire()
}

func (s *Session) read(sl *slot, arrival time.Duration, payload []byte) {
	resyncs, ok := sl.Resyncs, true
	if sl.Turns != nil {
		payload, ok = s.pipeline.Lockstep.Read(sl.Turns, payload)
	}
	if !ok || sl.spectator() && !s.spectators.read(sl, arrival, payload) || !sl.spectator() && !s.pipeline.Input.Read(&sl.Input, arrival, payload) {
		s.stats.DroppedPackets++
		return
	}
	sl.heard = s.game.Now()
	s.stats.Resyncs += count(sl.Resyncs != resyncs)
}

// ErrEnded is why Post fails once the game has ended.
var ErrEnded = errors.New("the session has ended")

// Post hands the next tick a value of a type that the game declared as a message.
func (s *Session) Post(value any) error {
	mailbox := &s.pipeline.Input.Mailbox
	message, err := mailbox.Pack(value)
	switch {
	case err != nil:
		return err
	case s.admission.hasEnded():
		return ErrEnded
	}
	return mailbox.Post(message)
}

// Close tells every client why the session is over, those who are still arriving too. Nothing may be
// delivered afterwards.
func (s *Session) Close(why link.Refusal, out *link.Batch) {
	s.slots.out = out
	for _, sl := range s.slots.all {
		s.slots.disconnect(sl, why)
	}
	if s.pipeline.Lockstep != nil {
		s.pipeline.Lockstep.Close()
	}
	arrivals, _ := s.inbox.take()
	for _, a := range arrivals.list {
		if a.kind == link.Connected {
			s.slots.hangUp(a.peer, why)
		}
	}
}

// Config is the session's, with its defaults filled in.
func (s *Session) Config() Config { return s.config }

// Game is the rules and the state.
func (s *Session) Game() *game.Game { return s.game }

// Pipeline is the systems of the tick.
func (s *Session) Pipeline() *tick.Pipeline { return s.pipeline }

// Turn is what entered the last tick.
func (s *Session) Turn() *game.Turn { return s.pipeline.Input.Turn() }

// Laps is how long each system of the last tick took.
func (s *Session) Laps() []tick.Lap { return s.pipeline.Watch.Laps }

// Skew is how much later than their numbers say the ticks are due, for the stalls so far.
func (s *Session) Skew() time.Duration { return s.clock.Skew }

// Shots returns the latest shot records, and what explains them.
func (s *Session) Shots() ([]shots.Record, shots.Scenery) { return s.shots.All(), s.game.Scenery() }

// OwnShots returns an account's latest shot records after an id, and what explains them.
func (s *Session) OwnShots(account string, after uint64, most int) ([]shots.Record, shots.Scenery) {
	return s.shots.Own(account, after, most), s.game.Scenery()
}
