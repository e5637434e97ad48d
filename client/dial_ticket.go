//go:build !js

package client

import (
	"context"
	"errors"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica/dial"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/ticket"
)

// DialTicket is like [Dial], but connects with a ticket from the game's backend and makes no HTTP request. The
// ticket names the session, the player and the role, so only the config's Setup and Version are used.
//
// A server does not answer a ticket that none of its keys opens, so that ends in a timeout.
func DialTicket(ctx context.Context, t ticket.Ticket, config Config) (*Client, error) {
	if config.Setup == nil {
		return nil, errors.New("client.Config.Setup is nil; set it to the function that declares the game")
	}
	conn, err := dial.WithTicket(ctx, t.Token, t.Secret, dial.Config{
		Setup: func(g *game.Game) { config.Setup((*netsys.Game)(g)) }, Version: config.Version, Addr: t.Addr,
	})
	if err != nil {
		return nil, publicError(err)
	}
	return (*Client)(conn.Core()), nil
}
