package sdktest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/shelltest"
)

const engine = "../../.."

// patience only turns a hang into a failure.
const patience = 3 * time.Minute

// A kit is a folder with a game's library and bindings.
type kit struct{ dir string }

func needCompiler(t *testing.T) {
	t.Helper()
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("it builds a shared library, on Linux and not under -short")
	}
	shelltest.Need(t, "gcc")
}

func newKit(sh shelltest.Shell, program string) kit {
	k := kit{sh.T.TempDir()}
	sh.Run(program, "library", "--out", k.dir)
	for _, lang := range []string{"c", "csharp"} {
		sh.Run(program, "bindings", "--lang", lang, "--out", k.dir)
	}
	return k
}

func inEngine(t *testing.T, pattern string) []string {
	t.Helper()
	root, err := filepath.Abs(engine)
	require.NoError(t, err)
	files, err := filepath.Glob(filepath.Join(root, pattern))
	require.NoError(t, err)
	require.NotEmpty(t, files, pattern)
	return files
}

// A program is a command line that lacks only its arguments.
type program []string

func (p program) try(t *testing.T, args ...string) (output string, err error) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	printed, err := exec.CommandContext(ctx, p[0], slices.Concat(p[1:], args)...).CombinedOutput()
	t.Logf("%s", printed)
	return string(printed), err
}

func (p program) run(t *testing.T, args ...string) string {
	t.Helper()
	output, err := p.try(t, args...)
	require.NoError(t, err)
	return output
}

var strictC = []string{"-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"}

func (k kit) compileC(t *testing.T, source string, flags ...string) program {
	t.Helper()
	out := filepath.Join(t.TempDir(), "client")
	program{"gcc", "-std=c11"}.run(t, slices.Concat(strictC, flags, inEngine(t, source),
		[]string{"-o", out, "-I", k.dir, "-L", k.dir, "-Wl,-rpath," + k.dir, "-Wl,--as-needed", "-lretick_client", "-lm", "-pthread"})...)
	return program{out}
}

// project copies all that a C# program needs into a new folder.
func (k kit) project(t *testing.T, sources string) shelltest.Shell {
	t.Helper()
	sh := shelltest.Shell{T: t, Dir: t.TempDir(), Env: []string{"DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_NOLOGO=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}}
	sh.Run("cp", slices.Concat(inEngine(t, sources), inEngine(t, "sdk/csharp/Runtime/*.cs"), inEngine(t, "examples/coins/csharp/*.csproj"),
		[]string{filepath.Join(k.dir, "Game.cs"), filepath.Join(k.dir, "libretick_client.so"), "."})...)
	return sh
}

func (k kit) onMono(t *testing.T, sources string) program {
	t.Helper()
	shelltest.Need(t, "mcs", "mono")
	sh := k.project(t, sources)
	sh.Run("mcs", "-warn:4", "-warnaserror", "-optimize", "-r:System.Numerics", "-out:client.exe", "*.cs")
	return program{"mono", filepath.Join(sh.Dir, "client.exe")}
}

// dotnetBuild has no source of packages but an empty folder, so it downloads nothing.
func dotnetBuild(sh shelltest.Shell) {
	sh.Run("dotnet", "build", "-c", "Release", "-o", "out", "--source", sh.T.TempDir(), "--disable-build-servers")
}

func needDotnet(t *testing.T) {
	t.Helper()
	if os.Getenv("RETICK_TEST_DOTNET") == "" {
		t.Skip("it needs the .NET 8 SDK; set RETICK_TEST_DOTNET=1 to run it")
	}
}

func (k kit) onDotnet(t *testing.T, sources string) program {
	t.Helper()
	needDotnet(t)
	sh := k.project(t, sources)
	dotnetBuild(sh)
	return program{"dotnet", filepath.Join(sh.Dir, "out", "Coins.dll")}
}
