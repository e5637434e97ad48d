package sdktest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/shelltest"
	"github.com/retick/retick/internal/testkit/winetest"
)

const (
	coinsInC      = "examples/coins/c/main.c"
	coinsInCSharp = "examples/coins/csharp/*.cs"
)

// assertPlays runs one of the example's clients at a round trip of 200 ms, and reads what it prints.
func assertPlays(t *testing.T, url string, play func(t *testing.T, args ...string) string) {
	t.Helper()
	// A client that stalls for a whole round trip sees its first step and the server's together, so it gets three tries.
	const predicted = "and the server has seen 0.00 m"
	var output string
	for try := 0; try < 3 && !strings.Contains(output, predicted); try++ {
		output = play(t, url, "200")
	}
	assert.Contains(t, output, predicted)
	end := regexp.MustCompile(`I am player (\d+)\. The round trip is (\d+) ms, and there were 0 corrections`).FindStringSubmatch(output)
	require.NotNil(t, end, output)
	rtt, _ := strconv.Atoi(end[2])
	assert.GreaterOrEqual(t, rtt, 190, "the link is simulated")
	assert.Regexp(t, `I see player \d+`, output)
	assert.NotContains(t, output, "I see player "+end[1]+".")
	assert.Contains(t, output, "Player "+end[1]+" cheers.")
}

func TestANewGameIsPlayedFromOtherLanguages(t *testing.T) {
	needCompiler(t)
	sh, game := shelltest.NewGame(t, engine)
	k, url := newKit(sh, game), sh.Serve(game)

	t.Run("C", func(t *testing.T) { assertPlays(t, url, k.compileC(t, coinsInC).run) })
	t.Run("Mono", func(t *testing.T) { assertPlays(t, url, k.onMono(t, coinsInCSharp).run) })
	t.Run("DotNet", func(t *testing.T) { assertPlays(t, url, k.onDotnet(t, coinsInCSharp).run) })
	t.Run("Wine", func(t *testing.T) {
		w, out := winetest.New(t), t.TempDir()
		windows := shelltest.Shell{T: t, Dir: sh.Dir, Env: []string{"GOOS=windows", "GOARCH=amd64", "CC=" + winetest.Compiler, "GOFLAGS=-overlay=" + w.Overlay}}
		windows.Run(game, "library", "--out", out)
		client := filepath.Join(out, "coins.exe")
		windows.Run(winetest.Compiler, slices.Concat(strictC, inEngine(t, coinsInC),
			[]string{"-std=c11", "-o", client, "-I", k.dir, filepath.Join(out, "retick_client.dll"), "-l:libwinpthread.a"})...)
		assertPlays(t, url, func(t *testing.T, args ...string) string {
			output := string(w.Output(w.Command(client, strings.Join(args, " "))))
			t.Log(output)
			return output
		})
	})

	t.Run("StaleBindingsAreRefused", func(t *testing.T) {
		rules, later := filepath.Join(sh.Dir, "game", "game.go"), shelltest.Shell{T: t, Dir: sh.Dir}
		source, err := os.ReadFile(rules)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(rules, []byte(strings.Replace(string(source), "{ Coins int }", "{ Lives, Coins int }", 1)), 0o600))
		for _, lang := range []string{"c", "csharp"} {
			later.Run("go", "run", ".", "bindings", "--lang", lang, "--out", k.dir)
		}
		assertStale := func(t *testing.T, p program) {
			output, err := p.try(t, url)
			assert.Error(t, err)
			assert.Contains(t, output, "the bindings are stale")
			assert.NotContains(t, output, "I see player")
		}
		t.Run("C", func(t *testing.T) { assertStale(t, k.compileC(t, coinsInC)) })
		t.Run("Mono", func(t *testing.T) { assertStale(t, k.onMono(t, coinsInCSharp)) })
	})
}
