package extension

import (
	"context"
	"errors"
	"time"

	"github.com/retick/retick/internal/cluster/relay"
	"github.com/retick/retick/internal/transport/link"
)

// A Fleet is the other servers, as one of them sees them. Its refusals are of type link.Refusal.
type Fleet interface {
	// Attach enters a server whose first session runs. Only servers of the same kind meet.
	Attach(host Host, kind string) error
	// Join gets a guest a ticket from the session's owner, after finding it one if there is none. The error may be
	// ErrHere or Elsewhere.
	Join(ctx context.Context, guest Guest) (*Invitation, error)
	// Watch subscribes to a session's stream until the context ends, and is otherwise like Join. The channel is
	// closed early if the session is lost.
	Watch(ctx context.Context, name string, start bool) (relay.Source, <-chan []byte, error)
	// Take calls start with the name made this server's, or returns ErrTaken.
	Take(ctx context.Context, name string, start func() error) error
	// Others returns what the other servers last published, as far as that can be read.
	Others() []Load
	// Publish queues a message for relays, and never waits.
	Publish(stream string, message []byte)
}

// A Host is a running server, as what is plugged into it sees it. Where it listens on a wildcard and has no
// public address, it gives the host that is passed to it.
type Host interface {
	Load(host string) Load
	// URL is the root of its HTTP.
	URL(host string) string
	// Hosts reports whether a session runs or is starting here.
	Hosts(name string) bool
	// Reserve starts a session unless it runs already, and does not wait for it.
	Reserve(name string) error
	// Invite issues a ticket for a session that has been reserved.
	Invite(ctx context.Context, guest Guest) (*Invitation, error)
	// Broadcast starts a session's stream, or with renew keeps it going.
	Broadcast(ctx context.Context, name string, renew bool) (relay.Source, error)
}

var (
	// ErrHere means that the session is this server's to host.
	ErrHere = errors.New("the session is hosted here")
	// ErrTaken means that another server owns the name.
	ErrTaken = errors.New("another server has a session of that name")
)

// Elsewhere is the URL of a session's last known owner, which cannot be asked just now but by the client itself.
type Elsewhere string

func (e Elsewhere) Error() string { return "the session was last hosted at " + string(e) }

// A Load is what a server runs.
type Load struct {
	// Addr is its UDP address for clients.
	Addr string `json:"addr"`
	// Open says that it would start another session.
	Open     bool      `json:"-"`
	Sessions []Session `json:"sessions"`
}

// Main is the session that every server has one of, and that no fleet routes.
const Main = "main"

// Routed reports whether a name can be that of a fleet's session.
func Routed(name string) bool { return name != "" && name != Main && len(name) <= link.MaxSession }

// A Session is one that runs or is starting.
type Session struct {
	Name       string `json:"name"`
	Tick       int64  `json:"tick"`
	Players    int    `json:"players"`
	Spectators int    `json:"spectators"`
	// Relayed marks one that only shows another server's.
	Relayed bool `json:"relayed,omitempty"`
	// Silence is the time since its last tick, and zero before the first.
	Silence time.Duration `json:"-"`
}

// A Guest is a request to join.
type Guest struct {
	Session string    `json:"session"`
	Name    string    `json:"name"`
	Role    link.Role `json:"role"`
	// Host is the one that it was sent to.
	Host string `json:"host"`
	// Origin is that of its page, which the server that was asked has accepted.
	Origin string `json:"origin"`
}

// An Invitation is the answer to POST /join.
type Invitation struct {
	Addr    string `json:"addr"`
	Token   []byte `json:"token"`
	Secret  []byte `json:"secret"`
	Session string `json:"session"`
	// Sockets is for a page, in a fleet, where the server that it came from may be another.
	Sockets *Sockets `json:"sockets,omitempty"`
}

// Sockets is where a page connects.
type Sockets struct {
	WebSocket    string   `json:"websocket"`
	WebTransport string   `json:"webtransport,omitempty"`
	Hashes       [][]byte `json:"hashes,omitempty"`
}
