package replica

import (
	"errors"
	"fmt"
	"slices"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/schema"
)

// ErrBusy is the error of a command that would be fine a little later.
var ErrBusy = errors.New("too many commands at once")

// commands is what sending one needs.
type commands struct {
	rate  wire.CommandRate
	words []int32
}

// SendCommand queues a value of one of the schema's commands.
func (c *Client) SendCommand(index int, value schema.Value) error {
	t, err := c.commandType(index)
	if err != nil {
		return err
	}
	c.commands.words = slices.Grow(c.commands.words[:0], len(t.Words))[:len(t.Words)]
	if err := game.Pack(t, value, c.commands.words); err != nil {
		return err
	}
	return c.queueCommand(index, c.commands.words)
}

// SendCommandWords is SendCommand for a value that is already quantized.
func (c *Client) SendCommandWords(index int, words []int32) error {
	t, err := c.commandType(index)
	if err != nil {
		return err
	}
	if err := game.CheckRange(t, words); err != nil {
		return err
	}
	return c.queueCommand(index, words)
}

func (c *Client) commandType(index int) (*schema.Type, error) {
	switch {
	case c.closed || c.game == nil:
		return nil, errors.New("the client is not connected; check its Status before sending a command")
	case c.Spectating():
		return nil, errors.New("a spectator cannot send commands; join as a player")
	case index < 0 || index >= len(c.game.Schema().Commands):
		return nil, fmt.Errorf("the game has no command number %d; declare it with netsys.NewCommand", index)
	}
	return c.game.Schema().Commands[index], nil
}

func (c *Client) smuggle() {
	if c.config.Smuggle != nil {
		for _, message := range c.config.Smuggle() {
			_ = c.channel.Send(message) // a flood may lose what does not fit
		}
	}
}

func (c *Client) queueCommand(index int, words []int32) error {
	if !c.commands.rate.Allows(c.now) {
		return fmt.Errorf("%w: a player can send %d a second; send it again later", ErrBusy, wire.CommandsPerSecond)
	}
	c.bits.Reset()
	command := wire.Command{Type: index, After: c.predict.newest, Words: words}
	command.Write(&c.bits, c.game.Schema())
	switch err := c.channel.Send(c.bits.Bytes()); {
	case errors.Is(err, reliable.ErrBacklogFull):
		return fmt.Errorf("%w: the server has yet to take the earlier ones; send it again later", ErrBusy)
	case err != nil:
		return fmt.Errorf("%s: %w; split it into several commands", c.game.Schema().Commands[index].Name, err)
	}
	c.commands.rate.Spend(c.now)
	return nil
}
