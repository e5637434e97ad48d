// Checksum verifies the recording of the arena on its standard input, and prints the result. Unlike the
// server it builds for every platform.
package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/retick/retick/examples/arena"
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
	result, err := replay.Verify(context.Background(), r, benchmark.WithProps(arena.Setup, 0), arena.Version)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Ticks, result.FirstDivergence, result.FinalChecksum)
}
