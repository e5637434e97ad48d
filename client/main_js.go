package client

import "github.com/retick/retick/internal/replica/bridge"

func runInBrowser(config Config) {
	bridge.Export(bridge.Game{Setup: config.setup, Version: config.Version})
}
