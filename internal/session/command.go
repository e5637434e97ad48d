package session

import (
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
)

// nextCommand is the first of a client's commands that has not entered a tick. The others stay in the
// channel, whose bounded window pushes back on a client that sends too many.
type nextCommand struct {
	wire.Command
	waiting bool
}

// gatherCommands follows gatherInputs, and adds the commands whose earlier inputs are now applied.
func (s *Session) gatherCommands() {
	s.turn.Commands, s.commandWords = s.turn.Commands[:0], s.commandWords[:0]
	for _, st := range s.seats {
		for s.fetchCommand(st) && st.commandDue() {
			start := len(s.commandWords)
			s.commandWords = append(s.commandWords, st.command.Words...)
			s.turn.Commands = append(s.turn.Commands, game.Message{Player: st.id, Type: st.command.Type, Words: s.commandWords[start:]})
			st.command.waiting = false
			s.stats.Commands++
		}
	}
}

// fetchCommand reports whether a command is waiting. A bad one is paid for like any other, so that junk
// costs the server no more than play does.
func (s *Session) fetchCommand(st *seat) bool {
	for !st.command.waiting {
		if !st.commandRate.Allows(s.now) {
			s.stats.CommandsThrottled += count(st.channel.Waiting())
			return false
		}
		message, ok := st.channel.Next()
		if !ok {
			return false
		}
		st.commandRate.Spend(s.now)
		st.command.waiting = !st.spectator() && st.command.Read(message, s.game.Schema(), st.inputs.near())
		s.stats.CommandsInvalid += count(!st.command.waiting)
		// The packet that completes a command brings every earlier input that can still come.
		st.command.After = min(st.command.After, st.inputs.newest)
	}
	return true
}

func (st *seat) commandDue() bool {
	return st.inputs.len() == 0 || st.inputs.applied >= st.command.After
}
