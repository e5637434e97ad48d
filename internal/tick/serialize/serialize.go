// Package serialize is the delta serialize system. It makes one datagram for each player, which holds its reliable
// events, its exact state, and its relevant entities as deltas against what it has acknowledged. Package snapshot
// does the coding.
package serialize

import (
	"slices"

	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/base/workers"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/clock"
	"github.com/retick/retick/internal/tick/conn"
	"github.com/retick/retick/internal/tick/record"
	"github.com/retick/retick/internal/tick/relevance"
	"github.com/retick/retick/internal/transport/link"
)

// usualCost is the bytes a second that a player should cost at most, headers included.
const usualCost = 10_000

// A System owns the encoder, and what each player is known to have.
type System struct {
	// Out takes this tick's datagrams.
	Out   *link.Batch
	Stats Stats
	// Sampler, if set, has one update of each snapshot itemized.
	Sampler *Sampler

	game      *game.Game
	relevance *relevance.System
	history   *record.System

	players []*Client // in order of joining
	events  sortedEvents
	sampled *Client

	pool    workers.Pool
	writers []*Writer    // one for each worker
	batches []link.Batch // what each batch of players was sent, when there are several workers
	// These are sendBatch and prefetchUpdate, bound once.
	job      workers.Job
	prefetch func(*Client)
}

// Stats are counts since the session began.
type Stats struct {
	// Due counts entity updates, and Deferred those of them that did not fit.
	Due, Deferred uint64
	// OverBudget counts (player, second) pairs in which more than the bandwidth budget was sent.
	OverBudget uint64
	// RateLimited and DatagramLimited count such pairs in which the player's path had a limit of that kind.
	RateLimited, DatagramLimited uint64
}

// A Client is what the system keeps for one.
type Client struct {
	conn   *conn.Conn
	player *game.Player // nil until its first tick
	acks   snapshot.AckState
	exact  wire.ExactRing
	budget budget
	bulk   bulkOutput
	// level is the one that it was last sent.
	level   wire.Level
	arrival arrival
	// spent is the bytes sent in this second, and lastSpent those of the one before.
	spent, lastSpent int
}

// BytesPerSecond is what the client was sent in the last whole second, with IP and UDP headers.
func (c *Client) BytesPerSecond() int { return c.lastSpent }

// New returns the system for a game.
func New(g *game.Game, ticks *clock.Clock, gate *link.Gate, r *relevance.System, h *record.System) *System {
	s := &System{game: g, relevance: r, history: h, pool: workers.Pool{Cores: g.Config().Cores}}
	s.writers = []*Writer{newWriter(g, ticks, gate, NewEncoder(g, g.History()))}
	s.job, s.prefetch = s.sendBatch, s.prefetchUpdate
	return s
}

// NewEncoder returns an encoder of a history for a game's clients.
func NewEncoder(g *game.Game, h *history.History) *snapshot.Encoder {
	return snapshot.NewEncoder(h, snapshot.ForClients(g.Rules().Detail.Step))
}

// Add starts serving a player. A spectator is served by its session, through Writer. Restart must follow.
func (s *System) Add(c *Client, on *conn.Conn) {
	if c.conn = on; on.Player != 0 {
		s.players = append(s.players, c)
	}
}

// Restart forgets what an earlier run of a client's program was sent.
func (s *System) Restart(c *Client) {
	c.acks, c.exact = snapshot.AckState{}, wire.NewExactRing(s.game.Terms().Rate, s.game.Rules().Exact.Words)
	c.bulk, c.arrival = bulkOutput{}, arrival{}
}

// Remove undoes Add.
func (s *System) Remove(c *Client) {
	s.players = slices.DeleteFunc(s.players, func(other *Client) bool { return other == c })
}

// Writer returns one for use between two calls of Send.
func (s *System) Writer() *Writer { return s.writers[0] }

