package page

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/retick/retick/internal/web/wasm"
)

const (
	buildTimeout = 10 * time.Minute
	// retryAfter lets a reload try again once the cause is mended, and keeps visitors from running the
	// compiler without pause.
	retryAfter = 15 * time.Second
)

// ErrBuilding is the state of a client that is not ready yet.
var ErrBuilding = errors.New("the server is building the browser client, which takes up to a minute the first time")

// A Client is the WebAssembly client, loaded in the background when someone first wants it. A server that
// no browser visits never runs the compiler.
type Client struct {
	load    func(context.Context) (wasm.Client, error)
	log     *slog.Logger
	alive   context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu     sync.Mutex
	latest *attempt
}

// An attempt's other fields may be read once done is closed.
type attempt struct {
	done            chan struct{}
	ended           time.Time
	module, runtime asset
	err             error
}

// NewClient does not call load yet.
func NewClient(load func(context.Context) (wasm.Client, error), log *slog.Logger) *Client {
	c := &Client{load: load, log: log}
	c.alive, c.stop = context.WithCancel(context.Background())
	return c
}

// Close ends a build that is in progress.
func (c *Client) Close() {
	c.mu.Lock()
	c.stop()
	c.mu.Unlock()
	c.running.Wait()
}

// begin returns the attempt that counts, and starts one if need be.
func (c *Client) begin() *attempt {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest != nil && !c.latest.worthRetrying() {
		return c.latest
	}
	a := &attempt{done: make(chan struct{})}
	if c.latest = a; c.alive.Err() == nil {
		c.running.Go(func() { c.run(a) })
	}
	return a
}

func (a *attempt) worthRetrying() bool {
	select {
	case <-a.done:
		return a.err != nil && time.Since(a.ended) >= retryAfter
	default:
		return false
	}
}

func (c *Client) run(a *attempt) {
	defer close(a.done)
	ctx, cancel := context.WithTimeout(c.alive, buildTimeout)
	defer cancel()
	began := time.Now()
	built, err := c.load(ctx)
	a.ended, a.err = time.Now(), err
	switch {
	case err == nil:
		a.module = asset{"application/wasm", tagOf(built.Module), built.Module}
		a.runtime = asset{textType(".js"), tagOf(built.Runtime), wasm.Compress(built.Runtime)}
		c.log.Info("the browser client is ready", "bytes", len(built.Module), "took", a.ended.Sub(began).Round(time.Millisecond))
	case c.alive.Err() == nil:
		c.log.Warn("browsers cannot play, since their client cannot be built; UDP clients can", "error", err)
	}
}

// Await returns nil once the client is ready, why it failed, or ErrBuilding if it has waited long enough.
func (c *Client) Await(ctx context.Context, patience time.Duration) error {
	_, err := c.await(ctx, patience)
	return err
}

func (c *Client) await(ctx context.Context, patience time.Duration) (*attempt, error) {
	a := c.begin()
	select {
	case <-a.done:
		return a, a.err
	case <-time.After(patience):
	case <-ctx.Done():
	case <-c.alive.Done():
	}
	return nil, ErrBuilding
}

// ServeModule serves the WebAssembly.
func (c *Client) ServeModule(w http.ResponseWriter, r *http.Request) {
	c.serve(w, r, func(a *attempt) asset { return a.module })
}

// ServeRuntime serves the wasm_exec.js of the toolchain that built it.
func (c *Client) ServeRuntime(w http.ResponseWriter, r *http.Request) {
	c.serve(w, r, func(a *attempt) asset { return a.runtime })
}

func (c *Client) serve(w http.ResponseWriter, r *http.Request, choose func(*attempt) asset) {
	allowSlowDownload(w)
	a, err := c.await(r.Context(), downloadTime/2)
	if err != nil {
		http.Error(w, "the browser client is not ready; GET /retick/status says why", http.StatusServiceUnavailable)
		return
	}
	choose(a).serve(w, r)
}
