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
)

func TestMatchHasTheSameChecksumOnEveryPlatform(t *testing.T) {
	inCI := os.Getenv("CI") == "true"
	if testing.Short() || !inCI && os.Getenv("RETICK_TEST_PLATFORMS") == "" {
		t.Skip("it compiles the standard library for three more targets; set RETICK_TEST_PLATFORMS=1 to run it")
	}
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("it runs the other targets from linux/amd64")
	}
	file := play(t, 24, 30*time.Second)
	here := verify(t, file, nil)
	require.Nil(t, here.FirstDivergence)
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

			run := exec.Command(line[0], line[1:]...)
			// A wasm program has room for only a few kilobytes of environment.
			run.Stdin, run.Env = bytes.NewReader(file), []string{}
			output, err = run.CombinedOutput()
			require.NoError(t, err, string(output))
			assert.Equal(t, fmt.Sprintln(here.Ticks, nil, here.FinalChecksum), string(output))
		})
	}
}
