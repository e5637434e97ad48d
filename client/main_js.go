package client

import (
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/bridge"
)

func runMain(config Config) {
	bridge.Export(replica.Config{Setup: config.setup, Version: config.Version})
}
