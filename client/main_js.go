package client

import (
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica/bridge"
	"github.com/retick/retick/netsys"
)

func runInBrowser(config Config) {
	bridge.Export(bridge.Game{Setup: func(g *game.Game) { config.Setup((*netsys.Game)(g)) }, Version: config.Version})
}
