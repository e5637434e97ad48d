// Command football hosts a match of three cars against three, in which each client predicts every car and the ball.
//
//	go run ./examples/football serve --bots 5
package main

import (
	"embed"

	"github.com/retick/retick/cli"
	"github.com/retick/retick/examples/football/game"
	"github.com/retick/retick/server"
)

//go:embed page
var page embed.FS

func main() {
	cli.Main(cli.App{
		Name: "football", Version: game.Version, Setup: game.Setup, Bot: game.Bot,
		MaxPlayers: game.Players, TickRate: game.TickRate, SnapshotEvery: game.SnapshotEvery,
		Web: server.Web{Page: page, Main: "github.com/retick/retick/examples/football/wasm"},
	})
}
