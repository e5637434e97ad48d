package tick

import (
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/conn"
	"github.com/retick/retick/internal/tick/input"
	"github.com/retick/retick/internal/tick/lockstep"
	"github.com/retick/retick/internal/tick/serialize"
)

// A Client is what the systems keep for one player or spectator. It outlives connections.
type Client struct {
	conn.Conn
	Input  input.Client
	Output serialize.Client
	// Turns is nil but in the input-only mode.
	Turns *lockstep.Client
}

// Add starts serving a client, whose Player is set.
func (p *Pipeline) Add(c *Client) {
	p.Input.Add(&c.Input, &c.Conn)
	p.Serializer.Add(&c.Output, &c.Conn)
	if p.Lockstep != nil {
		c.Turns = p.Lockstep.Add(&c.Conn)
	}
	p.Restart(c)
}

// Restart forgets all that was agreed with a client, for a new run of its program.
func (p *Pipeline) Restart(c *Client) {
	c.Restart()
	p.Input.Restart(&c.Input)
	if p.Serializer.Restart(&c.Output); c.Turns != nil {
		p.Lockstep.Restart(c.Turns)
	}
}

// Remove stops serving a client.
func (p *Pipeline) Remove(c *Client) {
	p.Input.Remove(&c.Input)
	if p.Serializer.Remove(&c.Output); c.Turns != nil {
		p.Lockstep.Remove(c.Turns)
	}
}

// BytesPerSecond is what the client was sent in the last whole second, with IP and UDP headers.
func (c *Client) BytesPerSecond() int {
	if c.Turns != nil {
		return c.Turns.BytesPerSecond()
	}
	return c.Output.BytesPerSecond()
}

// Reached is the last tick that the client is known to have all of.
func (c *Client) Reached() history.Tick {
	if c.Turns != nil {
		return c.Turns.Confirmed()
	}
	return c.Ack.Tick
}
