package relay

import (
	"crypto/rand"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/stream"
	"github.com/retick/retick/internal/transport/link"
)

const (
	// lease is how long messages go out after a relay has asked for them.
	lease = 5 * time.Second
	// linger is how long the delay then stays filled, so that a relay which was cut off need not wait for it again.
	linger = time.Minute
	// backlog is how far the coding may fall behind the ticks before frames are left out.
	backlog = 2 * time.Second
	// afterword is how much is sent beyond a game's end, in which a spectator's lost packets are made up for.
	afterword = 500 * time.Millisecond
)

// A Source is what a relay must know of a session before the first message.
type Source struct {
	// Stream is random, so a later session of the same name has another.
	Stream string `json:"stream"`
	// Welcome is a wire.Welcome.
	Welcome []byte `json:"welcome"`
}

// An Outlet is a session's end of the stream. Until a relay asks, it costs a tick one atomic load. After that
// the tick copies what changed, and a goroutine of the outlet's delays and codes it. Ask may be called from any
// goroutine; the rest belongs to the one that ticks.
type Outlet struct {
	session *session.Session
	publish func(stream string, message []byte)
	stream  string
	welcome wire.Welcome
	delay   history.Tick
	// asked is the tick at which a relay last asked, or zero.
	asked atomic.Int64
	line  *line
}

// A line is the goroutine's side. Its channels have room for every parcel that there will be.
type line struct {
	free, full chan *parcel
	made       int
	// last is the tick of the latest parcel, or zero.
	last history.Tick
	done chan struct{}
}

// A parcel is a frame, with how things stood when it was captured.
type parcel struct {
	stream.Frame
	skew   time.Duration
	wanted bool
}

// NewOutlet returns an idle one. Publish gets messages that are its to keep, and must not wait.
func NewOutlet(s *session.Session, publish func(stream string, message []byte)) *Outlet {
	c := s.Config()
	return &Outlet{
		session: s, publish: publish, stream: rand.Text(), delay: c.Rate.Ticks(c.SpectatorDelay),
		welcome: wire.Welcome{Terms: c.Terms, SchemaHash: s.Game().Rules().WireHash(), LevelHash: s.Game().Scenery().Hash(), Freeze: c.Freeze},
	}
}

// Ask starts the stream, or keeps it going for some seconds more.
func (o *Outlet) Ask() Source {
	welcome := o.welcome
	welcome.Tick = history.Tick(o.session.Status().Tick)
	o.asked.Store(max(int64(welcome.Tick), 1))
	text, _ := welcome.Bytes() // the session has checked its size
	return Source{Stream: o.stream, Welcome: text}
}

func (o *Outlet) askedWithin(d time.Duration) bool {
	asked := history.Tick(o.asked.Load())
	return asked != 0 && o.session.Game().Now()-asked <= o.welcome.Rate.Ticks(d)
}

// AfterTick takes the tick that the session has just run, and never waits. It reports false if it had to
// leave that one out.
func (o *Outlet) AfterTick() bool {
	if !o.askedWithin(linger) {
		if o.line != nil {
			close(o.line.full)
			o.line = nil
		}
		return true
	}
	if o.line == nil {
		o.open()
	}
	p, g := o.line.blank(), o.session.Game()
	if p == nil {
		return false
	}
	p.Capture(g, o.line.last == 0 || g.Now() != o.line.last+1)
	p.skew, p.wanted, o.line.last = o.session.Skew(), o.askedWithin(lease), g.Now()
	o.line.full <- p
	return true
}

func (o *Outlet) open() {
	room := o.delay + o.welcome.Rate.Ticks(backlog)
	o.line = &line{free: make(chan *parcel, room), full: make(chan *parcel, room), done: make(chan struct{})}
	go o.run(o.line, newEncoder(o.session.Game().Schema().Clone(), o.welcome.Rate))
}

func (l *line) blank() *parcel {
	select {
	case p := <-l.free:
		return p
	default:
	}
	if l.made == cap(l.full) {
		return nil
	}
	l.made++
	return &parcel{}
}

// run lets a frame go only when it holds one that is the delay newer.
func (o *Outlet) run(l *line, e *encoder) {
	defer close(l.done)
	var held []*parcel
	for newest := range l.full {
		now, skew, wanted := newest.Tick, newest.skew, newest.wanted
		for held = append(held, newest); len(held) > 0 && held[0].Tick+o.delay <= now; held = held[1:] {
			if e.follow(&held[0].Frame); wanted {
				o.publish(o.stream, e.encode(&held[0].Frame, skew))
			}
			l.free <- held[0]
		}
	}
}

// Owes reports whether a game has ended, and relays have yet to see that. They get as long as spectators do.
func (o *Outlet) Owes() bool {
	g, rate := o.session.Game(), o.welcome.Rate
	_, last, ended := g.Ended()
	return ended && o.askedWithin(lease) && g.Now()-last < min(o.delay, rate.Ticks(session.MaxEndDelay))+rate.Ticks(afterword)
}

// Close tells the relays why the session is over. What is newer than the delay is never sent.
func (o *Outlet) Close(why link.Refusal) {
	if o.line != nil {
		close(o.line.full)
		<-o.line.done
	}
	if o.askedWithin(linger) {
		o.publish(o.stream, endMessage(why))
	}
}
