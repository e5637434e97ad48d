package replica

import (
	"errors"
	"fmt"
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/schema"
)

// ErrBusy is the error of a command that would be fine a little later.
var ErrBusy = errors.New("too many commands at once")

// A commandWriter puts commands into the reliable channel, no faster than the server takes them.
type commandWriter struct {
	schema *schema.Schema
	rate   wire.CommandRate
	words  []int32
	bits   bitio.Writer
}

func (w *commandWriter) write(channel *reliable.Channel, now time.Duration, index int, value schema.Value, after int64) (err error) {
	t := w.schema.Commands[index]
	if w.words, err = game.Pack(w.words[:0], t, value); err != nil {
		return err
	}
	if !w.rate.Allows(now) {
		return fmt.Errorf("%w: a player can send %d a second; send it again later", ErrBusy, wire.CommandsPerSecond)
	}
	w.bits.Reset()
	command := wire.Command{Type: index, After: after, Words: w.words}
	command.Write(&w.bits, w.schema)
	switch err := channel.Send(w.bits.Bytes()); {
	case errors.Is(err, reliable.ErrBacklogFull):
		return fmt.Errorf("%w: the server has yet to take the earlier ones; send it again later", ErrBusy)
	case err != nil:
		return fmt.Errorf("%s: %w; split it into several commands", t.Name, err)
	}
	w.rate.Spend(now)
	return nil
}
