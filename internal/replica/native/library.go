package native

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica/dial"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/ticket"
)

// A Handle is a retick_client.
type Handle uint64

// firstHandle is far from any number that a program would pass by mistake.
const firstHandle Handle = 0x7e71c << 32

// A Library is the clients of one game. Its methods can be called from any goroutine.
type Library struct {
	Setup   func(*game.Game)
	Version string

	mu      sync.Mutex
	clients map[Handle]*Client
	opened  Handle
}

// Options are retick_options.
type Options struct {
	Version                    uint32
	Bindings                   uint64
	URL, Ticket, Name, Session string
	RTTMs, JitterMs, Loss      float64
	Spectate                   bool
}

func (o *Options) check() error {
	switch {
	case o.Version == 0:
		return errors.New("options.version is zero; set it to RETICK_VERSION")
	case o.Version > Version:
		return fmt.Errorf("the program was built for version %d of retick.h, and the library has %d; build the library again", o.Version, Version)
	case o.Bindings == 0:
		return errors.New("options.bindings is zero; set it to the constant in the game's bindings, such as GAME_BINDINGS")
	case (o.URL == "") == (o.Ticket == ""):
		return errors.New("the options need either a URL, such as http://127.0.0.1:8080, or a ticket, and not both")
	}
	return nil
}

// link is nil for a plain one.
func (o *Options) link() (*netsim.Config, error) {
	const longest = 60_000
	if o.RTTMs == 0 && o.JitterMs == 0 && o.Loss == 0 {
		return nil, nil
	}
	if valid := o.RTTMs >= 0 && o.RTTMs <= longest && o.JitterMs >= 0 && o.JitterMs <= longest; !valid {
		return nil, fmt.Errorf("a simulated link's round trip and jitter must be from 0 to %d ms", longest)
	}
	ms := float64(time.Millisecond)
	link := &netsim.Config{RTT: time.Duration(o.RTTMs * ms), Jitter: time.Duration(o.JitterMs * ms), Loss: o.Loss}
	return link, link.Validate()
}

type dialer func(context.Context) (*dial.Conn, error)

func (l *Library) dialer(o Options) (dialer, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	link, err := o.link()
	if err != nil {
		return nil, err
	}
	config := dial.Config{
		Setup: l.Setup, Version: l.Version, Session: o.Session, Name: o.Name, Spectate: o.Spectate, Link: link, Seed: rand.Uint64(),
	}
	if o.URL != "" {
		return func(ctx context.Context) (*dial.Conn, error) { return dial.Dial(ctx, o.URL, config) }, nil
	}
	var t ticket.Ticket
	if json.Unmarshal([]byte(o.Ticket), &t) != nil { // its error could quote the secret
		return nil, errors.New(`the ticket must be JSON with "addr", "token" and "secret", as Go writes a ticket.Ticket`)
	}
	config.Addr = t.Addr
	return func(ctx context.Context) (*dial.Conn, error) { return dial.WithTicket(ctx, t.Token, t.Secret, config) }, nil
}

// Connect starts a client, which connects in the background.
func (l *Library) Connect(options Options) (Handle, error) {
	dialer, err := l.dialer(options)
	if err != nil {
		return 0, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.clients == nil {
		l.clients = map[Handle]*Client{}
	}
	l.opened++
	l.clients[firstHandle+l.opened] = start(dialer, options.Bindings)
	return firstHandle + l.opened, nil
}

// Use calls a function when it is that client's turn. A panic in it ends the client's connection, and becomes the error.
func (l *Library) Use(h Handle, use func(*Client) error) (err error) {
	l.mu.Lock()
	c := l.clients[h]
	l.mu.Unlock()
	if c == nil {
		return errBadHandle
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed { // while this call waited
		return errBadHandle
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = c.end(Panicked(cause))
		}
	}()
	return use(c)
}

// Close frees a client and its handle.
func (l *Library) Close(h Handle) error {
	return l.Use(h, func(c *Client) error {
		l.mu.Lock()
		delete(l.clients, h)
		l.mu.Unlock()
		c.close()
		return nil
	})
}