// Send gives each player the tick's events, and in a snapshot's tick its update. The datagrams and their
// order are the same on any number of cores.
func (s *System) Send() {
	if s.Out == nil {
		return
	}
	s.addWorkers()
	s.events.sort(&s.game.State().Events)
	if encoder := s.writers[0].encoder; s.isSnapshot() {
		encoder.Priorities = s.history.Priorities
		encoder.Begin()
		s.sampled = s.Sampler.choose(s.players)
	}
	s.pool.Run(len(s.players), s.job)
	for i := range s.batches {
		for j := range s.batches[i].Len() {
			s.Out.Add(s.batches[i].At(j))
		}
		s.batches[i].Reset()
	}
	s.count()
}

func (s *System) isSnapshot() bool { return s.game.Now()%history.Tick(s.game.Terms().Rate.Every) == 0 }

func (s *System) addWorkers() {
	for first := s.writers[0]; len(s.writers) < s.pool.Workers(len(s.players)); {
		s.writers = append(s.writers, newWriter(s.game, first.clock, first.gate, first.encoder.Fork()))
	}
	for len(s.writers) > 1 && len(s.batches)*workers.BatchSize < len(s.players) {
		s.batches = append(s.batches, link.Batch{})
	}
}

func (s *System) sendBatch(worker, from, to int) {
	w, out, isSnapshot := s.writers[worker], s.Out, s.isSnapshot()
	if to-from < len(s.players) {
		out = &s.batches[from/workers.BatchSize]
	}
	for _, c := range prefetch.Ahead(s.players[from:to], (*Client).prefetchParts, s.prefetch) {
		if s.events.queue(c.conn); c.conn.Peer == nil || !isSnapshot {
			continue
		}
		if c.player == nil {
			c.player = s.game.State().Player(c.conn.Player)
		}
		// One who is kicked as it joins never gets a look at the world.
		if _, kicked := c.player.Kicked(); kicked || !c.conn.Path.Ready(w.clock.Now) {
			continue
		}
		viewer := s.relevance.Viewer(c.player)
		interest := snapshot.Interest{Relevant: viewer.Relevant, Near: viewer.Near, Coarse: viewer.Coarse, Player: int32(c.conn.Player), Team: int32(c.player.Team())}
		interest.Urgent = w.nearest.around(c.player, viewer.Relevant)
		report := w.Update(out, c, w.encoder, c.player.Motion().Exact, s.game.State().Level.Level, interest)
		w.total = snapshot.Report{Due: w.total.Due + report.Due, Deferred: w.total.Deferred + report.Deferred}
		if c == s.sampled {
			s.Sampler.Keep(w.sample())
		}
	}
}

// With a thousand players, each one's memory has left the cache by its next turn. These two ask for it ahead.
func (c *Client) prefetchParts() {
	prefetch.Of(c.conn)
	prefetch.Of(c.player)
	c.acks.Prefetch()
}

func (s *System) prefetchUpdate(c *Client) {
	if c.player != nil && c.conn.Peer != nil {
		viewer := s.relevance.Viewer(c.player)
		words := min(len(viewer.Relevant), prefetch.MostWords)
		if prefetch.Slice(viewer.Relevant[:words]); s.game.Rules().Detail.Step != 0 {
			prefetch.Slice(viewer.Coarse[:words])
		}
		c.acks.PrefetchRosters()
		prefetch.Slice(c.player.Motion().Exact)
		prefetch.Of(c.conn.Peer)
		c.conn.Channel.PrefetchSend()
		c.conn.Path.Prefetch()
		c.exact.Prefetch(c.conn.Ack.Tick, s.game.Now())
	}
}

// count adds up the writers' counts, and closes each second's count of bytes.
func (s *System) count() {
	for _, w := range s.writers {
		s.Stats.Due += uint64(w.total.Due)
		s.Stats.Deferred += uint64(w.total.Deferred)
		w.total = snapshot.Report{}
	}
	if s.game.Now()%history.Tick(s.game.Terms().Rate.Hz) != 0 {
		return
	}
	for _, c := range s.players {
		if c.spent > usualCost {
			s.Stats.OverBudget++
		}
		rate, datagram := c.conn.Limits(s.writers[0].clock.Now)
		s.Stats.RateLimited += uint64(min(rate, 1))
		s.Stats.DatagramLimited += uint64(min(datagram, 1))
		c.spent, c.lastSpent = 0, c.spent
	}
}
