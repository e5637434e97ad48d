package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/testkit/logtest"
	"github.com/retick/retick/netsys"
)

const keyDigits = "8f3a1c5e7b9d2f4061829304a5b6c7d8e9fa0b1c2d3e4f5061728394a5b6c7d8"

func writeConfig(t *testing.T, text string) (flag string) {
	path := filepath.Join(t.TempDir(), "serve.toml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return " --config " + path
}

func TestCheckPrintsAFileThatMeansTheSame(t *testing.T) {
	t.Setenv("RETICK_MAX_PLAYERS", "10")
	first := invoke(t, paddles(), "serve --check --param map=docks"+writeConfig(t, "Tick_Rate = '30'"))
	require.Equal(t, exitOK, first.wait(), first.stderr.String())
	assert.Regexp(t, `(?s)tick-rate = 30 +# \S+serve.toml, line 1.*max-players = 10 +# RETICK_MAX_PLAYERS`, first.stdout.String())

	second := invoke(t, paddles(), "serve --check"+writeConfig(t, first.stdout.String()))
	require.Equal(t, exitOK, second.wait(), second.stderr.String())
	origins := regexp.MustCompile(` +# .*`)
	assert.Equal(t, origins.ReplaceAllString(first.stdout.String(), ""), origins.ReplaceAllString(second.stdout.String(), ""))
}

func TestAGameCanSetItsOwnDefaultOfPlayerSlots(t *testing.T) {
	check := func(slots int, flags string) string {
		app := paddles()
		app.MaxPlayers = slots
		in := invoke(t, app, "serve --check"+flags)
		in.wait()
		return in.stdout.String() + in.stderr.String()
	}
	assert.Contains(t, check(0, ""), "max-players = 64 ")
	assert.Contains(t, check(200, " --bots 150"), "max-players = 200 ")
	assert.Contains(t, check(200, " --max-players 8"), "max-players = 8 ")
	assert.Contains(t, check(-1, ""), "from 1 to 16384 players, not -1")
}

func TestBadConfigGetsOneLineWithItsPlaceAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"bots = 1\nlisten = '7777'":                       `line 2: the UDP address "7777"`,
		"bots = 65":                                       "line 1: --bots must be from 0 to --max-players",
		"max-player = 5":                                  "the nearest is max-players",
		"token-key = '" + keyDigits + "'":                 "line 1: token-key: a token key is an id",
		"token-key = '1:" + keyDigits + "0'":              "65 characters",
		"operator-key = '" + keyDigits[:8] + "'":          "line 1: the operator key needs at least 16",
		"param.map = '" + strings.Repeat("a", 1000) + "'": "line 1: the session's parameters",
	} {
		in := invoke(t, paddles(), "serve --check"+writeConfig(t, text))
		assert.Equal(t, exitUsage, in.wait(), text)
		assert.Contains(t, in.stderr.String(), want)
		assert.Equal(t, 1, strings.Count(in.stderr.String(), "\n"), text)
		assert.NotContains(t, in.stderr.String(), keyDigits[:8])
	}
}

func TestEndsOfEachRangeAreAccepted(t *testing.T) {
	root, err := kong.New(&serveCommand{}, new(App).flagDefaults())
	require.NoError(t, err)
	for _, flag := range root.Model.Flags {
		if !flag.Tag.Has("range") {
			continue
		}
		for end := range strings.SplitSeq(flag.Tag.Get("range"), "..") {
			in := invoke(t, paddles(), "serve --check --tick-rate 128 --max-players 16384 --"+flag.Name+" "+end)
			assert.Equal(t, exitOK, in.wait(), in.stderr.String())
		}
	}
}

func TestBotsPlayOnAServerWithKeys(t *testing.T) {
	serve, url := startServe(t, paddles(), "--bots 2 --log-format json --token-key 1:"+keyDigits+" --token-key 2:"+keyDigits)
	awaitText(t, func() string { return listSessions(url) }, `"players":2`)

	guests := invoke(t, paddles(), "bots --players 1 --server "+url)
	assert.Equal(t, exitFailed, guests.wait())
	assert.Contains(t, guests.stderr.String(), "takes no guests")
	keyed := invoke(t, paddles(), "bots --players 2 --duration 100ms --token-key 2:"+keyDigits+" --server "+url)
	assert.Equal(t, exitOK, keyed.wait(), keyed.stderr.String())

	serve.interrupt()
	require.Equal(t, exitOK, serve.wait())
	assert.Contains(t, serve.stderr.String(), `"msg":"server started"`)
	for line := range strings.Lines(serve.stderr.String()) {
		assert.True(t, json.Valid([]byte(line)), line)
	}
	assert.NotContains(t, serve.stdout.String()+serve.stderr.String(), keyDigits)
}

const lineVariable = "RETICK_TEST_COMMAND_LINE"

