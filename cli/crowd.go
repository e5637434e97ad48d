package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/benchmark/load"
	"github.com/retick/retick/internal/replica/dial"
	"github.com/retick/retick/internal/tick/congestion"
)

// botMemory is about what a bot of a shooter adds to the heap, garbage included.
const botMemory = 640 << 10

// A crowd is the bots of bench load: full clients, which share a machine with their server.
type crowd struct {
	// ctx ends with the cause if a bot cannot join.
	ctx     context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup
	members []member
	joined  atomic.Int64
	// frame is just short enough that each input gets a packet of its own. Inputs are made at the tick rate
	// however fast a client draws, so more frames would cost the bots much more and the server nearly the same.
	frame time.Duration

	// began and cpu are readings while the crowd is measured, and lasted and cpuShare the result.
	began    time.Time
	cpu      time.Duration
	lasted   time.Duration
	cpuShare float64
	// first and last are the sums over all members at the two ends of the measurement.
	first, last activity
}

// A member is one place in the crowd.
type member struct {
	mu sync.Mutex
	// bot is nil before it has joined and after it has left.
	bot      *bot
	activity activity
	err      error
}

type activity struct{ playing, updates, packetsUp, bytesUp uint64 }

func startCrowd(env *environment, url string, sessions, players int, tick time.Duration) *crowd {
	load.UseHugePages(min(sessions*players*botMemory, 1<<30))
	c := &crowd{members: make([]member, sessions*players), frame: tick * 9 / 10}
	c.ctx, c.stop = context.WithCancelCause(env.ctx)
	bots := newSwarm(env.app, url, 1)
	bots.config.Polled = true
	for number := range c.members {
		config := bots.config
		if n := number % sessions; n > 0 { // the first is the main session
			config.Session = "load-" + strconv.Itoa(n)
		}
		c.running.Go(func() { c.join(bots, number, config) })
	}
	drivers := min(runtime.GOMAXPROCS(0), len(c.members))
	for first := range drivers {
		c.running.Go(func() { c.drive(first, drivers) })
	}
	return c
}

func (c *crowd) join(bots *swarm, number int, config dial.Config) {
	b, err := bots.enlist(c.ctx, number, config)
	if err != nil {
		c.stop(fmt.Errorf("bot %d of %d could not join: %w", number+1, len(c.members), err))
		return
	}
	m := &c.members[number]
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bot = b
	c.joined.Add(1)
}

// drive runs the frames of every stride'th member. Each has its own moment in the frame, so packets reach the
// server in a trickle, as real players' do. On a machine that cannot keep up, all slow down alike, where a
// goroutine and a timer for each would starve those who are still joining.
func (c *crowd) drive(first, stride int) {
	for start := time.Now(); c.ctx.Err() == nil; start = start.Add(max(c.frame, time.Since(start))) {
		for i := first; i < len(c.members); i += stride {
			time.Sleep(time.Until(start.Add(c.frame * time.Duration(i) / time.Duration(len(c.members)))))
			c.members[i].frame()
		}
	}
}

func (m *member) frame() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bot == nil {
		return
	}
	if m.err = cmp.Or(m.bot.frame(), m.bot.player.Err()); m.err != nil {
		m.leave()
	}
}

// look and leave need m.mu held, while the crowd runs.
func (m *member) look() activity {
	if m.bot != nil {
		stats := m.bot.player.Stats()
		m.activity = activity{updates: stats.Snapshots, packetsUp: stats.PacketsUp, bytesUp: stats.BytesUp}
		if m.bot.player.Status() == client.Playing {
			m.activity.playing = 1
		}
	}
	return m.activity
}

func (m *member) leave() {
	if m.bot != nil {
		m.look()
		m.bot.leave()
		m.bot, m.activity.playing = nil, 0
	}
}

func (c *crowd) joinedShare() float64 { return measure.Share(int(c.joined.Load()), len(c.members)) }

func (c *crowd) sum() (all activity) {
	for i := range c.members {
		m := &c.members[i]
		m.mu.Lock()
		a := m.look()
		m.mu.Unlock()
		all = activity{all.playing + a.playing, all.updates + a.updates, all.packetsUp + a.packetsUp, all.bytesUp + a.bytesUp}
	}
	return all
}

func (c *crowd) begin() { c.began, c.cpu, c.first = time.Now(), load.ProcessCPU(), c.sum() }

func (c *crowd) end() {
	c.lasted, c.last = time.Since(c.began), c.sum()
	c.cpuShare = measure.Share(load.ProcessCPU()-c.cpu, c.lasted)
}

// leave returns once every bot has said goodbye.
func (c *crowd) leave() {
	c.stop(nil)
	c.running.Wait()
	for i := range c.members {
		c.members[i].leave()
	}
}

// report adds the bots' figures, after they have left. It returns an error unless all were playing at the end.
func (c *crowd) report(r *loadReport) error {
	playerSeconds := float64(len(c.members)) * c.lasted.Seconds()
	packets, bytes := c.last.packetsUp-c.first.packetsUp, c.last.bytesUp-c.first.bytesUp
	r.ConnectedAtEnd, r.BotsCPUShare = int(c.last.playing), c.cpuShare
	r.UpdatesPerS, r.UpPacketsPerS = float64(c.last.updates-c.first.updates)/playerSeconds, float64(packets)/playerSeconds
	r.UpBytesPerS = float64(bytes+packets*congestion.HeaderBytes) / playerSeconds
	cause := errors.New("no updates were arriving; the machine may be too slow for this many")
	for i := range c.members {
		cause = cmp.Or(c.members[i].err, cause)
	}
	return notConnected(len(c.members)-r.ConnectedAtEnd, len(c.members), cause)
}
