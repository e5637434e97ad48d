package game

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/retick/retick/internal/base/checksum"
)

// MaxCallBytes bounds the JSON of a request, and of a value.
const MaxCallBytes = 256 << 10

// A session can have spareCalls outstanding, and callsPerPlayer more for each player slot.
const (
	spareCalls     = 1024
	callsPerPlayer = 4
)

// A CallType is one kind of question to the backend. Its request type names it.
type CallType struct{ Request, Value reflect.Type }

// CallStatus is how a call came out.
type CallStatus uint8

// The statuses. Recordings store the numbers.
const (
	CallOpen CallStatus = iota
	CallSucceeded
	CallFailed
	CallTimedOut
	CallUnhandled
	CallOverLimit
	CallTooLarge
	CallInterrupted
	CallStatuses
)

// String is the status's label in metrics and in the log.
func (s CallStatus) String() string {
	return [CallStatuses]string{"open", "ok", "error", "timeout", "no_handler", "too_many", "too_large", "interrupted"}[s]
}

// A Reply is the backend's side of a call, as it enters a tick.
type Reply struct {
	ID     uint64
	Status CallStatus
	// Body is the value as JSON, or the text of a failure. It is never changed.
	Body []byte
}

// A Call is one question. One that was refused as it was asked has its status from the start, and reaches no handler.
type Call struct {
	Reply
	// Type is its index in Rules.Calls.
	Type int
	// Key, unless it is empty, orders the call after the earlier ones with that key.
	Key string
	// Request is JSON, and is never changed.
	Request []byte
	// Unsent points to a request that could not be encoded, so that its answer can still show it.
	Unsent any `json:"-"`
}

// Calls is the part of the State that talks to the backend.
type Calls struct {
	// Last is the ID of the latest call.
	Last uint64
	// Outstanding have not been answered, and Answered were in this tick. Both are in the order of asking.
	Outstanding, Answered []Call
}

// AddCall declares a call, and returns its index in Calls.
func (r *Rules) AddCall(t CallType) int {
	r.declaring("NewCall")
	if i := slices.IndexFunc(r.Calls, func(other CallType) bool { return other.Request == t.Request }); i >= 0 {
		if r.Calls[i] != t {
			Fail("the request %v is answered with both %v and %v; give each call a request type of its own", t.Request, r.Calls[i].Value, t.Value)
		}
		return i
	}
	for _, carried := range []reflect.Type{t.Request, t.Value} {
		must(0, jsonCheck{}.check(carried, carried.String()))
	}
	r.Calls = append(r.Calls, t)
	return len(r.Calls) - 1
}

// RunPredicted runs a predicted system, which must not use what only the server has.
func (g *Game) RunPredicted(system func()) {
	g.predicting = true
	system()
	g.predicting = false
}

// ServerOnly fails unless the running code is a hook or an ordinary system.
func (g *Game) ServerOnly(what string) {
	switch {
	case !g.rules.sealed:
		Fail("%s was called during set-up, which clients run too; call it from a hook or a system", what)
	case g.config.Client || g.step != nil || g.predicting:
		Fail("%s was called from a step or a predicted system, which clients run too; call it from a hook or an ordinary system", what)
	}
}

// Ask adds a call, whose request is given by a pointer. The session starts its handler after the tick.
func (g *Game) Ask(callType int, key string, request any) {
	g.ServerOnly("Ask")
	calls := &g.state.Calls
	calls.Last++
	call := Call{Reply: Reply{ID: calls.Last}, Type: callType, Key: key}
	var err error
	switch call.Request, err = json.Marshal(request); {
	case err != nil:
		call.Status, call.Body, call.Unsent = CallFailed, []byte("encoding the request: "+err.Error()), request
	case len(call.Request) > MaxCallBytes:
		call.Status = CallTooLarge
	case len(calls.Outstanding) >= spareCalls+callsPerPlayer*g.config.MaxPlayers:
		call.Status = CallOverLimit
	}
	calls.Outstanding = append(calls.Outstanding, call)
}

// After returns the outstanding calls that were asked after the one with an ID.
func (c *Calls) After(id uint64) []Call {
	i, _ := slices.BinarySearchFunc(c.Outstanding, id+1, func(call Call, id uint64) int { return cmp.Compare(call.ID, id) })
	return c.Outstanding[i:]
}

// answer begins a tick. Only the first reply to a call counts.
func (c *Calls) answer(replies []Reply) {
	for _, reply := range replies {
		if from := c.After(reply.ID - 1); len(from) > 0 && from[0].ID == reply.ID && from[0].Status == CallOpen {
			from[0].Reply = reply
		}
	}
	c.Answered = slices.Delete(c.Answered, 0, len(c.Answered))
	c.Outstanding = slices.DeleteFunc(c.Outstanding, func(call Call) bool {
		if call.Status != CallOpen {
			c.Answered = append(c.Answered, call)
		}
		return call.Status != CallOpen
	})
}

func (c *Calls) copyFrom(from *Calls) {
	c.Last = from.Last
	c.Outstanding, c.Answered = append(c.Outstanding[:0], from.Outstanding...), append(c.Answered[:0], from.Answered...)
}

// sum leaves out the answers, which follow from the turn.
func (c *Calls) sum(s *checksum.Sum) {
	for _, call := range c.Outstanding {
		s.Add(call.ID, uint64(call.Type), uint64(call.Status))
		s.AddString(call.Key)
		s.AddBytes(call.Request)
	}
}
