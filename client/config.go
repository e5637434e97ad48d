package client

import (
	"errors"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/netsys"
)

// Config describes a client. Only Setup is required.
type Config struct {
	// Setup declares the game. It must be the server's.
	Setup func(*netsys.Game)
	// Version is the game's. A server with another refuses the client.
	Version string
	// Session is the one to join, which starts it if need be. Empty means "main".
	Session string
	// Name is what the player asks to be called, in at most 64 bytes. The game reads it as netsys.Player.Data.
	Name string
	// Spectate joins to watch and not to play.
	Spectate bool
}

var errNoSetup = errors.New("client.Config.Setup is nil; set it to the function that declares the game")

func (c Config) setup(g *game.Game) { c.Setup((*netsys.Game)(g)) }
