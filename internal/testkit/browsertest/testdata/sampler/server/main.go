package main

import (
	"github.com/retick/retick/cli"
	"github.com/retick/retick/internal/testkit/browsertest/testdata/sampler"
	"github.com/retick/retick/server"
)

func main() {
	cli.Main(cli.App{Setup: sampler.Setup, Version: sampler.Version, Web: server.Web{Main: "./internal/testkit/browsertest/testdata/sampler/wasm"}})
}
