package client

import (
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/state/schema"
)

// ErrBusy is the error, for [errors.Is], of a command that would be fine a little later. A player can send
// 20 a second, and 40 at once.
var ErrBusy = replica.ErrBusy

// Send queues a command (see netsys.NewCommand). The server's systems get each once and in order, and not
// before the inputs that earlier frames made. A lost connection delays it; only leaving the session, or a restart
// of its server, loses it.
//
// With an error nothing is sent: the value breaks its tags, the client is closed or a spectator, or it is [ErrBusy].
// It panics if the game has no such command.
func Send[T any](c *Client, command T) error {
	index := -1
	if g := c.core().Game(); g != nil {
		index = declared[T](g.Schema().Commands, "Send", "a command", "declare it with netsys.NewCommand")
	}
	return c.core().SendCommand(index, schema.ValueOf(&command))
}
