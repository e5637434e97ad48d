// Package lockstep is the server's side of the input-only mode. It takes the place of delta serialize: it sends each client
// the state once, and from then on only the turns. Package turns does the coding.
package lockstep

import (
	"cmp"
	"slices"
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/clock"
	"github.com/retick/retick/internal/tick/congestion"
	"github.com/retick/retick/internal/tick/conn"
	"github.com/retick/retick/internal/tick/lockstep/turns"
	"github.com/retick/retick/internal/transport/link"
)

// Config is what the system needs beside the game.
type Config struct {
	// SpectatorDelay is how late spectators get each turn.
	SpectatorDelay time.Duration
	// Virtual has a tick wait for the state that an earlier one began to pack, so that a seed repeats a run.
	Virtual bool
}

// A System owns a session's recent turns and states.
type System struct {
	Stats Stats
	// OnDesync, if set, is told of each desync once its client has looked into it, or has gone.
	OnDesync func(Desync)

	game  *game.Game
	clock *clock.Clock
	rate  history.Rate
	delay history.Tick

	clients   []*Client
	budgets   map[string]*budget
	coder     *turns.Coder
	log       turnLog
	states    states
	overruled bool
	// tables is how many of the world's are known to be fit for sending.
	tables int

	out           *link.Batch
	bits          bitio.Writer
	tail, payload []byte
}

// Stats are counts since the session began.
type Stats struct {
	// Desyncs counts the checksums that clients said were not theirs, and StatesSent the states that they were sent.
	Desyncs, StatesSent uint64
	// WaitedTicks counts the periods for which the session has stood still for late inputs.
	WaitedTicks uint64
}

// New returns the system for a game that has yet to run in this process.
func New(g *game.Game, ticks *clock.Clock, config Config) *System {
	rate := g.Terms().Rate
	s := &System{game: g, clock: ticks, rate: rate, delay: rate.Ticks(config.SpectatorDelay), coder: turns.NewCoder(g.Rules())}
	s.log = turnLog{first: g.Now() + 1, span: s.delay + rate.Ticks(logTime)}
	s.budgets, s.states = map[string]*budget{}, newStates(g, config.Virtual)
	s.states.save(&s.coder.Baseline)
	return s
}

// Add starts serving a player or a spectator. Recognize and Restart must follow.
func (s *System) Add(on *conn.Conn) *Client {
	s.clients = append(s.clients, &Client{conn: on, patience: s.game.Rules().Lockstep.Wait})
	return s.clients[len(s.clients)-1]
}

// Remove undoes Add.
func (s *System) Remove(c *Client) {
	s.reportDesync(c, unexplained)
	s.clients = slices.DeleteFunc(s.clients, func(other *Client) bool { return other == c })
}

// Close reports the desyncs that no client will explain any more.
func (s *System) Close() {
	for _, c := range s.clients {
		s.reportDesync(c, unexplained)
	}
}

// Newest is the last tick that a client may know of.
func (s *System) Newest(c *Client) history.Tick {
	if c.conn.Player == 0 {
		return s.game.Now() - s.delay
	}
	return s.game.Now()
}

// Overrule says that the state has been changed other than by the running or the next turn, as a test does.
func (s *System) Overrule() { s.overruled = true }

// Send follows a tick that a turn has entered, and serves every client.
func (s *System) Send(turn *game.Turn, out *link.Batch) {
	s.out = out
	state := s.game.State()
	if tables := len(state.World.Tables()); tables != s.tables {
		s.tables = tables
		s.game.RequireSendable()
	}
	s.log.add(s.coder.Write(turn, turns.Verification{Checksum: state.Checksum().Brief(), Overruled: s.overruled}), s.overruled)
	s.overruled = false
	s.states.collect()
	s.states.save(&s.coder.Baseline)
	for _, c := range s.clients {
		c.patience = min(c.patience+s.rate.Period()/patienceShare, s.game.Rules().Lockstep.Wait)
		if s.game.Now()%history.Tick(s.rate.Hz) == 0 {
			c.spent, c.lastSpent = 0, c.spent
		}
		if !s.serves(c) {
			c.backlog = backlog{}
			continue
		}
		s.watchBacklog(c)
		s.provideState(c)
		if s.Newest(c)%history.Tick(s.rate.Every) == 0 && c.conn.Path.Ready(s.clock.Now) {
			size := s.sendUpdate(c, s.Newest(c))
			c.conn.Path.Sent(s.clock.Now, s.Newest(c), size)
		}
		s.sendStream(c)
	}
}

