package extension

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/retick/retick/internal/cluster/leaderboard"
	"github.com/retick/retick/internal/transport/link"
)

// A Holder is embedded in server.Config. It has no exported field or method for that to gain.
type Holder struct{ points Points }

func (h *Holder) reach() *Points { return &h.points }

// Of returns the extension points of a *server.Config. Set them before the server starts.
func Of(config interface{ reach() *Points }) *Points { return config.reach() }

// Points are the extension points of a server. All are optional.
type Points struct {
	// BeforeTick and BeforeSend are called on a session's goroutine, for a meter that reads its thread's clock.
	BeforeTick, BeforeSend func(session string)

	// Fleet is nil for a server on its own.
	Fleet Fleet
	// Board is one in memory if nil.
	Board leaderboard.Board
	// Metrics are served with the server's, under its prefix.
	Metrics []prometheus.Collector
	// Started is called once the server runs, and Ended after each session that it hosted.
	Started func(Host)
	Ended   func(session string)
	// Addresses is asked each time, since a platform may tell them late.
	Addresses func() Public

	onTick []func(Tick)
}

// Public is where clients reach a server whose ports are mapped to others. Any may be empty.
type Public struct {
	// UDP and WebTransport are HOST:PORT, and URL is the root of its HTTP.
	UDP, WebTransport, URL string
}

// Public returns the addresses, if there are any.
func (p *Points) Public() Public {
	if p.Addresses == nil {
		return Public{}
	}
	return p.Addresses()
}

// A Tick is one that a session has just run and sent.
type Tick struct {
	Session string
	// Late is how long after it was due the tick began.
	Late, Period time.Duration
	// Work is how long it took up to the last sealed packet, and Send how long the sending took.
	Work, Send time.Duration
	// Batch is what was sent. It lasts until the hook returns.
	Batch *link.Batch
}

// OnTick adds a hook that each session calls on its own goroutine after every tick, so it must be quick.
func (p *Points) OnTick(hook func(Tick)) { p.onTick = append(slices.Clip(p.onTick), hook) }

// Ticked calls the hooks.
func (p *Points) Ticked(t Tick) {
	for _, hook := range p.onTick {
		hook(t)
	}
}
