package agones

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
)

// PortVariable is set by Agones in every game server's container.
const PortVariable = "AGONES_SDK_HTTP_PORT"

// ErrPort is for a variable that holds no port.
var ErrPort = errors.New(PortVariable + " must be a port from 1 to 65535")

// Config describes an agent.
type Config struct {
	Port string
	// Secure says that the server has HTTPS.
	Secure bool
	// Idle is how long a server that has been allocated waits with nobody on it.
	Idle   time.Duration
	Logger *slog.Logger

	// pulse is the constant of that name, unless a test shortens it.
	pulse time.Duration
}

// pulse is the time between looks at the server and at the GameServer. The other waits are counted in it.
const (
	pulse = 500 * time.Millisecond

	// The sidecar may start after the server.
	startPulses = 120
	// repeatPulses is the wait before a call that had no effect is made again.
	repeatPulses = 10
	// termPulses is how long a server waits for its SIGTERM. If it exited at once, Kubernetes might start it again.
	termPulses = 20
)

// An Agent speaks for one server.
type Agent struct {
	config  Config
	sidecar sidecar
	status  atomic.Pointer[status]
	host    extension.Host

	// mainEnded and otherEnded are set as sessions end, until the next pulse.
	mainEnded, otherEnded atomic.Bool
	finished              chan struct{}

	running context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Connect waits for the sidecar, and reads the GameServer.
func Connect(ctx context.Context, config Config) (*Agent, error) {
	if port, err := strconv.ParseUint(config.Port, 10, 16); err != nil || port == 0 {
		return nil, fmt.Errorf("%w, not %q", ErrPort, config.Port)
	}
	config.pulse = cmp.Or(config.pulse, pulse)
	a := &Agent{config: config, finished: make(chan struct{})}
	a.sidecar = sidecar{root: "http://localhost:" + config.Port, client: http.Client{Transport: &http.Transport{}}}
	deadline := time.Now().Add(startPulses * config.pulse)
	for tries := 0; ; tries++ {
		err := a.refresh(ctx)
		if err == nil {
			return a, nil
		}
		if tries == 0 {
			config.Logger.Info("waiting for the Agones sidecar", "error", err.Error())
		}
		if time.Now().After(deadline) || !a.wait(ctx, 1) {
			a.sidecar.client.CloseIdleConnections()
			return nil, fmt.Errorf("%s is set, but the Agones sidecar does not answer: %w", PortVariable, err)
		}
	}
}

func (a *Agent) refresh(ctx context.Context) error {
	latest, err := a.sidecar.status(ctx)
	if err == nil {
		a.status.Store(latest)
	}
	return err
}

// wait reports false if the context ends first.
func (a *Agent) wait(ctx context.Context, pulses time.Duration) bool {
	select {
	case <-time.After(pulses * a.config.pulse):
		return true
	case <-ctx.Done():
		return false
	}
}

// Plug has the agent begin once a server that is yet to start has run its first tick.
func (a *Agent) Plug(points *extension.Points) {
	points.Started = func(host extension.Host) {
		a.host = host
		a.running, a.stop = context.WithCancel(context.Background())
		a.workers.Go(a.keepHealthy)
		a.workers.Go(a.live)
	}
	points.Ended = func(session string) {
		if session == extension.Main {
			a.mainEnded.Store(true)
		} else {
			a.otherEnded.Store(true)
		}
	}
}

// Public is where the GameServer says that clients find the server. It may be empty until that is ready.
func (a *Agent) Public() extension.Public { return a.status.Load().public(a.config.Secure) }

// Finished is closed when the server has done what it was allocated for, and is to be stopped.
func (a *Agent) Finished() <-chan struct{} { return a.finished }

// Close follows the server's. It has Agones delete the pod, and waits for the signal of that, which ends the context.
func (a *Agent) Close(ctx context.Context) {
	defer a.sidecar.client.CloseIdleConnections()
	if a.host == nil {
		return // Agones starts a server again that was never ready
	}
	a.stop()
	a.workers.Wait()
	err := a.sidecar.signal(context.Background(), "/shutdown")
	for tries := 1; err != nil && tries < repeatPulses && a.wait(ctx, 1); tries++ {
		err = a.sidecar.signal(context.Background(), "/shutdown")
	}
	if err != nil {
		a.config.Logger.Warn("Agones was not told of the shutdown", "error", err.Error())
		return
	}
	a.wait(ctx, termPulses)
}

// A complaint logs the start and the end of a run of failures of one call.
type complaint struct {
	call    string
	failing bool
}

// passed reports whether there is no error.
func (a *Agent) passed(c *complaint, err error) bool {
	switch failing := err != nil; {
	case failing == c.failing || a.running.Err() != nil:
	case failing:
		a.config.Logger.Warn("a call to Agones fails, and is tried again", "call", c.call, "error", err.Error())
	default:
		a.config.Logger.Info("a call to Agones works again", "call", c.call)
	}
	c.failing = err != nil
	return err == nil
}
