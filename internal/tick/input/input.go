// Package input is the input system. It queues what each client sends, checks it, and makes each tick's game.Turn from
// the inputs and commands that are due, the players' comings and goings, and the messages and replies from outside.
package input

import (
	"slices"

	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/tick/clock"
	"github.com/retick/retick/internal/tick/conn"
)

// A System owns the clients' queues and the turn.
type System struct {
	Stats Stats
	// Mailbox takes messages from any goroutine.
	Mailbox Mailbox
	Replies Replies

	game   *game.Game
	clock  *clock.Clock
	limits rewind.Limits

	clients []*Client // in order of joining
	turn    game.Turn
	changes []game.Change // for the next turn
	end     game.EndCause // likewise

	incoming     []wire.Input
	commandWords []int32
}

// Stats are counts since the session began.
type Stats struct {
	// HeldTicks counts (player, tick) pairs with no input to apply.
	HeldTicks uint64
	// InputsLost never came, or piled up while the server stalled.
	// InputsInvalid held a value out of range, and were applied as empty.
	// InputsExcess were more than time allows, and were dropped.
	InputsLost, InputsInvalid, InputsExcess uint64
	// FalseClaims counts inputs that named a render time in the future, before an earlier one, or not drawable.
	FalseClaims uint64
	// Commands entered a tick. CommandsInvalid were malformed, out of range or a spectator's, and were dropped.
	// CommandsThrottled counts (client, tick) pairs in which one had to wait for the rate limit.
	Commands, CommandsInvalid, CommandsThrottled uint64
}

// A Client is what the system keeps for one. A spectator has one only so that its commands are refused at a bounded cost.
type Client struct {
	conn   *conn.Conn
	queue  queue
	claims rewind.Clock
	sparse sparseAcks
	// presentUntil is the tick until which the player does without lag compensation.
	presentUntil history.Tick
	// awaited counts the ticks that the player has been given to send its first input.
	awaited     history.Tick
	command     nextCommand
	commandRate wire.CommandRate
}

// New returns the system for a game.
func New(g *game.Game, ticks *clock.Clock, limits rewind.Limits) *System {
	return &System{
		game: g, clock: ticks, limits: limits, Mailbox: Mailbox{types: g.Schema().Messages},
		incoming: make([]wire.Input, g.Terms().Rate.Redundancy()+1),
	}
}

// Add starts taking a client's inputs. Restart must follow.
func (s *System) Add(c *Client, on *conn.Conn) {
	c.conn, c.commandRate.Relayed, s.clients = on, s.game.Rules().Lockstep.On, append(s.clients, c)
}

// Restart forgets what an earlier run of a client's program sent. The limits that it is held to go on.
func (s *System) Restart(c *Client) {
	c.queue, c.command = newQueue(s.game.Terms().Rate, s.game.Inputs()), nextCommand{}
	if s.game.Rules().Rollback.On {
		c.queue.numberByTick(s.game.Now())
	}
}

// Remove undoes Add.
func (s *System) Remove(c *Client) {
	s.clients = slices.DeleteFunc(s.clients, func(other *Client) bool { return other == c })
}

// Reconnected notes that the timing of a client's inputs must be found again.
func (c *Client) Reconnected() { c.queue.adrift = true }

// Prefetch asks for the memory that Read and Gather will need.
func (c *Client) Prefetch() {
	q := &c.queue
	i := q.slot(max(q.count-1, 0))
	prefetch.Of(c.conn)
	prefetch.Slice(q.ring[i:min(i+2, len(q.ring))])
	prefetch.Slice(q.words[i*len(q.last) : min((i+2)*len(q.last), len(q.words))])
	prefetch.Slice(q.last)
}

func (c *Client) prefetchPeer() { prefetch.Of(c.conn.Peer) }

// Change adds a change in a player's life cycle to the next turn.
func (s *System) Change(c game.Change) { s.changes = append(s.changes, c) }

// End makes the next turn the one that runs the end hooks.
func (s *System) End(cause game.EndCause) { s.end = cause }

// Turn is the last that was gathered.
func (s *System) Turn() *game.Turn { return &s.turn }

// Gather makes the turn of the coming tick.
func (s *System) Gather() {
	s.turn.Changes, s.changes = s.changes, s.turn.Changes[:0]
	s.turn.Moves, s.turn.Commands, s.commandWords = s.turn.Moves[:0], s.turn.Commands[:0], s.commandWords[:0]
	for _, c := range prefetch.Ahead(s.clients, (*Client).Prefetch, (*Client).prefetchPeer) {
		if c.conn.Peer != nil && c.conn.Player != 0 {
			c.conn.Loss.Update(s.clock.Now, c.conn.Peer.Counts())
			s.gatherMoves(c)
		}
		s.gatherCommands(c)
		c.conn.Started, c.conn.Applied = c.queue.started, c.queue.applied
	}
	s.turn.Messages = s.Mailbox.swap(s.turn.Messages)
	s.turn.Replies, s.turn.End, s.end = s.Replies.take(s.turn.Replies), s.end, 0
}
