//go:build !js && !retick_library

package client

import (
	"fmt"
	"os"
)

func runMain(Config) {
	fmt.Fprintln(os.Stderr, "This program is a game's browser client. Run the game's server, which builds it, and open the address that it prints.")
	os.Exit(2)
}
