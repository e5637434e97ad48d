package input

import (
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
)

// nextCommand is the first of a client's commands that has not entered a tick. The others stay in the
// channel, whose bounded window pushes back on a client that sends too many.
type nextCommand struct {
	wire.Command
	waiting bool
	// size is in bytes.
	size int
}

// gatherCommands follows gatherMoves, and adds a client's commands whose earlier inputs are now applied.
func (s *System) gatherCommands(c *Client) {
	// Every client waits for a tick's relayed commands, so one player's burst of them is spread over several.
	for size := 0; (!c.commandRate.Relayed || size < wire.RelayedBytes) && s.fetchCommand(c); size += c.command.size {
		if c.queue.len() > 0 && c.queue.applied < c.command.After {
			return
		}
		start := len(s.commandWords)
		s.commandWords = append(s.commandWords, c.command.Words...)
		s.turn.Commands = append(s.turn.Commands, game.Message{Player: c.conn.Player, Type: c.command.Type, Words: s.commandWords[start:]})
		c.command.waiting = false
		s.Stats.Commands++
	}
}

// fetchCommand reports whether a command is waiting. A bad one is paid for like any other, so that junk
// costs the server no more than play does.
func (s *System) fetchCommand(c *Client) bool {
	for !c.command.waiting {
		if !c.commandRate.Allows(s.clock.Now) {
			if c.conn.Channel.Waiting() {
				s.Stats.CommandsThrottled++
			}
			return false
		}
		message, ok := c.conn.Channel.Next()
		if !ok {
			return false
		}
		c.command.size = len(message)
		c.commandRate.Spend(s.clock.Now, len(message))
		if c.command.waiting = c.conn.Player != 0 && c.command.Read(message, s.game.Schema(), c.queue.near()); !c.command.waiting {
			s.Stats.CommandsInvalid++
		}
		// The packet that completes a command brings every earlier input that can still come.
		c.command.After = min(c.command.After, c.queue.newest)
	}
	return true
}
