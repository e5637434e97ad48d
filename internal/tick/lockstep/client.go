package lockstep

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"time"

	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/conn"
	"github.com/retick/retick/internal/tick/lockstep/turns"
	"github.com/retick/retick/internal/transport/link"
)

// A Client is what the system keeps for one.
type Client struct {
	// Dismissal says why the client has to go, if it does.
	Dismissal *link.Refusal

	conn *conn.Conn
	// These outlast a run of the client's program, so that starting over buys nothing.
	budget   *budget
	patience time.Duration
	// spent is the bytes sent in this second, and lastSpent those of the one before.
	spent, lastSpent int
	run
}

// A run mirrors one of the client's program.
type run struct {
	// wanted is the ticks of which the client needs one's state, if it needs any.
	wanted *span
	// next is a state that waits for its place in the stream, and piece what is left of the state or the turn that has that.
	next  *packedState
	piece turns.Piece
	// loads counts the states that went into the stream, and loaded says that the client has taken them all up.
	loads  uint32
	loaded bool
	// The client has the turns up to held, and has simulated those up to confirmed. Those up to overflow did not fit in an
	// update, and those up to streamed are in the stream.
	held, confirmed, overflow, streamed history.Tick
	stream                              stream
	backlog                             backlog
	// desync awaits its finding, unless its tick is zero.
	desync Desync
}

// A Desync is a client's word that its state was not the server's.
type Desync struct {
	// Player is zero for a spectator.
	Player wire.PlayerID
	// Tick is the first that differed.
	Tick history.Tick
	// Finding names the entity, the component and the field, with the client's value and then the server's.
	Finding string
}

func (d Desync) String() string {
	who := "a spectator"
	if d.Player != 0 {
		who = fmt.Sprint("player ", d.Player)
	}
	return fmt.Sprintf("the simulation of %s left the server's in tick %d: %s", who, d.Tick, d.Finding)
}

// BytesPerSecond is what the client was sent in the last whole second, with IP and UDP headers.
func (c *Client) BytesPerSecond() int { return c.lastSpent }

// Confirmed is the last tick that the client says it has simulated from the server's turn.
func (c *Client) Confirmed() history.Tick { return c.confirmed }

// Restart forgets what an earlier run of a client's program was sent. A player starts from before the coming tick, so it
// sees itself join.
func (s *System) Restart(c *Client) {
	s.reportDesync(c, unexplained)
	c.run = run{wanted: s.states.upTo(s.Newest(c))}
}

// Read takes the report off the front of a client's packet, or returns false if that is malformed.
func (s *System) Read(c *Client, packet []byte) (rest []byte, ok bool) {
	report, rest, ok := turns.ParseReport(packet, s.Newest(c))
	if c.stream.acknowledge(s.clock.Now, report.Receipt); !ok || report.Loads == 0 || c.loads == 0 {
		return rest, ok
	}
	c.held = max(c.held, report.Held)
	if report.Loads != c.loads {
		return rest, true
	}
	if !c.loaded {
		c.loaded, c.confirmed, c.backlog = true, report.Confirmed, backlog{}
	}
	c.confirmed = max(c.confirmed, report.Confirmed)
	if c.wanted == nil && c.next == nil {
		s.hearOfDesync(c, &report)
	}
	return rest, true
}

func (s *System) hearOfDesync(c *Client, report *turns.Report) {
	if report.Finding != "" || report.Diverged != 0 {
		s.reportDesync(c, cmp.Or(report.Finding, "the client did not say what differed"))
	}
	if report.Diverged == 0 {
		return
	}
	// With the state of that very tick, the client can tell what differed first.
	c.wanted = &span{report.Diverged, report.Diverged}
	if s.log.holds(report.Diverged) && s.log.at(report.Diverged).overruled {
		*c.budget = budget{}
		return
	}
	s.Stats.Desyncs++
	if c.desync = (Desync{Player: c.conn.Player, Tick: report.Diverged}); c.budget.spent(s.clock.Now) {
		c.Dismissal = &link.Refusal{Reason: link.Failed, Detail: "this client's simulation keeps differing from the server's, however often it is repaired"}
	}
}

// reportDesync passes on the desync that awaits its finding, if there is one.
func (s *System) reportDesync(c *Client, finding string) {
	if c.desync.Finding = finding; c.desync.Tick != 0 && s.OnDesync != nil {
		s.OnDesync(c.desync)
	}
	c.desync = Desync{}
}

// unexplained is the finding for a client that goes before it has had the server's state.
const unexplained = "the client was gone before it could compare the two states"

// A budget limits how often a client is sent the state. Each one doubles the wait for the next, until a calm minute has passed.
type budget struct {
	count int
	last  time.Duration
}

