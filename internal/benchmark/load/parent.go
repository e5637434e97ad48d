package load

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// patience is how long a child gets to stop before it is killed. A game may be stuck in a tick.
const patience = 5 * time.Second

// A Process is a child that runs a server and calls [Attend].
type Process struct {
	// URL is where the server takes joins.
	URL string

	command *exec.Cmd
	in      io.WriteCloser
	answers chan string
	// err may be read once exited is closed.
	err    error
	exited chan struct{}
}

// Start runs this program again with other arguments, and returns once its server is up. All that the child
// prints goes to log.
func Start(ctx context.Context, log io.Writer, args ...string) (*Process, error) {
	p, err := spawn(log, args)
	if err != nil {
		return nil, fmt.Errorf("cannot start this program again as the server: %w", err)
	}
	if p.URL, err = await[string](ctx, p); err != nil {
		_ = p.Close()
		return nil, err
	}
	return p, nil
}

func spawn(log io.Writer, args []string) (*Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &Process{command: exec.Command(self, args...), answers: make(chan string, 2), exited: make(chan struct{})}
	out, written := io.Pipe()
	// The delay is for a process of the game's own that holds the output open.
	p.command.Stdout, p.command.Stderr, p.command.WaitDelay = written, written, patience
	if p.in, err = p.command.StdinPipe(); err != nil {
		return nil, err
	}
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.err = p.command.Wait()
		_ = written.Close()
	}()
	go func() {
		defer close(p.exited)
		sift(out, p.answers, log)
	}()
	return p, nil
}

func await[T string | Costs](ctx context.Context, p *Process) (value T, err error) {
	select {
	case answer := <-p.answers:
		err = json.Unmarshal([]byte(answer), &value)
		return value, err
	case <-p.exited:
		return value, p.Err()
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
}

// Begin starts the measurement. If the child has gone, End says so.
func (p *Process) Begin() { _, _ = io.WriteString(p.in, "begin\n") }

// End ends the measurement, and leaves the server running.
func (p *Process) End(ctx context.Context) (Costs, error) {
	_, _ = io.WriteString(p.in, "end\n")
	return await[Costs](ctx, p)
}

// Exited is closed when the child has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Err describes a child that has exited before it was asked to.
func (p *Process) Err() error {
	if p.err == nil {
		return errors.New("the server process was stopped")
	}
	return fmt.Errorf("the server process ended: %w", p.err)
}

// Close stops the child and waits for it.
func (p *Process) Close() error {
	_ = p.in.Close()
	select {
	case <-p.exited:
	case <-time.After(patience):
		_ = p.command.Process.Kill()
		<-p.exited
	}
	if p.err != nil {
		return p.Err()
	}
	return nil
}
