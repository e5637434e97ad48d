package replay_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	football "github.com/retick/retick/examples/football/game"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/recording/replay"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
)

// playFootball records six bots, which covers rigid bodies and a level from a glTF file.
func playFootball(t *testing.T, length time.Duration) []byte {
	t.Helper()
	var file bytes.Buffer
	var config session.Config
	config.Rate = history.Rate{Hz: football.TickRate, Every: football.SnapshotEvery}
	_, err := benchmark.Net(t.Context(), benchmark.NetConfig{
		Workload: benchmark.Workload{Setup: football.Setup, Version: football.Version, Bot: football.Bot, Players: football.Players, Seed: 3},
		Session:  config,
		Duration: length, FPS: 30, Record: &file,
	})
	require.NoError(t, err)
	return file.Bytes()
}

func TestMatchHasTheSameChecksumOnEveryPlatform(t *testing.T) {
	inCI := os.Getenv("CI") == "true"
	if testing.Short() || !inCI && os.Getenv("RETICK_TEST_PLATFORMS") == "" {
		t.Skip("it compiles the standard library for three more targets; set RETICK_TEST_PLATFORMS=1 to run it")
	}
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("it runs the other targets from linux/amd64")
	}
	shooting, driving := play(t, 24, 30*time.Second), playFootball(t, 90*time.Second)
	driven, err := replay.Verify(t.Context(), open(t, driving), benchmark.WithProps(football.Setup, 0), football.Version)
	require.NoError(t, err)
	matches := []struct {
		name string
		file []byte
		here replay.Result
	}{{"arena", shooting, verify(t, shooting, nil)}, {"football", driving, driven}}
	for _, m := range matches {
		require.Nil(t, m.here.FirstDivergence, m.name)
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)

	for _, target := range []struct {
		env, runner []string
	}{
		{env: []string{"GOAMD64=v1"}},
		{env: []string{"GOAMD64=v3"}},
		{env: []string{"GOARCH=arm64"}, runner: []string{"qemu-aarch64"}},
		{env: []string{"GOARCH=wasm", "GOOS=js"}, runner: []string{"node", filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec_node.js")}},
	} {
		t.Run(target.env[0], func(t *testing.T) {
			program := filepath.Join(t.TempDir(), "checksum")
			line := slices.Concat(target.runner, []string{program})
			if _, err := exec.LookPath(line[0]); target.runner != nil && err != nil {
				require.False(t, inCI, "%s is missing", line[0])
				t.Skipf("%s is not installed", line[0])
			}
			build := exec.Command("go", "build", "-o", program, "./testdata/checksum")
			build.Env = append(append(os.Environ(), "CGO_ENABLED=0"), target.env...)
			output, err := build.CombinedOutput()
			require.NoError(t, err, string(output))

			for _, m := range matches {
				run := exec.Command(line[0], line[1:]...)
				// A wasm program has room for only a few kilobytes of environment.
				run.Stdin, run.Env = bytes.NewReader(m.file), []string{}
				output, err = run.CombinedOutput()
				require.NoError(t, err, string(output))
				assert.Equal(t, fmt.Sprintln(m.here.Ticks, nil, m.here.FinalChecksum), string(output), m.name)
			}
		})
	}
}
