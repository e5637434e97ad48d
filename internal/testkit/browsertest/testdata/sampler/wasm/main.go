package main

import (
	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/testkit/browsertest/testdata/sampler"
)

func main() { client.Main(client.Config{Setup: sampler.Setup, Version: sampler.Version}) }
