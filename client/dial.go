//go:build !js

package client

import (
	"context"
	"errors"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica/dial"
	"github.com/retick/retick/netsys"
)

// Dial joins the server at an HTTP address such as "http://127.0.0.1:8080" as a guest, connects over UDP,
// and returns once the client is [Playing]. The context bounds only that. If the server says no, the error
// is a [*Refusal].
//
// Begin to call [Client.Update] at once: the server freezes a player that it does not hear from. Call
// [Client.Close] in the end, even if the connection has been closed from the other side.
func Dial(ctx context.Context, url string, config Config) (*Client, error) {
	if config.Setup == nil {
		return nil, errors.New("client.Config.Setup is nil; set it to the function that declares the game")
	}
	conn, err := dial.Dial(ctx, url, dial.Config{
		Setup:   func(g *game.Game) { config.Setup((*netsys.Game)(g)) },
		Version: config.Version, Session: config.Session, Name: config.Name, Spectate: config.Spectate,
	})
	if err != nil {
		return nil, publicError(err)
	}
	return (*Client)(conn.Core()), nil
}