const (
	firstWait = 125 * time.Millisecond
	calm      = time.Minute
	// maxStates is so many that the wait has grown to 16 s.
	maxStates = 8
)

func (r *budget) spent(now time.Duration) bool { return r.count == maxStates && now-r.last < calm }

func (r *budget) allows(now time.Duration) bool {
	return r.count == 0 || now-r.last >= firstWait<<(r.count-1)
}

func (r *budget) take(now time.Duration) {
	if now-r.last >= calm {
		r.count = 0
	}
	r.count, r.last = min(r.count+1, maxStates), now
}

// Recognize holds a client to the budget of the one who last had its ticket's name, so that leaving and joining again buys
// nothing either.
func (s *System) Recognize(c *Client, name string) {
	maps.DeleteFunc(s.budgets, func(_ string, r *budget) bool { return s.clock.Now-r.last >= calm })
	c.budget = cmp.Or(s.budgets[name], &budget{last: s.clock.Now})
	s.budgets[name] = c.budget
}

// provideState finds the state that a client needs.
func (s *System) provideState(c *Client) {
	if c.wanted == nil && c.next == nil && c.loaded && !s.log.reaches(max(c.held, c.streamed)) {
		c.wanted = s.states.upTo(s.Newest(c))
	}
	if c.wanted == nil || !c.budget.allows(s.clock.Now) {
		return
	}
	if c.next = s.states.within(c.wanted); c.next != nil {
		c.wanted = nil
		c.budget.take(s.clock.Now)
	}
}

const (
	headRoom  = binary.MaxVarintLen64
	pieceSize = reliable.MaxPipeMessage - headRoom
	// streamAhead is more than a tick sends.
	streamAhead = 32 << 10
)

// fillStream tops the stream up. The rest waits in the log, which all clients share.
func (s *System) fillStream(c *Client) {
	for c.stream.pipe.Owed() < streamAhead && (len(c.piece.Bytes) > 0 || s.beginPiece(c)) {
		var head [headRoom]byte
		size := min(len(c.piece.Bytes), pieceSize)
		c.piece.More = size < len(c.piece.Bytes)
		s.payload = reliable.AppendFramed(s.payload[:0], c.piece.AppendHead(head[:0]), c.piece.Bytes[:size])
		c.stream.pipe.SendFramed(s.payload)
		if c.piece.Bytes = c.piece.Bytes[size:]; !c.piece.More {
			c.piece = turns.Piece{}
		}
	}
}

// beginPiece reports whether anything is due.
func (s *System) beginPiece(c *Client) bool {
	switch tick := max(c.held, c.streamed) + 1; {
	case c.next != nil && c.next.tick <= s.Newest(c):
		c.piece = turns.Piece{IsState: true, Tick: c.next.tick, Bytes: c.next.bytes}
		c.held, c.next, c.loads, c.loaded, c.backlog = max(c.held, c.next.tick), nil, c.loads+1, false, backlog{}
		s.Stats.StatesSent++
	case tick <= c.overflow && s.log.holds(tick):
		c.piece, c.streamed = turns.Piece{Tick: tick, Bytes: s.log.at(tick).coded}, tick
	default:
		return false
	}
	return true
}

// A backlog is how far behind a client was at a tick, since which it has not caught up. The zero value is one that keeps up.
type backlog struct{ since, lag history.Tick }

const (
	// usualLag is more than any link that can connect explains.
	usualLag = 3 * time.Second
	// A client that is further behind has catchUpTime to gain on the server, and one that is being sent the state has loadTime.
	catchUpTime, loadTime = 10 * time.Second, time.Minute
)

// watchBacklog dismisses a client whose machine or link cannot keep up.
func (s *System) watchBacklog(c *Client) {
	now, lag := s.game.Now(), s.Newest(c)-c.confirmed
	var why string
	switch waited := s.rate.Time(now - c.backlog.since); {
	case c.loads == 0 || c.loaded && lag <= s.rate.Ticks(usualLag):
		c.backlog = backlog{}
	case c.backlog.since == 0 || c.loaded && lag < c.backlog.lag && waited >= catchUpTime:
		c.backlog = backlog{now, lag}
	case c.loaded && waited >= catchUpTime:
		why = fmt.Sprintf("the client is %v behind the server and is not catching up; its machine or its link is too slow for this game",
			s.rate.Time(lag).Round(time.Second))
	case waited >= loadTime:
		why = fmt.Sprintf("the client did not take the game's state within %v; its link is too slow for this game", loadTime)
	}
	if why != "" {
		c.Dismissal = &link.Refusal{Reason: link.TooSlow, Detail: why}
	}
}
