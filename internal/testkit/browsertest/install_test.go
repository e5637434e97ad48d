package browsertest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/shelltest"
)

const (
	module  = "github.com/retick/retick"
	testTag = "v0.999.0"
)

// taggedClone has the last commit.
func taggedClone(t *testing.T) string {
	t.Helper()
	if os.Getenv("RETICK_TEST_INSTALL") != "true" {
		t.Skip("it compiles everything anew; set RETICK_TEST_INSTALL=true")
	}
	clone := filepath.Join(t.TempDir(), "a clone")
	shelltest.Shell{T: t}.Run("git", "clone", "--quiet", "../../..", clone)
	shelltest.Shell{T: t, Dir: clone}.Run("git", "tag", testTag)
	return clone
}

func playInstalled(sh shelltest.Shell, program string) {
	t := sh.T
	assert.Contains(t, sh.Run(program, "--version"), "retick "+testTag+",")
	url := sh.Serve(program)
	assert.Contains(t, sh.Run(program, "bots", "--server", url, "--players", "4", "--duration", "1s", "--json"), `"connected_at_end": 4`)
	b := openTab(startChromium(t), t)
	b.skipDrawing()
	b.visit(url + "/?autojoin&quality=low")
	b.until("globalThis.arena?.game.controlled && arena.game.stats().snapshots > 20")
	b.assertNoConsoleError()
}

func TestInstallFromAReleaseArchiveNeedsNoGoAndNoSource(t *testing.T) {
	clone, out := taggedClone(t), t.TempDir()
	shelltest.Shell{T: t, Dir: out}.Run(filepath.Join(clone, "scripts", "release"), ".", runtime.GOOS+"/"+runtime.GOARCH)
	require.NoError(t, os.RemoveAll(clone))
	read := func(path ...string) string {
		content, err := os.ReadFile(filepath.Join(out, filepath.Join(path...)))
		require.NoError(t, err)
		return string(content)
	}
	name := strings.Join([]string{"retick", testTag, runtime.GOOS, runtime.GOARCH}, "-")
	archive := name + ".tar.gz"
	assert.Equal(t, fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(archive))), archive), read("SHA256SUMS"))
	shelltest.Shell{T: t, Dir: out}.Run("tar", "-xzf", archive)
	assert.Contains(t, read(name, "LICENSE"), "MIT License")
	assert.Contains(t, read(name, "THIRD_PARTY_NOTICES"), "==== github.com/panjf2000/gnet")

	bare, program := shelltest.Shell{T: t, Dir: t.TempDir(), Env: []string{"PATH=", "HOME=" + t.TempDir()}}, filepath.Join(out, name, "retick")
	playInstalled(bare, program)
	said, err := bare.Command(program, "new", "mygame").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(said), "retick new mygame --engine path/to/retick")
}

func TestInstallFromAGitURLServesBrowsersAndStartsGames(t *testing.T) {
	clone, home := taggedClone(t), t.TempDir()
	downloads := filepath.Join(strings.TrimSpace(shelltest.Shell{T: t}.Run("go", "env", "GOMODCACHE")), "cache", "download")
	// Nothing leaves this machine: git reads only files, and the other modules come from the present cache.
	sh := shelltest.Shell{T: t, Dir: t.TempDir(), Env: []string{
		"GIT_CONFIG_GLOBAL=" + filepath.Join(home, "gitconfig"), "GIT_ALLOW_PROTOCOL=file",
		"GOPRIVATE=" + module, "GOPROXY=file://" + filepath.ToSlash(downloads), "GOSUMDB=off",
		"GOBIN=" + home, "GOMODCACHE=" + filepath.Join(home, "modules"), "GOFLAGS=-modcacherw",
	}}
	sh.Run("git", "config", "--global", "url.file://"+filepath.ToSlash(clone)+".insteadOf", "https://"+module)
	sh.Run("go", "install", module+"/cmd/retick@latest")
	require.NoError(t, os.RemoveAll(clone))

	program := filepath.Join(home, "retick")
	playInstalled(sh, program)
	sh.Run(program, "new", "mygame")
	sh.Dir = filepath.Join(sh.Dir, "mygame")
	assert.Contains(t, sh.Run("go", "test", "./..."), "ok  \texample.com/mygame/game")
}
