package sim

import (
	"container/heap"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/codec"
	"github.com/retick/retick/internal/transport/link"
)

// Config describes a run.
type Config struct {
	Session session.Config
	// Seed drives the game's random sources, the links and the frames' phases.
	Seed uint64
	// MaxDatagram is the link's limit. Zero means its default.
	MaxDatagram int
}

// A Sim is one session and its clients.
type Sim struct {
	Session *session.Session
	Gate    *link.Gate
	Clients []*Client
	// Played is the time that each player has been connected, added up.
	Played time.Duration

	// AroundTick, if set, must call tick, which does all the server's work from opening the first packet
	// to sealing the last.
	AroundTick func(tick func())
	// OnArrive sees each datagram that reaches the server, and OnSend each that it sends to a client, before the link does.
	OnArrive func(arrival time.Duration, from link.Addr, datagram []byte)
	OnSend   func(to *Client, datagram []byte)
	// Rewrite gets each payload that the server has opened, and returns what the session is to read.
	Rewrite func(from *Client, payload []byte) []byte

	config  Config
	now     time.Duration
	stalled time.Duration // until then, the server does nothing
	waited  bool          // the session has put its next tick off
	random  *rand.Rand
	keys    *rand.ChaCha8
	key     link.Key
	frames  frames
	byAddr  map[link.Addr]*Client
	addrs   uint32

	arrived  link.Batch
	arrivals []time.Duration
	out      link.Batch
	scratch  []byte
	tick     func() // s.serve, bound once
}

// New starts a session with no clients.
func New(config Config) (*Sim, error) {
	var seed [32]byte
	binary.LittleEndian.PutUint64(seed[:], config.Seed)
	s := &Sim{
		random: rand.New(rand.NewPCG(config.Seed, 1)), keys: rand.NewChaCha8(seed),
		byAddr: map[link.Addr]*Client{}, scratch: make([]byte, 0, link.MaxDatagram),
	}
	config.Session.Seed, config.Session.Secret = s.random.Uint64(), s.random.Uint64()
	config.Session.Virtual = true
	s.config, s.tick = config, s.serve
	_, _ = s.keys.Read(s.key.Secret[:]) // it never fails
	// The gate has a source of its own, so that it draws the same keys with no clients beside it.
	_, _ = s.keys.Read(seed[:])
	var err error
	s.Gate, err = link.NewGate(link.GateConfig{
		Keys: []link.Key{s.key}, Rand: rand.NewChaCha8(seed), Epoch: epoch(), MaxDatagram: config.MaxDatagram,
		Admit: func(hello link.Hello) ([]byte, uint64, *link.Refusal) {
			welcome, refusal := s.Session.Admit(hello)
			return welcome, 0, refusal
		},
	})
	if err != nil {
		return nil, err
	}
	if s.Session, err = session.New(config.Session, s.Gate, 0); err != nil {
		return nil, err
	}
	return s, nil
}

// epoch is the wall time at which every run begins.
func epoch() time.Time { return time.Unix(1_800_000_000, 0) }

// Now is the virtual time since the start.
func (s *Sim) Now() time.Duration { return s.now }

// Run lets virtual time pass.
func (s *Sim) Run(d time.Duration) {
	end := s.now + d
	for s.runNext(end) {
	}
	s.now = end
}

// RunTicks runs until just after that many more ticks.
func (s *Sim) RunTicks(n int) {
	for range n {
		for s.Run(max(s.nextTick()-s.now, 0)); s.waited; {
			s.Run(max(s.nextTick()-s.now, 0))
		}
	}
}

// RunUntil runs until a condition holds, which it checks after each frame and tick. It reports false if
// that takes longer than limit.
func (s *Sim) RunUntil(limit time.Duration, done func() bool) bool {
	end := s.now + limit
	for !done() {
		if !s.runNext(end) {
			s.now = end
			return false
		}
	}
	return true
}

// Stall stops the server for a while, as a paused process would be.
func (s *Sim) Stall(d time.Duration) { s.stalled = s.now + d }

func (s *Sim) nextTick() time.Duration { return max(s.Session.Deadline(), s.stalled, s.now) }

// runNext runs the next frame or tick, unless that is after end.
func (s *Sim) runNext(end time.Duration) bool {
	tick := s.nextTick()
	if len(s.frames) > 0 && s.frames[0].next < tick {
		c := s.frames[0]
		if c.next > end {
			return false
		}
		s.now = max(c.next, s.now)
		c.schedule()
		heap.Fix(&s.frames, 0)
		c.frame()
		return true
	}
	if tick > end {
		return false
	}
	s.now = tick
	s.runTick()
	return true
}

