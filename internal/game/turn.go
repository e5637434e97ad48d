package game

import (
	"time"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
)

// A Turn is everything that enters the simulation in one tick.
type Turn struct {
	Changes []Change
	// Moves holds each player's inputs in order.
	Moves []Move
	// Commands holds each player's in order, and Messages what was posted from outside.
	Commands, Messages []Message
	Replies            []Reply
	// End is set in the tick that runs the end hooks.
	End EndCause
}

// Set makes the turn a copy of another, with all its words appended to room, which it returns.
func (t *Turn) Set(other *Turn, room []int32) []int32 {
	t.Changes, t.Moves = append(t.Changes[:0], other.Changes...), append(t.Moves[:0], other.Moves...)
	for i := range t.Moves {
		start := len(room)
		room = append(room, t.Moves[i].Input...)
		t.Moves[i].Input = room[start:]
	}
	t.Commands, room = copyMessages(t.Commands, other.Commands, room)
	t.Messages, room = copyMessages(t.Messages, other.Messages, room)
	t.Replies, t.End = append(t.Replies[:0], other.Replies...), other.End
	return room
}

// A Move is one input to apply.
type Move struct {
	Player wire.PlayerID
	Number int64
	Input  []int32
	// MadeUp marks a move for an input that did not come.
	MadeUp bool
	// Unforeseen marks a move that the client cannot have predicted from its last: it is made up or
	// was refused, or inputs before it were lost.
	Unforeseen bool
	Aim        Aim
}

// An Aim is the moment and the place that an input was aimed from.
type Aim struct {
	// RenderTime is what the server lets the input use, and Requested what the client asked for.
	RenderTime history.RenderTime
	Requested  history.Instant
	Clamp      rewind.Clamp
	// Origin is where the client drew its entity, if Placed. Only an input with a trigger down says.
	Origin geom.Vec3
	Placed bool

	// These go into shot records, and do not affect the simulation.
	Arrival, RTT time.Duration
	Loss         float32
}
