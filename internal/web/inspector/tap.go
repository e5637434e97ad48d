package inspector

import (
	"crypto/rand"
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/relevance"
	"github.com/retick/retick/internal/tick/stream"
)

const (
	// lookEvery bounds how often a session copies itself, however many pages are open.
	lookEvery = 50 * time.Millisecond
	// lingerFor is how long the meters run after the last look.
	lingerFor = 5 * time.Second
	// batch is how many entities a look meets at once. A large world is copied over several ticks.
	batch = 4096
)

// A Tap lets handlers look into a running session. While none does, it holds no entities and only notes
// who joins, leaves and is shot at.
type Tap struct {
	core *session.Session
	// schema is never used but to be cloned, which any goroutine may therefore do.
	schema *schema.Schema
	ended  <-chan struct{}
	*ledger
	// id and started are the session's identity.
	id      string
	started time.Time
	// watcher is nil until a handler has offered the session. Remains is then set before ended is closed.
	watcher atomic.Pointer[watcher]
	remains *endedSession
	// turn holds the look, or nil, while no handler has it. Handlers take turns by taking it.
	turn chan *look
	// asks has no room, so a look that the session has not taken is still its handler's to give up.
	asks chan *look

	// These belong to the ticking goroutine. There are meters only while someone looks.
	meters *meters
	bytes  *byteMeters
	looked history.Tick
}

// A look is a question to the session and the room for its answer. It is reused, so that each answer need hold
// only the entities that changed since the last.
type look struct {
	player wire.PlayerID
	filled chan struct{}

	frame   stream.Frame
	changed bitset.Set
	links   []stream.Link
	sight   sight
	meters  meters
	bytes   byteMeter
	// met counts the words of indexes that have been copied once, and complete says that those are all.
	met      int
	complete bool
	// sees says that the chosen player exists, and so that there is a sight.
	sees bool

	// world is the handler's alone.
	world world
}

// sight is what one player is sent, and from where that was decided.
type sight struct {
	eye            relevance.Eye
	relevant, near bitset.Set
	predictor      predictor
}

// NewTap must be called by the goroutine that ticks. The channel is closed when the session has ended.
func NewTap(core *session.Session, ended <-chan struct{}) *Tap {
	t := &Tap{core: core, schema: core.Game().Schema().Clone(), ended: ended, turn: make(chan *look, 1), asks: make(chan *look)}
	t.ledger = &ledger{owned: ownerLog{entries: make([]loggedOwners, core.Config().KeptShots)}}
	t.id, t.started = rand.Text()[:10], time.Now()
	t.turn <- nil
	return t
}

// AfterTick answers a handler if one waits. Call it after every tick, once its packets are sent.
func (t *Tap) AfterTick() {
	t.roster.note(t.core.Game().Now(), t.core.Turn().Changes)
	t.owned.note(t.core.Game())
	if t.meters != nil && !t.keepMetering() {
		return
	}
	select {
	case l := <-t.asks:
		t.fill(l)
	default:
	}
}

// keepMetering reports whether it is time for another look.
func (t *Tap) keepMetering() bool {
	g := t.core.Game()
	rate := g.Terms().Rate
	idle := rate.Time(g.Now() - t.looked)
	t.meters.addLaps(t.core.Laps())
	if g.Now()%history.Tick(rate.Every) == 0 {
		t.bytes.afterSnapshot(g.Now() - rate.Ticks(lingerFor))
	}
	if idle > lingerFor {
		select {
		case <-t.turn:
			t.turn <- nil
			t.meters, t.bytes = nil, nil
			t.core.Pipeline().Serializer.Sampler = nil
		default: // a handler has come after all
		}
	}
	return idle >= lookEvery
}

func (t *Tap) fill(l *look) {
	defer close(l.filled)
	g := t.core.Game()
	if t.meters == nil {
		t.meters, t.bytes = &meters{}, newByteMeters()
		t.meters.addLaps(t.core.Laps())
		t.core.Pipeline().Serializer.Sampler = &t.bytes.sampler
	}
	l.copyEntities(g.History())
	l.frame.Level = g.State().Level.Level
	l.copyPlayers(g, t.core.Pipeline().Relevance)
	l.bytes = *t.bytes.of(l.sampled(), g.Now())
	l.links = t.core.AppendLinks(l.links[:0])
	l.meters.set(t.meters)
	t.looked = g.Now()
}

// sampled is the chosen player, unless it has left.
func (l *look) sampled() wire.PlayerID {
	if l.sees {
		return l.player
	}
	return 0
}

// copyEntities copies what has changed among the entities that the look has met, and a batch of the others.
func (l *look) copyEntities(h *history.History) {
	last, alive := l.frame.Tick, h.Alive()
	if last < h.Oldest() {
		l.met = 0
	}
	l.frame.Reset(h.Now(), l.met == 0)
	l.changed.Reset(len(alive))
	if l.met > 0 {
		h.AddChanged(l.changed, last, h.Now())
		clear(l.changed[l.met:])
	}
	for room := batch; room > 0 && l.met < len(alive); l.met++ {
		l.changed[l.met] = alive[l.met]
		room -= bits.OnesCount64(alive[l.met])
	}
	l.complete = l.met == len(alive)
	for index := range l.changed.All() {
		l.frame.AddNewest(h, index, 0)
	}
}

func (l *look) copyPlayers(g *game.Game, r *relevance.System) {
	state := g.State()
	for _, p := range state.Players {
		l.frame.Viewpoints = append(l.frame.Viewpoints, stream.Viewpoint{Player: p.ID(), Entity: p.Viewpoint()})
	}
	p := state.Player(l.player)
	if l.sees = p != nil; l.sees {
		v := r.Viewer(p)
		l.sight = sight{v.LastEye(), append(l.sight.relevant[:0], v.Relevant...), append(l.sight.near[:0], v.Near...), newPredictor(g.Rules(), p)}
	}
}
