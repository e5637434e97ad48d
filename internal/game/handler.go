package game

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// DefaultCallTimeout is how long a call has, unless the server says otherwise.
const DefaultCallTimeout = 5 * time.Second

// maxFailureText is in bytes.
const maxFailureText = 1024

// A Handler answers one type of call. Its fields are unexported because netsys.Handler has the same ones.
type Handler struct {
	handles CallType
	run     func(ctx context.Context, request []byte) ([]byte, error)
}

// NewHandler wraps a function in the coding of its request and its value.
func NewHandler[Request, Value any](handle func(context.Context, Request) (Value, error)) Handler {
	if handle == nil {
		return Handler{}
	}
	return Handler{CallType{reflect.TypeFor[Request](), reflect.TypeFor[Value]()}, func(ctx context.Context, text []byte) ([]byte, error) {
		var request Request
		if err := json.Unmarshal(text, &request); err != nil {
			return nil, fmt.Errorf("decoding the request: %w", err)
		}
		value, err := handle(ctx, request)
		if err != nil {
			return nil, err
		}
		return json.Marshal(&value)
	}}
}

// MatchHandlers returns the handler of each of a game's calls, or nil for one that has none. A handler may be left
// over, since what a game declares can depend on a session's parameters.
func MatchHandlers[H ~struct {
	handles CallType
	run     func(context.Context, []byte) ([]byte, error)
}](calls []CallType, handlers []H) ([]*Handler, error) {
	byRequest := map[reflect.Type]*Handler{}
	for _, given := range handlers {
		h := Handler(given)
		switch {
		case h.run == nil:
			return nil, errors.New("a handler is empty; make each by passing a function to netsys.Handle")
		case byRequest[h.handles.Request] != nil:
			return nil, fmt.Errorf("the request %v has two handlers; keep one", h.handles.Request)
		}
		byRequest[h.handles.Request] = &h
	}
	matched := make([]*Handler, len(calls))
	for i, call := range calls {
		h := byRequest[call.Request]
		if matched[i] = h; h != nil && h.handles != call {
			return nil, fmt.Errorf("the handler of %v returns %v, and the game's NewCall expects %v; make them agree", call.Request, h.handles.Value, call.Value)
		}
	}
	return matched, nil
}

// Run waits for the handler's reply to a call.
func (h *Handler) Run(ctx context.Context, call Call) Reply {
	switch value, err := h.run(ctx, call.Request); {
	case err != nil && ctx.Err() != nil:
		return call.Outcome(CallTimedOut)
	case err != nil:
		return call.Failure(err.Error())
	case len(value) > MaxCallBytes:
		return call.Outcome(CallTooLarge)
	default:
		return Reply{call.ID, CallSucceeded, value}
	}
}

// Outcome is a reply that has only a status.
func (c Call) Outcome(status CallStatus) Reply { return Reply{ID: c.ID, Status: status} }

// Failure is a reply with the text of an error.
func (c Call) Failure(text string) Reply {
	return Reply{c.ID, CallFailed, []byte(strings.ToValidUTF8(text[:min(len(text), maxFailureText)], ""))}
}
