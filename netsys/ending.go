package netsys

import "github.com/retick/retick/internal/game"

// A Result is how a session came out. The server hands it to a hook, off the tick.
type Result struct {
	// Scores holds each player's score under its [Player.Account]. It may name players who have left.
	Scores map[string]int64 `json:"scores"`
	// Data is the game's own, such as the winning team: up to 16 KiB.
	Data string `json:"data,omitempty"`
}

// End ends the session. This tick runs to its end, and after it no system does. Once the clients have the
// tick's state and events, or have had two seconds, the server closes the session. The first call counts.
func (g *Game) End(result Result) { g.core().End(game.Result(result)) }

// Kick closes the player's connection at the end of this tick, with a reason of up to 200 bytes for it to
// show. It leaves at the start of the next. A kick is no ban: to keep an account out, kick it in
// [Game.OnJoin], and it is sent nothing of the world.
func (p *Player) Kick(reason string) { p.core().Kick(reason) }

// Kicked reports whether the game or an operator has kicked the player, as [Game.OnLeave] may want to know.
func (p *Player) Kicked() bool {
	_, kicked := p.core().Kicked()
	return kicked
}

// An EndCause is why a session closes.
type EndCause uint8

// The causes.
const (
	// EndedByGame follows [Game.End].
	EndedByGame = EndCause(game.EndedByGame)
	// EndedEmpty is for a session that has been without players for too long.
	EndedEmpty = EndCause(game.EndedEmpty)
	// EndedByOperator is for the server's EndSession, and its route.
	EndedByOperator = EndCause(game.EndedByOperator)
	// EndedByShutdown is for the server's Shutdown or Close.
	EndedByShutdown = EndCause(game.EndedByShutdown)
	// EndedByFailure follows a panic or [Game.Fail]. The world is as that left it, part of the way through a tick.
	EndedByFailure = EndCause(game.EndedByFailure)
)

// OnEnd adds a hook that runs once as the session closes, for whatever cause. The players who have not left are still
// there with their entities, and [Game.OnLeave] does not run for them. No ordinary system runs afterwards. The server
// waits for the calls that the hook asks, though nothing reads their answers.
func (g *Game) OnEnd(hook func(EndCause)) {
	g.core().Rules().OnEnd(func(cause game.EndCause) { hook(EndCause(cause)) })
}
