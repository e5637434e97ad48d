package server

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/transport/link"
)

// A crash is a panic in a game's code.
type crash struct {
	cause any
	stack []byte
}

func (c *crash) Error() string { return fmt.Sprintf("the game panicked: %v\n\n%s", c.cause, c.stack) }

// contain turns a panic into an error. A mistake that the engine has put into words needs no stack.
func contain(run func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case game.Mistake:
			err = cause
		case *store.SetupError:
			err = cause
		default:
			err = &crash{cause: cause, stack: debug.Stack()}
		}
	}()
	return run()
}

func logFailure(log *slog.Logger, err error) {
	if c, ok := errors.AsType[*crash](err); ok {
		log.Error("session failed", "panic", fmt.Sprint(c.cause), "stack", string(c.stack))
		return
	}
	log.Error("session failed", "error", err.Error())
}

// gameFailed is all that clients learn, since the cause may show the server's insides.
func gameFailed() link.Refusal {
	return link.Refusal{Reason: link.Failed, Detail: "the game met an error; the server's log has the cause"}
}
