package wire

import "github.com/retick/retick/internal/state/history"

// Terms are what a server and its clients must agree on before the game is set up.
type Terms struct {
	Rate       history.Rate
	MaxPlayers int
	// Seed drives the random source of predicted steps, so clients know it.
	Seed   uint64
	Params map[string]string
}

// A PlayerID names a player within a session. They count from 1 and are not used again.
type PlayerID uint32
