package main

import (
	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/testkit/browsertest/testdata/dots"
)

func main() { client.Main(client.Config{Setup: dots.Setup, Version: "dots"}) }
