// Command skirmish hosts a strategy game in lockstep, in which eight armies fight and only the players' orders are sent.
//
//	go run ./examples/skirmish serve --bots 7
package main

import (
	"embed"

	"github.com/retick/retick/cli"
	"github.com/retick/retick/examples/skirmish/game"
	"github.com/retick/retick/server"
)

//go:embed page
var page embed.FS

func main() {
	cli.Main(cli.App{
		Name: "skirmish", Version: game.Version, Setup: game.Setup, Bot: game.Bot, MaxPlayers: game.Armies,
		Web: server.Web{Page: page, Main: "github.com/retick/retick/examples/skirmish/wasm"},
	})
}
