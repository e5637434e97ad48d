package native

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/bridge"
	"github.com/retick/retick/internal/replica/dial"
)

// A Code is a retick_result.
type Code int32

// retick.h explains these.
const (
	OK Code = iota
	BadArgument
	BadHandle
	ShortBuffer
	WrongType
	NotFound
	NotReady
	Busy
	StaleBindings
	Disconnected
	Panic
)

// A Failure is an error as C gets it.
type Failure struct {
	Code            Code
	Reason, Message string
}

func (f *Failure) Error() string { return f.Message }

// These are made once, since a correct program may meet them in every frame.
var (
	errNotReady = &Failure{Code: NotReady, Message: "the client is still connecting; update it until its status is playing"}
	errNotFound = &Failure{Code: NotFound, Message: "this frame has nothing of the kind: no such entity with that component, or nothing on the ray"}
)

var errBadHandle = &Failure{Code: BadHandle, Message: "that is not an open client; it has been closed, or did not come from retick_connect"}

// FailureOf gives any error its code.
func FailureOf(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	code := BadArgument
	switch {
	case errors.Is(err, bridge.ErrNotFound):
		return errNotFound
	case errors.Is(err, bridge.ErrShortBuffer):
		code = ShortBuffer
	case errors.Is(err, bridge.ErrWrongType):
		code = WrongType
	case errors.Is(err, replica.ErrBusy):
		code = Busy
	}
	return &Failure{Code: code, Message: err.Error()}
}

func disconnected(err error) *Failure {
	reason, _ := bridge.Explain(err)
	switch {
	case errors.Is(err, dial.ErrBadRequest):
		reason = "bad request"
	case errors.Is(err, dial.ErrUnreachable):
		reason = "unreachable"
	}
	return &Failure{Code: Disconnected, Reason: reason, Message: err.Error()}
}

// Panicked describes what recover returned. It must be called by the deferred function, where the stack still shows the cause.
func Panicked(cause any) *Failure {
	if mistake, ok := cause.(game.Mistake); ok {
		return &Failure{Code: Panic, Message: mistake.Error()}
	}
	return &Failure{Code: Panic, Message: fmt.Sprintf("the game's client has panicked: %v\n%s", cause, debug.Stack())}
}
