package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	coins "github.com/retick/retick/examples/coins/game"
	"github.com/retick/retick/internal/testkit/logtest"
)

// processPrng is the one function that Go needs from a library which Wine 8 lacks.
const processPrng = `#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }
`

// winePatience only keeps a broken test from hanging.
const winePatience = 3 * time.Minute

// A wine builds Windows programs, and runs them in a prefix of its own.
type wine struct {
	t                    *testing.T
	loader, dir, overlay string
}

func newWine(t *testing.T) *wine {
	if os.Getenv("RETICK_TEST_WINE") == "" {
		t.Skip("it needs Wine and MinGW; set RETICK_TEST_WINE=1 to run it")
	}
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/lib/wine") // where Debian keeps wine64
	w := &wine{t: t, loader: "wine64", dir: t.TempDir()}
	if _, err := exec.LookPath(w.loader); err != nil {
		w.loader = "wine"
	}
	prefix := t.TempDir()
	t.Setenv("WINEPREFIX", prefix)
	t.Setenv("WINEDEBUG", "-all")
	t.Setenv("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=") // so that it downloads nothing and adds no menus

	// These two leave processes running, which would hold a pipe open. So their output is not read.
	require.NoError(t, exec.Command("wineserver", "--persistent").Run(), "install Wine; on Debian, wine64")
	t.Cleanup(func() {
		assert.NoError(t, exec.Command("wineserver", "--kill").Run())
		assert.NoError(t, exec.Command("wineserver", "--wait").Run())
	})
	require.NoError(t, w.command("wineboot", "--init").Run())

	library := filepath.Join(prefix, "drive_c", "windows", "system32", "bcryptprimitives.dll")
	if _, err := os.Stat(library); err != nil {
		w.output(exec.Command("x86_64-w64-mingw32-gcc", "-shared", "-o", library, w.write("prng.c", []byte(processPrng))))
	}
	w.overlay = w.write("overlay.json", w.patchNet())
	return w
}

// patchNet returns an overlay for package net, which fails if SIO_UDP_NETRESET is refused, as it is by Wine 8.
func (w *wine) patchNet() []byte {
	root := strings.TrimSpace(string(w.output(exec.Command("go", "env", "GOROOT"))))
	original := filepath.Join(root, "src", "net", "fd_windows.go")
	source, err := os.ReadFile(original)
	require.NoError(w.t, err)
	patched := w.write("fd_windows.go", bytes.ReplaceAll(source, []byte("windows.SIO_UDP_NETRESET"), []byte("syscall.SIO_UDP_CONNRESET")))
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {original: patched}})
	require.NoError(w.t, err)
	return overlay
}

func (w *wine) write(name string, content []byte) (path string) {
	path = filepath.Join(w.dir, name)
	require.NoError(w.t, os.WriteFile(path, content, 0o600))
	return path
}

func (w *wine) output(command *exec.Cmd) []byte {
	w.t.Helper()
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	require.NoError(w.t, err, "%s\n%s%s", command, stdout, &stderr)
	return stdout
}

// build runs a go command, such as "build", that makes a program from a package.
func (w *wine) build(verb, pkg string) (program string) {
	program = filepath.Join(w.dir, filepath.Base(pkg)+".exe")
	command := exec.Command("go", append(strings.Fields(verb), "-overlay", w.overlay, "-o", program, pkg)...)
	command.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	w.output(command)
	return program
}

func (w *wine) command(program, line string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(w.t.Context(), winePatience)
	w.t.Cleanup(cancel)
	return exec.CommandContext(ctx, w.loader, append([]string{program}, strings.Fields(line)...)...)
}

func TestWindowsServerPlaysUnderWine(t *testing.T) {
	w := newWine(t)
	program := w.build("build", "../examples/coins")
	var log logtest.Buffer
	serve := w.command(program, serveLocally)
	serve.Stdout, serve.Stderr = &log, &log
	require.NoError(t, serve.Start())
	t.Cleanup(func() {
		_ = serve.Wait() // the end of the test has killed it
		t.Log(log.String())
	})
	listening := regexp.MustCompile(`Listening on (http://\S+) `)
	require.Eventually(t, func() bool { return listening.MatchString(log.String()) }, winePatience, 10*time.Millisecond)
	bots := "bots --players 3 --duration 2s --json --server " + listening.FindStringSubmatch(log.String())[1]

	fromLinux := invoke(t, App{Name: "coins", Version: coins.Version, Setup: coins.Setup, Bot: coins.Bot}, bots)
	require.Equal(t, exitOK, fromLinux.wait(), fromLinux.stderr.String())
	for platform, text := range map[string][]byte{"Linux": []byte(fromLinux.stdout.String()), "Windows": w.output(w.command(program, bots))} {
		var report botsReport
		require.NoError(t, json.Unmarshal(text, &report), platform)
		assert.Equal(t, 3, report.ConnectedAtEnd, platform)
		assert.Positive(t, report.Snapshots, platform)
		assert.Zero(t, report.ChecksumMismatches, platform)
		t.Logf("bots on %s: %.1f updates a second", platform, report.UpdatesPerS)
	}

	assert.Contains(t, string(w.output(w.command(w.build("test -c", "../internal/transport/udp"), ""))), "PASS")
}
