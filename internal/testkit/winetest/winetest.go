// Package winetest runs the Windows builds of tests on Linux.
package winetest

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Compiler is MinGW's.
const Compiler = "x86_64-w64-mingw32-gcc"

// processPrng is the one function that Go needs from a library which Wine 8 lacks.
const processPrng = `#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }
`

// Patience only keeps a broken test from hanging.
const Patience = 3 * time.Minute

// A Wine builds Windows programs, and runs them in a prefix of its own.
type Wine struct {
	t           *testing.T
	loader, dir string
	// Overlay is the file to pass to the -overlay flag of a Go build.
	Overlay string
}

// New skips the test unless RETICK_TEST_WINE is set.
func New(t *testing.T) *Wine {
	if os.Getenv("RETICK_TEST_WINE") == "" {
		t.Skip("it needs Wine and MinGW; set RETICK_TEST_WINE=1 to run it")
	}
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/lib/wine") // where Debian keeps wine64
	w := &Wine{t: t, loader: "wine64", dir: t.TempDir()}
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
	require.NoError(t, w.Command("wineboot", "--init").Run())

	library := filepath.Join(prefix, "drive_c", "windows", "system32", "bcryptprimitives.dll")
	if _, err := os.Stat(library); err != nil {
		w.Output(exec.Command(Compiler, "-shared", "-o", library, w.write("prng.c", []byte(processPrng))))
	}
	w.Overlay = w.write("overlay.json", w.patchNet())
	return w
}

// patchNet returns an overlay for package net, which fails if SIO_UDP_NETRESET is refused, as it is by Wine 8.
func (w *Wine) patchNet() []byte {
	root := strings.TrimSpace(string(w.Output(exec.Command("go", "env", "GOROOT"))))
	original := filepath.Join(root, "src", "net", "fd_windows.go")
	source, err := os.ReadFile(original)
	require.NoError(w.t, err)
	patched := w.write("fd_windows.go", bytes.ReplaceAll(source, []byte("windows.SIO_UDP_NETRESET"), []byte("syscall.SIO_UDP_CONNRESET")))
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {original: patched}})
	require.NoError(w.t, err)
	return overlay
}

func (w *Wine) write(name string, content []byte) (path string) {
	path = filepath.Join(w.dir, name)
	require.NoError(w.t, os.WriteFile(path, content, 0o600))
	return path
}

// Output runs a command that must succeed.
func (w *Wine) Output(command *exec.Cmd) []byte {
	w.t.Helper()
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	require.NoError(w.t, err, "%s\n%s%s", command, stdout, &stderr)
	return stdout
}

// Build runs a go command, such as "build", that makes a program from a package.
func (w *Wine) Build(verb, pkg string) (program string) {
	program = filepath.Join(w.dir, filepath.Base(pkg)+".exe")
	command := exec.Command("go", append(strings.Fields(verb), "-overlay", w.Overlay, "-o", program, pkg)...)
	command.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	w.Output(command)
	return program
}

// Command runs a Windows program with the arguments in a line.
func (w *Wine) Command(program, line string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(w.t.Context(), Patience)
	w.t.Cleanup(cancel)
	return exec.CommandContext(ctx, w.loader, append([]string{program}, strings.Fields(line)...)...)
}
