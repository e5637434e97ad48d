package game

// Idle counts a tick in which nothing runs and nothing is recorded, for a game that is never advanced.
func (g *Game) Idle() { g.tick++ }
