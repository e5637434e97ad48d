package wasm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/workload"
)

// ownCache gives the test an empty cache of clients, and leaves Go its own.
func ownCache(t *testing.T) cache {
	t.Helper()
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOENV"} {
		value, err := exec.Command("go", "env", name).Output()
		require.NoError(t, err)
		t.Setenv(name, strings.TrimSpace(string(value)))
	}
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	return openCache()
}

func TestAClientIsCachedUntilItsSourceChanges(t *testing.T) {
	workload.SkipUnlessFull(t, "it runs the compiler")
	cached, dir := ownCache(t), t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	write("go.mod", "module game\n\ngo 1.26\n")
	write("main.go", "package main\n\nfunc main() {}\n")
	source := Source{Main: "game", Dir: dir}
	first, err := Build(t.Context(), source)
	require.NoError(t, err)
	assert.Contains(t, string(first.Runtime), "globalThis.Go")

	entries, err := os.ReadDir(string(cached))
	require.NoError(t, err)
	require.Len(t, entries, 1)
	marked := Client{Module: []byte("cached"), Runtime: []byte("too")}
	require.NoError(t, marked.Write(filepath.Join(string(cached), entries[0].Name())))
	again, err := Build(t.Context(), source)
	require.NoError(t, err)
	assert.Equal(t, marked, again)

	write("main.go", "package main\n\nfunc main() { oops }\n")
	_, err = Build(t.Context(), source)
	assert.ErrorContains(t, err, "undefined: oops")
}

func TestRulesEditedUnderARunningServerAreRefused(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	write := func(name, text string, age time.Duration) {
		file := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
		require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
		require.NoError(t, os.Chtimes(file, now, now.Add(-age)))
	}
	const rules = "package rules\n\nimport _ \"embed\"\n\n//go:embed page.html\nvar Page string\n"
	write("go.mod", "module game\n\ngo 1.26\n", time.Hour)
	write("main.go", "package main\n\nimport _ \"game/rules\"\n", time.Second)
	write("rules/page.html", "", time.Second)
	source := Source{Main: "game", Dir: dir, Compiled: now.Add(-time.Minute)}
	for age, refused := range map[time.Duration]bool{time.Hour: false, time.Second: true, -time.Hour: false} {
		write("rules/rules.go", rules, age)
		if _, err := source.find(t.Context()); refused {
			assert.ErrorContains(t, err, "rules.go has changed since the server started")
		} else {
			assert.NoError(t, err, age)
		}
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	cached := cache(t.TempDir())
	for i := range maxCached + 3 {
		cached.put(fmt.Sprint(i), Client{})
	}
	entries, err := os.ReadDir(string(cached))
	require.NoError(t, err)
	assert.Len(t, entries, maxCached)
}

func TestWithoutGoTheErrorSaysSo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := Build(t.Context(), Source{Main: "game"})
	assert.ErrorIs(t, err, ErrNoToolchain)
}
