package browsertest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/shelltest"
)

// A site is the example's TypeScript client in a new game, with the packed package installed.
type site struct {
	shelltest.Shell
	url, server string
}

func TestTheTypeScriptClientPlaysFromThePackedPackage(t *testing.T) {
	if os.Getenv("CI") != "true" || testing.Short() {
		t.Skip("it downloads Vite, three.js and TypeScript, so it runs only with CI=true")
	}
	shelltest.Need(t, "npm")
	engine, err := filepath.Abs("../../..")
	require.NoError(t, err)
	game, program := shelltest.NewGame(t, engine)
	s := &site{Shell: shelltest.Shell{T: t, Dir: filepath.Join(game.Dir, "web")}}
	require.NoError(t, os.CopyFS(s.Dir, os.DirFS(filepath.Join(engine, "examples", "coins", "web"))))
	s.Run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
	s.Run("npm", "pack", filepath.Join(engine, "internal", "web", "page", "js"))
	s.Run("npm", "install", "--no-save", "--offline", "--ignore-scripts", "--no-audit", "--no-fund", "./retick-0.1.0.tgz")
	s.Run(program, "bindings", "--lang", "typescript", "--out", "src")
	s.Run("node", "--input-type=module", "--eval", "import { connect } from 'retick'; connect.name")

	// The game sampler has every kind of field, and its file marks each mistake that must be found.
	shelltest.Shell{T: t, Dir: engine}.Run("go", "run", "./internal/testkit/browsertest/testdata/sampler/server",
		"bindings", "--lang", "typescript", "--name", "sampler", "--out", filepath.Join(s.Dir, "src"))
	s.Run("cp", filepath.Join(engine, "internal/testkit/browsertest/testdata/sampler/check.ts"), "src")
	s.Run("npm", "run", "check")
	s.edited("src/main.ts", "having('Body')", "having('Bodie')", func() {
		output, err := s.Command("npm", "run", "check").CombinedOutput()
		assert.Error(t, err)
		assert.Contains(t, string(output), `'"Bodie"' is not assignable`)
	})

	host := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(s.Dir, "dist"))))
	t.Cleanup(host.Close)
	s.url, s.server = host.URL, game.Serve(program, "--origins", host.URL)
	b := openTab(startChromium(t), t)
	s.open(b)
	playCoinsIn3D(b)

	s.Run(program, "wasm", "public/client")
	s.open(b, "VITE_WASM=client")
	b.until("globalThis.game?.controlled")
	assert.Equal(t, []string{s.url + "/client/client.wasm.gz"},
		eval[[]string](b, "performance.getEntriesByType('resource').map(({ name }) => name).filter((name) => name.includes('.wasm'))"))
	b.assertNoConsoleError()

	s.open(b, "VITE_WASM=nowhere")
	b.untilBanner("does not have the game")
	s.edited("src/game.ts", "hash: '", "hash: '0", func() { s.open(b) })
	b.untilBanner("bindings command again")
	assert.False(t, eval[bool](b, "'game' in globalThis"))
}

func (s *site) open(b *tab, env ...string) {
	shelltest.Shell{T: s.T, Dir: s.Dir, Env: append(env, "VITE_SERVER="+s.server)}.Run("npm", "run", "build")
	b.visit("about:blank")
	b.visit(s.url + "/?" + strings.Join(env, "&"))
}

// edited changes a file for as long as a function runs.
func (s *site) edited(name, old, replacement string, act func()) {
	file := filepath.Join(s.Dir, name)
	text, err := os.ReadFile(file)
	require.NoError(s.T, err)
	require.Contains(s.T, string(text), old)
	require.NoError(s.T, os.WriteFile(file, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600))
	act()
	require.NoError(s.T, os.WriteFile(file, text, 0o600))
}

func playCoinsIn3D(b *tab) {
	b.until("globalThis.game?.controlled && [...game.having('Score')].some(({ owner }) => owner > 0 && owner !== game.player)")
	b.run("game.setLink({ rtt: 200 }); globalThis.mark = game.stats().snapshots")
	b.until("game.stats().rtt > 190 && game.stats().snapshots > mark + 40")
	// A page that stalls for a whole round trip sees its first step and the server's together, so it gets some tries.
	assert.True(b.t, slices.ContainsFunc([]string{"KeyD", "KeyA", "KeyA", "KeyD", "KeyD"}, b.movesBeforeTheServerAnswers))
	b.tap("Space")
	b.until("document.querySelector('#news').textContent === 'You cheer.'")
	b.photograph("coins-3d")
	assert.Zero(b.t, eval[int](b, "game.stats().corrections"))
	b.assertNoConsoleError()
}

func (b *tab) movesBeforeTheServerAnswers(key string) bool {
	b.run(`{
		const me = game.controlled;
		const start = me.serverPosition.X;
		globalThis.first = undefined;
		const watch = setInterval(() => {
			if (Math.abs(me.Body.At.X - start) < 0.02) return;
			first = { ahead: me.serverPosition.X === start, start };
			clearInterval(watch);
		});
	}`)
	b.hold(key)
	b.until("first && Math.abs(game.controlled.serverPosition.X - first.start) > 1")
	b.release(key)
	b.run("globalThis.mark = game.stats().snapshots")
	b.until("game.stats().snapshots > mark + 20")
	return eval[bool](b, "first.ahead")
}
