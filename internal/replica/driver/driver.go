// Package driver joins a client's core to what runs it: a socket and the real clock in package dial, or a
// simulated link and the virtual clock in package sim.
package driver

import (
	"time"

	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/transport/netsim"
)

// A Driver connects a core to a clock and a network.
type Driver interface {
	// Update gives the core what has come, and then runs a frame.
	Update()
	Close() error
}

// A Client is a core with its driver. Its fields are unexported because client.Client has the same ones.
type Client struct {
	core   *replica.Client
	driver Driver
}

// NewClient pairs the two.
func NewClient(core *replica.Client, driver Driver) *Client { return &Client{core, driver} }

// Core is the client's state.
func (c *Client) Core() *replica.Client { return c.core }

// Driver is what runs the core.
func (c *Client) Driver() Driver { return c.driver }

// Drain hands over each datagram that has come through a simulated link by now, with its time of arrival.
func Drain(pipe *netsim.Pipe, now time.Duration, take func(arrival time.Duration, datagram []byte)) {
	for datagram, at, due := pipe.Receive(now); due; datagram, at, due = pipe.Receive(now) {
		take(at, datagram)
	}
}
