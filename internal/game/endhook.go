package game

// EndCause is why a session is closing. Zero means that it is not.
type EndCause uint8

// The causes. Recordings store the numbers.
const (
	EndedByGame EndCause = iota + 1
	EndedEmpty
	EndedByOperator
	EndedByShutdown
	EndedByFailure
)

// OnEnd adds a hook that runs as the session closes.
func (r *Rules) OnEnd(hook func(EndCause)) {
	r.declaring("OnEnd")
	r.endHooks = append(r.endHooks, hook)
}

// HasEndHooks reports whether the session needs a last tick to run them in.
func (r *Rules) HasEndHooks() bool { return len(r.endHooks) > 0 }

// Closed reports whether the end hooks have begun. No ordinary system runs afterwards, so what they saw is final.
func (g *Game) Closed() bool { return g.state.closed }

// RunEndHooks does so once. After a failure, that is in the midst of the tick that failed.
func (g *Game) RunEndHooks(cause EndCause) {
	if g.state.closed {
		return
	}
	if g.state.ending.called && cause != EndedByFailure {
		cause = EndedByGame // whatever cut short the wait for the clients
	}
	g.state.closed, g.step, g.predicting = true, nil, false
	for _, hook := range g.rules.endHooks {
		hook(cause)
	}
}
