// Checksum verifies the recording of the arena or of football on its standard input, and prints the result. Unlike
// the server it builds for every platform.
package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/retick/retick/examples/arena"
	football "github.com/retick/retick/examples/football/game"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/recording/replay"
)

func main() {
	file, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	r, err := recording.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		log.Fatal(err)
	}
	setup := arena.Setup
	if r.GameVersion == football.Version {
		setup = football.Setup
	}
	result, err := replay.Verify(context.Background(), r, benchmark.WithProps(setup, 0), r.GameVersion)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Ticks, result.FirstDivergence, result.FinalChecksum)
}
