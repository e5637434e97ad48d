package tick

import (
	"github.com/retick/retick/internal/tick/conn"
	"github.com/retick/retick/internal/tick/input"
	"github.com/retick/retick/internal/tick/serialize"
)

// A Client is what the systems keep for one player or spectator. It outlives connections.
type Client struct {
	conn.Conn
	Input  input.Client
	Output serialize.Client
}

// Add starts serving a client, whose Player is set.
func (p *Pipeline) Add(c *Client) {
	p.Input.Add(&c.Input, &c.Conn)
	p.Serializer.Add(&c.Output, &c.Conn)
	p.Restart(c)
}

// Restart forgets all that was agreed with a client, for a new run of its program.
func (p *Pipeline) Restart(c *Client) {
	c.Restart()
	p.Input.Restart(&c.Input)
	p.Serializer.Restart(&c.Output)
}

// Remove stops serving a client.
func (p *Pipeline) Remove(c *Client) {
	p.Input.Remove(&c.Input)
	p.Serializer.Remove(&c.Output)
}
