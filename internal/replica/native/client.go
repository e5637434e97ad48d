package native

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/bridge"
	"github.com/retick/retick/internal/replica/dial"
)

// A Client is what a handle stands for. It is used through [Library.Use].
type Client struct {
	mu     sync.Mutex
	closed bool

	// dialing gives the outcome of connecting, and is nil once that has been taken.
	dialing chan dialed
	cancel  context.CancelFunc
	dialed
	// playing is set from the first frame with a world.
	playing bool

	// C reads the last frame in place, so its memory is pinned.
	frame  []byte
	pinner runtime.Pinner
}

// dialed has a connection, or an ending, or both once a connection has ended.
type dialed struct {
	conn   *dial.Conn
	flat   *bridge.Client
	ending *Failure
}

func start(dialer dialer, bindings uint64) *Client {
	ctx, cancel := context.WithCancel(context.Background())
	outcome := make(chan dialed, 1)
	go func() { outcome <- connect(ctx, dialer, bindings) }()
	return &Client{dialing: outcome, cancel: cancel}
}

func connect(ctx context.Context, dialer dialer, bindings uint64) (d dialed) {
	defer func() {
		if cause := recover(); cause != nil {
			d.ending = Panicked(cause)
		}
		if d.ending != nil && d.conn != nil {
			_ = d.conn.Close()
		}
	}()
	var err error
	if d.conn, err = dialer(ctx); err != nil {
		return dialed{ending: disconnected(err)}
	}
	// The types can depend on the session's parameters, so they are not known before the server's welcome.
	d.flat = bridge.New(d.conn.Client.Core())
	if own := d.flat.Catalog().Hash(); own != bindings {
		d.ending = &Failure{Code: StaleBindings, Message: fmt.Sprintf("the bindings are stale: they are for the types %016x, and the "+
			"library has %016x; run the game's bindings and library commands again, with the session's --param for bindings", bindings, own)}
	}
	return d
}

// Update runs a frame, and returns a retick_frame that stays in place until the next.
func (c *Client) Update() ([]byte, error) {
	select {
	case c.dialed = <-c.dialing:
		c.dialing = nil
	default:
	}
	if c.ending != nil {
		return nil, c.ending
	}
	var frame []byte
	if c.conn != nil {
		frame = c.flat.Frame(c.conn.Receive())
		if core := c.conn.Client.Core(); core.Status() == replica.Closed {
			_ = c.end(disconnected(core.Err())) // the next update says so, since this frame may have the last events
		}
	}
	switch c.playing = frame != nil; {
	case c.playing:
	case c.frame == nil:
		frame = bridge.EmptyFrame()
	default:
		frame = c.frame
	}
	if c.frame == nil || &frame[0] != &c.frame[0] {
		c.pinner.Unpin()
		c.pinner.Pin(&frame[0])
	}
	c.frame = frame
	return frame, nil
}

// Flat is the interface to a client that has had a frame of play. The last world can still be read after the connection has ended.
func (c *Client) Flat() (*bridge.Client, error) {
	switch {
	case c.ending != nil && (!c.playing || c.ending.Code == Panic):
		return nil, c.ending
	case !c.playing:
		return nil, errNotReady
	}
	return c.flat, nil
}

// Send is the flat interface's, but it fails with the ending of a connection that has one.
func (c *Client) Send(id int, value []byte) error {
	flat, err := c.Flat()
	switch {
	case err != nil:
		return err
	case c.ending != nil:
		return c.ending
	}
	return flat.SendCommand(id, value)
}

// end frees the socket, and keeps the cause for later calls.
func (c *Client) end(cause *Failure) error {
	if c.ending = cause; c.conn != nil {
		_ = c.conn.Close()
	}
	return cause
}

func (c *Client) close() {
	c.closed = true
	c.pinner.Unpin()
	if c.cancel(); c.dialing != nil {
		c.dialed = <-c.dialing
	}
	if c.conn != nil {
		_ = c.conn.Close() // the socket is gone either way
	}
}
