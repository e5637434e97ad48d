package bridge

import (
	"crypto/rand"
	"errors"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/netsim"
)

// A Client is one connection, behind a simulated link that starts out perfect.
type Client struct {
	core *replica.Client
	link *netsim.Link
	send func(datagram []byte)
	now  time.Duration

	// told is set once JavaScript has had the whole world.
	told    bool
	awake   []ecs.Entity
	catalog *catalog
	values  values
	out     numbers
}

// newClient needs the config's Setup, Version and Ticket.
func newClient(config replica.Config, now time.Duration, send func([]byte)) (c *Client, err error) {
	c = &Client{link: netsim.NewLink(netsim.Config{}, uint64(now)), send: send, now: now}
	config.Rand, config.Send = rand.Reader, func(datagram []byte) { c.link.Up.Send(c.now, datagram) }
	c.core, err = replica.New(config, now)
	return c, err
}

// types can be called once the server's welcome has come.
func (c *Client) types() *catalog {
	if c.catalog == nil {
		c.catalog = newCatalog(c.core.Game().Schema())
	}
	return c.catalog
}

// Receive takes a datagram from the socket.
func (c *Client) Receive(arrival time.Duration, datagram []byte) { c.link.Down.Send(arrival, datagram) }

// Flush sends what has come through the simulated link, and says when to call it again.
func (c *Client) Flush(now time.Duration) (next time.Duration, waiting bool) {
	driver.Drain(c.link.Up, now, func(_ time.Duration, datagram []byte) { c.send(datagram) })
	return c.link.Up.Next()
}

// Frame runs one, and returns what changed in it. That is empty until play has begun.
func (c *Client) Frame(now time.Duration) numbers {
	c.now, c.out = now, c.out[:0]
	driver.Drain(c.link.Down, now, c.core.Receive)
	// The core holds its news back until the frame after the one in which play begins.
	begun := c.told || c.core.Status() == replica.Playing
	c.awake = c.core.AppendAwake(c.awake[:0])
	if c.core.Frame(now); begun {
		c.writeFrame()
	}
	return c.out
}

// SetInput takes a value of one of the schema's inputs.
func (c *Client) SetInput(index int, in numbers) error {
	value, err := c.values.read(c.types().inputs, index, in)
	if err == nil {
		c.core.SetInput(index, value)
	}
	return err
}

// SendCommand queues a value of one of the schema's commands.
func (c *Client) SendCommand(index int, in numbers) error {
	value, err := c.values.read(c.types().commands, index, in)
	if err != nil {
		return err
	}
	return c.core.SendCommand(index, value)
}

// SetUnpredicted takes the indexes of the components that are no longer to have their entities predicted.
func (c *Client) SetUnpredicted(components numbers) {
	var set schema.Mask
	for len(components) >= numberSize {
		set |= 1 << uint(components.next())
	}
	c.core.Switches().Unpredicted = set
}

// Impair changes the simulated link.
func (c *Client) Impair(config netsim.Config) error {
	if err := config.Validate(); err != nil {
		return err
	}
	c.link.Set(config)
	return nil
}

// Close says goodbye.
func (c *Client) Close() {
	c.core.Close()
	c.Flush(1<<63 - 1) // a page that is closing cannot wait for the simulated link
}

// Failure is a reason in a word and a sentence for people, or nil while all is well.
func (c *Client) Failure() any {
	err := c.core.Err()
	if refusal, ok := errors.AsType[link.Refusal](err); ok {
		return object{"reason": refusal.Reason.String(), "detail": refusal.Detail}
	}
	switch {
	case errors.Is(err, replica.ErrNoAnswer):
		return object{"reason": "unreachable", "detail": err.Error()}
	case err != nil:
		return object{"reason": link.Failed.String(), "detail": err.Error()}
	}
	return nil
}