func TestMainRunsUntilItIsSignalled(t *testing.T) {
	line := os.Getenv(lineVariable)
	if line == "" {
		t.Skip("other tests run this as a process to signal")
	}
	os.Args = strings.Fields("paddles " + line)
	app := paddles()
	app.Setup = func(g *netsys.Game) {
		paddles().Setup(g)
		g.OnReconnect(func(p *netsys.Player) { fmt.Println("player", p.ID(), "is back") })
		if g.Param("hang") == "start" {
			g.OnStart(func(netsys.Tick) { hang() })
		}
	}
	if strings.Contains(line, "hang=bot") {
		app.Bot = func(*client.Client, uint64) func() { return hang }
	}
	Main(app)
}

func hang() {
	fmt.Println("hanging")
	time.Sleep(time.Hour)
}

// serveProcess returns a process for signals, which has not started yet.
func serveProcess(t *testing.T, flags string) (serve *exec.Cmd, output *logtest.Buffer) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send these signals")
	}
	serve, output = exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestMainRunsUntilItIsSignalled$", "-test.timeout=1m"), &logtest.Buffer{}
	serve.Env = append(os.Environ(), lineVariable+"="+serveLocally+flags)
	serve.Stdout, serve.Stderr = output, output
	return serve, output
}

func TestSignalEndsAServerWhoseGameHangs(t *testing.T) {
	for where, want := range map[string]string{"start": "OnStart has not returned", "bot": "a bot is stuck"} {
		t.Run(where, func(t *testing.T) {
			t.Parallel()
			serve, output := serveProcess(t, "--bots 1 --drain 0s --param hang="+where)
			require.NoError(t, serve.Start())
			awaitText(t, output.String, "hanging")
			require.NoError(t, serve.Process.Signal(syscall.SIGTERM))
			awaitText(t, output.String, want)
			assert.Equal(t, where == "bot", serve.Wait() == nil, output.String())
		})
	}
}

func readiness(url string) string {
	response, err := http.Get(url + "/readyz")
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.Status
}

func TestSignalsEndMatchesCleanly(t *testing.T) {
	for name, c := range map[string]struct {
		drain   string
		signals []os.Signal
	}{
		"Ctrl-C does not wait":        {"1h", []os.Signal{os.Interrupt}},
		"SIGTERM waits for the grace": {"300ms", []os.Signal{syscall.SIGTERM}},
		"a second signal ends that":   {"1h", []os.Signal{syscall.SIGTERM, os.Interrupt}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			serve, output := serveProcess(t, "--drain "+c.drain)
			serve.Env = append(serve.Env, "RETICK_RECORD="+dir)
			require.NoError(t, serve.Start())
			awaitText(t, output.String, "Ctrl-C stops")
			url := regexp.MustCompile(`http://\S+`).FindString(output.String())
			bots := invoke(t, paddles(), "bots --players 1 --duration 1h --server "+url)
			awaitText(t, bots.stderr.String, "have joined")

			for i, signal := range c.signals {
				if i > 0 {
					awaitText(t, func() string { return readiness(url) }, "503")
					assert.Contains(t, listSessions(url), `"players":1`)
				}
				require.NoError(t, serve.Process.Signal(signal))
			}
			require.NoError(t, serve.Wait(), output.String())
			bots.wait()
			assert.Contains(t, bots.stderr.String(), "draining: the server is shutting down")
			assertRecordedInFull(t, dir)
		})
	}
}

func TestMatchesOutliveTheTerminalAndTheLog(t *testing.T) {
	for _, loss := range []string{"terminal", "log"} {
		t.Run(loss, func(t *testing.T) {
			serve, output := serveProcess(t, "--drain 0s")
			reader, writer, err := os.Pipe()
			require.NoError(t, err)
			if loss == "log" {
				serve.Stderr = writer
			}
			require.NoError(t, serve.Start())
			awaitText(t, output.String, "Ctrl-C stops")
			require.NoError(t, errors.Join(reader.Close(), writer.Close()))
			if loss == "terminal" {
				require.NoError(t, serve.Process.Signal(syscall.SIGHUP))
				awaitText(t, output.String, "SIGHUP is ignored")
			}
			// A new session writes a line.
			bots := invoke(t, paddles(), "bots --players 1 --duration 100ms --session cup --server "+regexp.MustCompile(`http://\S+`).FindString(output.String()))
			assert.Equal(t, exitOK, bots.wait(), bots.stderr.String())
			require.NoError(t, serve.Process.Signal(syscall.SIGTERM))
			assert.NoError(t, serve.Wait())
		})
	}
}

func TestClosingAWindowsConsoleSkipsTheDrain(t *testing.T) {
	assert.True(t, allowsDrain(syscall.SIGTERM, "linux"))
	assert.False(t, allowsDrain(syscall.SIGTERM, "windows"))
}

func assertRecordedInFull(t *testing.T, dir string) {
	files, err := filepath.Glob(filepath.Join(dir, "*.retick"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	info := invoke(t, paddles(), "replay info --json "+files[0])
	require.Equal(t, exitOK, info.wait())
	assert.Contains(t, info.stdout.String(), `"truncated": false`)
}
