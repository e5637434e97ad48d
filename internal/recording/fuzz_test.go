package recording_test

import (
	"bytes"
	"io"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/recording/replay"
	"github.com/retick/retick/internal/recording/shotreport"
)

// use does all that the commands do with a file.
func use(t *testing.T, file []byte) {
	r, err := recording.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return
	}
	info, scenery := replay.Describe(r), r.Scenery()
	require.LessOrEqual(t, int64(info.Ticks), int64(r.Last()-r.Start))
	for record := range replay.Shots(r, replay.Filter{}) {
		require.NotEmpty(t, shotreport.New(scenery, record).Reason)
		require.NoError(t, shotreport.SVG(io.Discard, scenery, record))
	}
	result, _ := replay.Verify(t.Context(), r, benchmark.WithProps(arena.Setup, 0), arena.Version)
	require.LessOrEqual(t, result.Ticks, info.Ticks)
}

func FuzzFile(f *testing.F) {
	f.Add(match())
	f.Add(recordOn(f, hills(3)))
	f.Fuzz(use)
}

// FuzzBehindTheChecksums reaches the decoders, which a changed file seldom does.
func FuzzBehindTheChecksums(f *testing.F) {
	header, segment := recording.Disassemble(match())
	f.Add(uint8(1), header, segment)
	for _, path := range []string{arenaPin, samplerPin, carsPin, meshPin} {
		file, err := os.ReadFile(path)
		require.NoError(f, err)
		header, segment := recording.Disassemble(file)
		// Assemble numbers the ticks from 1.
		f.Add(uint8(openPin(f, path).FormatVersion), regexp.MustCompile(`"start_tick":\d+`).ReplaceAll(header, []byte(`"start_tick":0`)), segment)
	}
	f.Fuzz(func(t *testing.T, version uint8, header, segment []byte) {
		use(t, recording.Assemble(version, header, segment, 20))
	})
}
