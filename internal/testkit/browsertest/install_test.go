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
	shell{t: t}.run("git", "clone", "--quiet", "../../..", clone)
	shell{t: t, dir: clone}.run("git", "tag", testTag)
	return clone
}

func playInstalled(sh shell, program string) {
	t := sh.t
	assert.Contains(t, sh.run(program, "--version"), "retick "+testTag+",")
	url := sh.serve(program)
	assert.Contains(t, sh.run(program, "bots", "--server", url, "--players", "4", "--duration", "1s", "--json"), `"connected_at_end": 4`)
	b := openTab(startChromium(t), t)
	b.skipDrawing()
	b.visit(url + "/?autojoin&quality=low")
	b.until("globalThis.arena?.game.controlled && arena.game.stats().snapshots > 20")
	b.assertNoConsoleError()
}

func TestInstallFromAReleaseArchiveNeedsNoGoAndNoSource(t *testing.T) {
	clone, out := taggedClone(t), t.TempDir()
	shell{t: t, dir: out}.run(filepath.Join(clone, "scripts", "release"), ".", runtime.GOOS+"/"+runtime.GOARCH)
	require.NoError(t, os.RemoveAll(clone))
	read := func(path ...string) string {
		content, err := os.ReadFile(filepath.Join(out, filepath.Join(path...)))
		require.NoError(t, err)
		return string(content)
	}
	name := strings.Join([]string{"retick", testTag, runtime.GOOS, runtime.GOARCH}, "-")
	archive := name + ".tar.gz"
	assert.Equal(t, fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(archive))), archive), read("SHA256SUMS"))
	shell{t: t, dir: out}.run("tar", "-xzf", archive)
	assert.Contains(t, read(name, "LICENSE"), "MIT License")
	assert.Contains(t, read(name, "THIRD_PARTY_NOTICES"), "==== github.com/panjf2000/gnet")

	bare, program := shell{t, t.TempDir(), []string{"PATH=", "HOME=" + t.TempDir()}}, filepath.Join(out, name, "retick")
	playInstalled(bare, program)
	said, err := bare.command(program, "new", "mygame").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(said), "retick new mygame --engine path/to/retick")
}

func TestInstallFromAGitURLServesBrowsersAndStartsGames(t *testing.T) {
	clone, home := taggedClone(t), t.TempDir()
	downloads := filepath.Join(strings.TrimSpace(shell{t: t}.run("go", "env", "GOMODCACHE")), "cache", "download")
	// Nothing leaves this machine: git reads only files, and the other modules come from the present cache.
	sh := shell{t, t.TempDir(), []string{
		"GIT_CONFIG_GLOBAL=" + filepath.Join(home, "gitconfig"), "GIT_ALLOW_PROTOCOL=file",
		"GOPRIVATE=" + module, "GOPROXY=file://" + filepath.ToSlash(downloads), "GOSUMDB=off",
		"GOBIN=" + home, "GOMODCACHE=" + filepath.Join(home, "modules"), "GOFLAGS=-modcacherw",
	}}
	sh.run("git", "config", "--global", "url.file://"+filepath.ToSlash(clone)+".insteadOf", "https://"+module)
	sh.run("go", "install", module+"/cmd/retick@latest")
	require.NoError(t, os.RemoveAll(clone))

	program := filepath.Join(home, "retick")
	playInstalled(sh, program)
	sh.run(program, "new", "mygame")
	sh.dir = filepath.Join(sh.dir, "mygame")
	assert.Contains(t, sh.run("go", "test", "./..."), "ok  \texample.com/mygame/game")
}
