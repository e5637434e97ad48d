package wire

import (
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A Command is one message of a client's reliable stream: its type, the low 32 bits of After, and its words.
type Command struct {
	Type int
	// After is the number of the last input that the client made before it.
	After int64
	Words []int32
}

// Write appends the command.
func (c *Command) Write(w *bitio.Writer, s *schema.Schema) {
	w.Count(uint32(c.Type), 0)
	w.Write(uint64(uint32(c.After)), 32)
	s.Commands[c.Type].WritePacked(w, c.Words)
}

// Read decodes a message, and expands After around an input number that is known to be close. It reports
// whether an honest client could have sent it.
func (c *Command) Read(message []byte, s *schema.Schema, input int64) bool {
	r := bitio.NewReader(message)
	number := r.Count(0)
	if c.After = history.Expand(uint32(r.Read(32)), input); number >= uint32(len(s.Commands)) {
		return false
	}
	t := s.Commands[number]
	c.Type, c.Words = int(number), t.ReadPacked(&r, c.Words[:0])
	return !r.Failed() && r.Left() < 8 && t.Check(c.Words) == nil
}

// A player may send CommandsPerSecond on average, and CommandBurst at once.
const (
	CommandsPerSecond = 20
	CommandBurst      = 40
)

// A CommandRate holds one player to that. A client keeps one too, so that an honest one is told at once
// and never builds up a queue. The zero value has a whole burst to spend.
type CommandRate struct {
	// paid is when the commands so far will have been paid for.
	paid time.Duration
}

const commandCost = time.Second / CommandsPerSecond

// Allows reports whether there is room for another command.
func (r *CommandRate) Allows(now time.Duration) bool {
	return r.paid-now <= (CommandBurst-1)*commandCost
}

// Spend counts one.
func (r *CommandRate) Spend(now time.Duration) { r.paid = max(r.paid, now) + commandCost }
