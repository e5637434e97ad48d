//go:build !js

package client

import (
	"context"

	"github.com/retick/retick/internal/replica/dial"
	"github.com/retick/retick/ticket"
)

// Dial joins the server at an HTTP address such as "http://127.0.0.1:8080" as a guest, connects over UDP,
// and returns once the client is [Playing]. The context bounds only that. If the server says no, the error
// is a [*Refusal].
//
// Begin to call [Client.Update] at once: the server freezes a player that it does not hear from. Call
// [Client.Close] in the end, even if the connection has been closed from the other side.
func Dial(ctx context.Context, url string, config Config) (*Client, error) {
	if config.Setup == nil {
		return nil, errNoSetup
	}
	return dialed(dial.Dial(ctx, url, dial.Config{
		Setup: config.setup, Version: config.Version, Session: config.Session, Name: config.Name, Spectate: config.Spectate,
	}))
}

// DialTicket is like [Dial], but connects with a ticket from the game's backend and makes no HTTP request. The
// ticket names the session, the player and the role, so only the config's Setup and Version are used.
//
// A server does not answer a ticket that none of its keys opens, so that ends in a timeout.
func DialTicket(ctx context.Context, t ticket.Ticket, config Config) (*Client, error) {
	if config.Setup == nil {
		return nil, errNoSetup
	}
	return dialed(dial.WithTicket(ctx, t.Token, t.Secret, dial.Config{Setup: config.setup, Version: config.Version, Addr: t.Addr}))
}

func dialed(conn *dial.Conn, err error) (*Client, error) {
	if err != nil {
		return nil, publicError(err)
	}
	return (*Client)(conn.Client), nil
}
