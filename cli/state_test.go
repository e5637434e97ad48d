package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBotsKeepTheirPlayersOverSIGTERMAndAKill(t *testing.T) {
	flags, recordings := "--drain 1h --save-every 100ms --state "+t.TempDir(), t.TempDir()
	serve, output := serveProcess(t, flags)
	require.NoError(t, serve.Start())
	awaitText(t, output.String, "Ctrl-C stops")
	ports := regexp.MustCompile(`http://(\S+) to join, and on UDP (\S+)`).FindStringSubmatch(output.String())
	bots := invoke(t, paddles(), "bots --players 3 --duration 1h --json --server "+ports[1])
	awaitText(t, bots.stderr.String, "have joined")

	for _, signal := range []os.Signal{syscall.SIGTERM, os.Kill} {
		require.NoError(t, serve.Process.Signal(signal))
		require.Equal(t, signal == os.Kill, serve.Wait() != nil, output.String())
		serve, output = serveProcess(t, flags+" --record "+recordings+" --listen "+ports[2])
		require.NoError(t, serve.Start())
		for _, player := range "123" {
			awaitText(t, output.String, "player "+string(player)+" is back")
		}
	}
	bots.interrupt()
	bots.wait()
	require.NoError(t, serve.Process.Signal(syscall.SIGTERM))
	require.NoError(t, serve.Wait())
	var report map[string]any
	require.NoError(t, json.Unmarshal([]byte(bots.stdout.String()), &report))
	assert.Equal(t, []any{3.0, 0.0}, []any{report["players"], report["rejoined_as_new"]})

	files, _ := filepath.Glob(filepath.Join(recordings, "*"))
	verify := invoke(t, paddles(), "replay verify "+files[len(files)-1])
	assert.Equal(t, exitUsage, verify.wait())
	assert.Contains(t, verify.stderr.String(), "resumed from a save")
}

func TestCheckRefusesAStateThatAStartWould(t *testing.T) {
	for flags, says := range map[string]string{
		"--state " + os.Args[0]:                         "as the folder for saved sessions",
		"--redis redis://unused --state " + t.TempDir(): "do not go together",
		"--save-every 0s":                               "save-every",
	} {
		in := invoke(t, paddles(), "serve --check "+flags)
		assert.Equal(t, exitUsage, in.wait())
		assert.Contains(t, in.stderr.String(), says)
	}
}
