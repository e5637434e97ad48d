// Command wasm is the client of skirmish in the browser. The server builds it when its page is first opened.
package main

import (
	"github.com/retick/retick/client"
	"github.com/retick/retick/examples/skirmish/game"
)

func main() { client.Main(client.Config{Setup: game.Setup, Version: game.Version}) }
