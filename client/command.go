package client

import (
	"reflect"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/state/schema"
)

// ErrBusy is the error, for [errors.Is], of a command that would be fine a little later. A player can send
// 20 a second, and 40 at once.
var ErrBusy = replica.ErrBusy

// Send queues a command (see netsys.NewCommand). The server's systems get each once and in order, and not
// before the inputs that earlier frames made. A lost connection delays it; only leaving the session loses it.
//
// With an error nothing is sent: the value breaks its tags, the client is closed or a spectator, or it is [ErrBusy].
// It panics if the game has no such command.
func Send[T any](c *Client, command T) error {
	t, core, index := reflect.TypeFor[T](), c.core(), -1
	if g := core.Game(); g != nil {
		if index = game.Find(g.Schema().Commands, t); index < 0 {
			game.Fail("Send: %w", undeclared(t, "a command", g.Schema().Commands, "declare it with netsys.NewCommand"))
		}
	}
	return core.SendCommand(index, schema.ValueOf(&command))
}
