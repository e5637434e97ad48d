package game

import (
	"reflect"

	"github.com/retick/retick/internal/state/codec"
)

// storedCalls is the outstanding calls of a storedState. Files hold the names of these fields too.
type storedCalls struct {
	Last uint64
	// Types names the request of each.
	Types       []string
	Outstanding []storedCall
}

type storedCall struct {
	ID            uint64
	Type          int
	Status        CallStatus
	Key           string
	Request, Body string
}

func (c *Calls) stored(rules *Rules) storedCalls {
	stored := storedCalls{Last: c.Last}
	for _, t := range rules.Calls {
		stored.Types = append(stored.Types, t.Request.String())
	}
	for _, call := range c.Outstanding {
		stored.Outstanding = append(stored.Outstanding, storedCall{call.ID, call.Type, call.Status, call.Key, string(call.Request), string(call.Body)})
	}
	return stored
}

// restored drops the calls that this build does not declare.
func (s *storedCalls) restored(rules *Rules, r *codec.Reader) Calls {
	var requests []reflect.Type
	for _, t := range rules.Calls {
		requests = append(requests, t.Request)
	}
	calls, types := Calls{Last: s.Last}, codec.Match(s.Types, requests)
	var previous uint64
	for _, c := range s.Outstanding {
		switch {
		case c.ID <= previous || c.ID > s.Last || c.Type < 0 || c.Type >= len(types) || c.Status >= CallStatuses:
			r.Fail(codec.ErrMalformed)
		case types[c.Type] < 0:
			r.Drop(s.Types[c.Type])
		default:
			reply := Reply{c.ID, c.Status, []byte(c.Body)}
			calls.Outstanding = append(calls.Outstanding, Call{Reply: reply, Type: types[c.Type], Key: c.Key, Request: []byte(c.Request)})
		}
		previous = c.ID
	}
	return calls
}