// serves leaves out a player who is kicked as it joins, which so never gets a look at the world.
func (s *System) serves(c *Client) bool {
	if p := s.game.State().Player(c.conn.Player); p != nil {
		_, kicked := p.Kicked()
		return c.conn.Peer != nil && !kicked
	}
	return c.conn.Peer != nil && c.conn.Player == 0
}

// patienceShare is how much longer a player must play than it has made the others wait.
const patienceShare = 10

// MayWaitFor reports whether the session may wait for a player for another period, and charges it for that.
func (s *System) MayWaitFor(c *Client) bool {
	if c.patience < s.rate.Period() {
		return false
	}
	c.patience -= s.rate.Period()
	return true
}

// Wait puts the next tick off by a period, and tells the clients, whose clocks then stand still too.
func (s *System) Wait(out *link.Batch) {
	s.out = out
	s.clock.Skew += s.rate.Period()
	s.Stats.WaitedTicks++
	for _, c := range s.clients {
		if every := history.Tick(s.rate.Every); s.serves(c) {
			c.conn.Path.Spend(s.clock.Now, s.sendUpdate(c, s.Newest(c)/every*every))
		}
	}
}

// maxPayload makes a datagram that every path carries. Turns are small, so a search for a larger size would gain
// nothing. It leaves room for the reliable section, in which the server only acknowledges commands.
const maxPayload = link.MinDatagram - link.Overhead - reliable.MinLimit

// sendUpdate returns the size of the datagram. A tick's turn is in every update until the client has it, so a lost one costs
// no round trip. The oldest that do not fit go into the stream.
func (s *System) sendUpdate(c *Client, tick history.Tick) int {
	on := c.conn
	head := wire.UpdateHead{
		Tick: tick, Skew: s.clock.Skew, Player: on.Player, Started: on.Player != 0, LossPercent: on.Loss.Percent(), Echo: on.Echo,
	}
	if head.Started {
		head.Applied = int64(tick)
	}
	if on.Ack.Tick != 0 && tick-on.Ack.Tick < wire.BriefReach {
		head.Age = 1 // which asks for the brief form
	}
	head.Echo.Held, on.Echo.Valid = s.clock.Now-on.Echoed, false
	s.bits.Reset()
	s.bits.Bool(false)
	head.Write(&s.bits)
	s.bits.Bool(c.desync.Tick != 0)
	s.tail = append(s.tail[:0], s.bits.Bytes()...)
	room := min(on.Path.Sizes(s.clock.Now, on.RTT).Share-link.Overhead, maxPayload)
	for ; c.loads > 0 && tick > max(c.held, c.streamed) && s.log.holds(tick); tick-- {
		// A client that is still joining is in no hurry for them, and could not say which it has.
		longer := turns.AppendTurn(s.tail, s.log.at(tick).coded)
		if len(longer) > room || c.loads == 1 && !c.loaded {
			c.overflow = max(c.overflow, tick)
			break
		}
		s.tail = longer
	}
	return s.seal(c, s.tail)
}

func (s *System) seal(c *Client, body []byte) (size int) {
	s.payload = append(c.conn.Channel.Append(s.payload[:0], s.clock.Now, 0, reliable.MinLimit), body...)
	c.conn.Peer.Seal(s.out, s.payload)
	size = len(s.payload) + link.Overhead
	c.spent += size + congestion.HeaderBytes
	return size
}

// usualRTT stands in for a round trip that has not been measured.
const usualRTT = 200 * time.Millisecond

// sendStream sends this tick's share of the stream.
func (s *System) sendStream(c *Client) {
	on, now := c.conn, s.clock.Now
	// A receipt waits up to a period for the client's next packet.
	c.stream.settle(now, cmp.Or(on.RTT, usualRTT)+s.rate.Period())
	for s.fillStream(c); c.stream.pipe.Owed() > 0 && on.Path.Ready(now); {
		s.bits.Reset()
		copies := c.stream.write(&s.bits, now, now+s.rate.Period(), maxPayload)
		if copies == 0 {
			return
		}
		for range copies {
			on.Path.SentBeside(now, s.seal(c, s.bits.Bytes()))
		}
	}
}
