package netsys

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"

	"github.com/retick/retick/internal/game"
)

// Why an [Answer] has no value, other than a handler's own error. They are the same in a replay.
var (
	// ErrCallTimeout means that the handler had not returned in time. It may still have done its work.
	ErrCallTimeout = errors.New("the call timed out")
	// ErrNoHandler means that the server has no handler for the request's type, as in a benchmark.
	ErrNoHandler = errors.New("the call has no handler; give the server one that netsys.Handle made")
	// ErrTooManyCalls means that the session had 1,024 calls outstanding, and 4 more for each player slot.
	ErrTooManyCalls = errors.New("the session has too many calls outstanding; ask again when some are answered")
	// ErrCallTooLarge means that the request, or else the handler's value, takes more than 256 KiB as JSON.
	ErrCallTooLarge = errors.New("the call's request or value takes more than 256 KiB as JSON; send it in parts")
	// ErrCallInterrupted means that the session has moved to another process. The handler may have done its work.
	ErrCallInterrupted = errors.New("the call was interrupted by a restart of the server")
)

// A Call is a kind of question to the game's backend, such as its database. A [Handler] answers it off the tick.
// Answers are recorded, so a replay runs no handler.
type Call[Request, Value any] struct {
	game  *game.Game
	index int
}

// An Answer is how one call came out.
type Answer[Request, Value any] struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	Request Request
	// Value is zero unless Err is nil.
	Value Value
	// Err is one of this package's errors, or else has only the text of the handler's.
	Err error
}

// NewCall declares a call, which its request type names. With snapshots, clients know nothing of it. Both types are carried by
// encoding/json, so they can hold slices, maps and long strings; one that it would not carry whole is a mistake.
func NewCall[Request, Value any](g *Game) *Call[Request, Value] {
	declared := game.CallType{Request: reflect.TypeFor[Request](), Value: reflect.TypeFor[Value]()}
	return &Call[Request, Value]{g.core(), g.core().Rules().AddCall(declared)}
}

// Ask copies a request for its handler, which starts after this tick. A later tick has exactly one answer, if the session
// lasts. Calls run side by side, in any order. Ask from a hook or a system, and never from predicted code.
func (c *Call[Request, Value]) Ask(request Request) { c.AskInOrder("", request) }

// AskInOrder is Ask, except that the handler starts only when those of all earlier calls with the key have returned, whatever
// their type or their session on this server. With an account as the key, a load never overtakes a save. An empty key is none.
func (c *Call[Request, Value]) AskInOrder(key string, request Request) {
	c.game.Ask(c.index, key, &request)
}

// Answers yields those that arrived for this tick, in the order of asking. They are gone in the next.
func (c *Call[Request, Value]) Answers() iter.Seq[Answer[Request, Value]] {
	return func(yield func(Answer[Request, Value]) bool) {
		for _, call := range c.game.State().Calls.Answered {
			if call.Type == c.index && !yield(c.decode(call)) {
				return
			}
		}
	}
}

func (*Call[Request, Value]) decode(call game.Call) (answer Answer[Request, Value]) {
	var err error
	if unsent, ok := call.Unsent.(*Request); ok {
		answer.Request = *unsent
	} else {
		err = json.Unmarshal(call.Request, &answer.Request)
	}
	if answer.Err = callError(call.Reply); answer.Err != nil {
		return answer
	}
	var value Value
	if err = errors.Join(err, json.Unmarshal(call.Body, &value)); err != nil {
		answer.Err = fmt.Errorf("decoding the answer: %w", err)
		return answer
	}
	answer.Value = value
	return answer
}

func callError(reply game.Reply) error {
	if reply.Status == game.CallFailed {
		return errors.New(string(reply.Body))
	}
	return [game.CallStatuses]error{
		game.CallTimedOut: ErrCallTimeout, game.CallUnhandled: ErrNoHandler, game.CallOverLimit: ErrTooManyCalls,
		game.CallTooLarge: ErrCallTooLarge, game.CallInterrupted: ErrCallInterrupted,
	}[reply.Status]
}

// A Handler answers one kind of [Call]. It goes in the Handlers of a server's Config, and not in Setup, which clients run too.
type Handler game.Handler

// Handle makes the handler of the call with that request type. The function runs on a goroutine of its own, for many
// calls at once, and must not touch the game. Its context ends at the call's timeout.
func Handle[Request, Value any](handle func(context.Context, Request) (Value, error)) Handler {
	return Handler(game.NewHandler(handle))
}

// SessionName is the session's name, in a replay too. Clients do not have it, so it is for hooks and ordinary systems.
func (g *Game) SessionName() string {
	g.core().ServerOnly("SessionName")
	return g.core().Config().Name
}
