package stream

import (
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/shots"
)

// A RecordedFrame is a frame with all that caused it, and all that explains it.
type RecordedFrame struct {
	Frame
	Turn  game.Turn
	Shots []shots.Record
	// Links is filled about once a second.
	Links []Link

	inputs []int32
}

// A Link is the server's measurement of one player's connection.
type Link struct {
	Player    wire.PlayerID
	Connected bool
	RTT       time.Duration
	// Loss is the share of the player's packets that go missing.
	Loss float32
	// BytesPerSecond is what the player was sent, with IP and UDP headers.
	BytesPerSecond int
}

// SetInputs copies a tick's turn and shot records, and leaves no links.
func (t *RecordedFrame) SetInputs(turn *game.Turn, records []shots.Record) {
	t.inputs = t.Turn.Set(turn, t.inputs[:0])
	t.Shots, t.Links = append(t.Shots[:0], records...), t.Links[:0]
}
