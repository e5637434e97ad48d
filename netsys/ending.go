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