func (s *Sim) runTick() {
	for _, c := range s.Clients {
		s.collect(c)
	}
	if s.Session.Game().Rules().Lockstep.Wait > 0 {
		s.open()
	}
	switch s.waited = s.Session.Waits(s.now, &s.out); {
	case s.waited:
	case s.AroundTick != nil:
		s.AroundTick(s.tick)
	default:
		s.serve()
	}
	if !s.waited {
		s.countPlayed()
	}
	s.send()
}

func (s *Sim) send() {
	for i := range s.out.Len() {
		addr, datagram := s.out.At(i)
		if c := s.byAddr[addr]; c != nil {
			if s.OnSend != nil {
				s.OnSend(c, datagram)
			}
			c.Link.Down.Send(s.now, datagram)
		}
	}
	s.out.Reset()
}

func (s *Sim) serve() {
	s.open()
	s.Session.Tick(s.now, &s.out)
}

// countPlayed is apart from serve, which benchmarks time.
func (s *Sim) countPlayed() {
	for _, p := range s.Session.Game().State().Players {
		if p.Connected() {
			s.Played += s.Session.Game().Terms().Rate.Period()
		}
	}
}

// Save returns the stream that session.Resume reads.
func (s *Sim) Save() ([]byte, error) {
	if err := s.Session.Game().CheckSavable(); err != nil {
		return nil, err
	}
	var saved session.Saved
	var w codec.Writer
	s.Session.Save(&saved)
	saved.Encode(&w)
	return w.Append(nil)
}

// Restart saves the session, tells its clients to come back, and resumes it as the next process would.
func (s *Sim) Restart() error {
	stream, err := s.Save()
	if err != nil {
		return err
	}
	s.Session.Close(link.Refusal{Reason: link.Restarted}, &s.out)
	s.send()
	s.Session, err = session.Resume(s.Session.Config(), s.Gate, s.Now, codec.NewReader(stream))
	return err
}

// Receive hands the session the packets that have reached the server, as a real one does between ticks. Otherwise most of
// them wait for the next tick.
func (s *Sim) Receive() {
	for _, c := range s.Clients {
		s.collect(c)
	}
	s.open()
}

// collect takes what has reached the server's socket from a client.
func (s *Sim) collect(c *Client) {
	driver.Drain(c.Link.Up, s.now, func(arrival time.Duration, datagram []byte) { s.Arrive(arrival, c.addr, datagram) })
}

// Arrive puts a datagram into the server's socket.
func (s *Sim) Arrive(arrival time.Duration, from link.Addr, datagram []byte) {
	if s.OnArrive != nil {
		s.OnArrive(arrival, from, datagram)
	}
	s.arrived.Add(from, datagram)
	s.arrivals = append(s.arrivals, max(arrival, s.stalled))
}

// Sent is the running tick's datagrams, for AroundTick.
func (s *Sim) Sent() *link.Batch { return &s.out }

// open is the server's receive loop.
func (s *Sim) open() {
	for i, at := range s.arrivals {
		from, datagram := s.arrived.At(i)
		event := s.Gate.Receive(at, from, datagram, s.scratch)
		if s.Rewrite != nil && len(event.Payload) > 0 {
			event.Payload = s.Rewrite(s.byAddr[from], event.Payload)
		}
		s.Session.Deliver(at, &event)
		if event.Reply == nil {
			continue
		}
		if c := s.byAddr[event.ReplyTo]; c != nil {
			c.Link.Down.Send(at, event.Reply)
		}
	}
	s.arrived.Reset()
	s.arrivals = s.arrivals[:0]
}

// frames is a heap of clients, by the time of their next frame.
type frames []*Client

func (f frames) Len() int { return len(f) }
func (f frames) Less(i, j int) bool {
	return f[i].next < f[j].next || f[i].next == f[j].next && f[i].number < f[j].number
}
func (f frames) Swap(i, j int) { f[i], f[j] = f[j], f[i] }
func (f *frames) Push(c any)   { *f = append(*f, c.(*Client)) }
func (f *frames) Pop() any {
	n := len(*f) - 1
	last := (*f)[n]
	*f = slices.Delete(*f, n, n+1)
	return last
}
