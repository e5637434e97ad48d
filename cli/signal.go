package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/retick/retick/server"
)

// errTerminated is the cause of a context that SIGTERM has ended. That comes from a supervisor, which can wait
// for matches to finish. Ctrl-C comes from a person, who will not.
var errTerminated = errors.New("terminated")

// untilSignal returns a context that the next interrupt or SIGTERM ends. It catches no signal after that one.
func untilSignal(parent context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		defer signal.Stop(signals)
		select {
		case caught := <-signals:
			if allowsDrain(caught, runtime.GOOS) {
				cancel(errTerminated)
			}
			cancel(nil)
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

// allowsDrain is false on Windows, where SIGTERM means that the console is closing or the machine is shutting down. The
// process is killed a few seconds later, and its recordings must be closed by then.
func allowsDrain(caught os.Signal, goos string) bool {
	return caught == syscall.SIGTERM && goos != "windows"
}

// outliveTerminal keeps the process going when its terminal hangs up or the reader of its log goes away. It catches
// the signals because child processes would inherit signal.Ignore.
func outliveTerminal(log *slog.Logger) (stop func()) {
	hangups, brokenPipes := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	signal.Notify(brokenPipes, syscall.SIGPIPE) // never read, since a line about one would cause the next
	go func() {
		for range hangups {
			log.Warn("SIGHUP is ignored; settings are read only at the start, and SIGTERM stops the server")
		}
	}()
	return func() {
		signal.Stop(brokenPipes)
		signal.Stop(hangups)
		close(hangups)
	}
}

// stuckPatience is how long serve, once told to stop, waits for a start or a bot that may be stuck in the game's code.
const stuckPatience = 3 * time.Second

// startServer is server.Start, except that a signal ends the wait.
func startServer(env *environment, config server.Config) (*server.Server, error) {
	type outcome struct {
		host *server.Server
		err  error
	}
	started := make(chan outcome, 1)
	go func() {
		host, err := env.app.start(env.ctx, config)
		started <- outcome{host, err}
	}()
	select {
	case o := <-started:
		return o.host, o.err
	case <-env.ctx.Done():
	}
	select {
	case o := <-started:
		return o.host, o.err
	case <-time.After(stuckPatience):
		return nil, errors.New("stopped before the session main had started; the game's Setup or OnStart has not returned")
	}
}

// stopServer gives matches the grace time, unless the cause is Ctrl-C. Another signal cuts that short, and the end
// is still clean.
func stopServer(env *environment, host *server.Server, grace time.Duration) error {
	if env.ctx.Err() != nil && !errors.Is(context.Cause(env.ctx), errTerminated) {
		return host.Close()
	}
	ctx, stopListening := untilSignal(context.Background())
	defer stopListening(nil)
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	return host.Shutdown(ctx)
}
