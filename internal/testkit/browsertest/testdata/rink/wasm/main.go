package main

import (
	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/testkit/browsertest/testdata/rink"
)

func main() { client.Main(client.Config{Setup: rink.Setup, Version: "rink"}) }
