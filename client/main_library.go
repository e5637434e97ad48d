//go:build retick_library

package client

import "github.com/retick/retick/internal/replica/capi"

// In the C library, Main only names the game.
func runMain(config Config) { capi.Register(config.setup, config.Version) }
