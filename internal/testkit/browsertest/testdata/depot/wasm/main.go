package main

import (
	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/testkit/browsertest/testdata/depot"
)

func main() { client.Main(client.Config{Setup: depot.Setup}) }
