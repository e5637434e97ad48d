package replica

import (
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
)

// An inputHistory holds the inputs that the server has yet to confirm, and what was predicted after each.
type inputHistory struct {
	ring []prediction // by input number
	// applied is the last input that the server has applied, present the last that the client has, and newest the last one
	// made. Only input delay keeps the last two apart.
	applied, present, newest int64
}

// A prediction is an input, and the predicted entities after it.
type prediction struct {
	input wire.Input
	made  time.Duration
	scene scene
	// unsure marks a step that depended on something that the server may have seen otherwise.
	unsure bool
}

// The ring holds at least this many inputs, and this much time.
const (
	minInputs    = 128
	minInputTime = 2 * time.Second
)

func newInputHistory(g *game.Game) inputHistory {
	ring := make([]prediction, max(minInputs, int(g.Terms().Rate.Ticks(minInputTime))))
	size := len(g.Inputs().Words)
	words := make([]int32, len(ring)*size)
	for i := range ring {
		ring[i].input.Words = words[i*size : i*size : (i+1)*size]
	}
	return inputHistory{ring: ring}
}

func (h *inputHistory) at(input int64) *prediction {
	size := int64(len(h.ring))
	return &h.ring[(input%size+size)%size]
}

func (h *inputHistory) pending() int64 { return h.newest - h.applied }

// room is how many more inputs can be made before one is confirmed.
func (h *inputHistory) room() int64 { return int64(len(h.ring)) - 2 - h.pending() }

// confirm drops the inputs that the server has applied, and reports whether any of them was unsure.
func (h *inputHistory) confirm(head *wire.UpdateHead) (unsure bool) {
	if head.Started && head.Applied > h.newest {
		// The server has guessed inputs that are not made yet, so the next one made comes after those.
		h.applied, h.newest = head.Applied, head.Applied
		return true
	}
	for unsure = h.at(h.applied).unsure; head.Started && h.applied < head.Applied; h.applied++ {
		unsure = unsure || h.at(h.applied+1).unsure
	}
	return unsure
}
