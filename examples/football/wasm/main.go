// Command wasm is the client of football in the browser. The server builds it when its page is first opened.
package main

import (
	"github.com/retick/retick/client"
	"github.com/retick/retick/examples/football/game"
)

func main() { client.Main(client.Config{Setup: game.Setup, Version: game.Version}) }
