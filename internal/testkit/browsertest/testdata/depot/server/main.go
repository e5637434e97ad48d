package main

import (
	"github.com/retick/retick/cli"
	"github.com/retick/retick/internal/testkit/browsertest/testdata/depot"
	"github.com/retick/retick/server"
)

func main() {
	cli.Main(cli.App{Setup: depot.Setup, Web: server.Web{Main: "./internal/testkit/browsertest/testdata/depot/wasm"}})
}
