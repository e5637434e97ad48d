package sdktest

import (
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/browsertest/testdata/sampler"
	"github.com/retick/retick/internal/testkit/shelltest"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/server"
)

const testdata = "internal/testkit/sdktest/testdata/"

const netStandard = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<TargetFramework>netstandard2.1</TargetFramework><LangVersion>7.3</LangVersion><TreatWarningsAsErrors>true</TreatWarningsAsErrors>
</PropertyGroup></Project>`

// serveSampler takes parameters as KEY=VALUE.
func serveSampler(t *testing.T, pairs ...string) string {
	t.Helper()
	params := map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		params[key] = value
	}
	host, err := server.Start(server.Config{
		Setup: sampler.Setup, Version: sampler.Version, Params: params, MaxPlayers: 200,
		Listen: "127.0.0.1:0", HTTP: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, host.Close()) })
	return host.URL()
}

// ticketFrom stands in for a backend, since a guest's ticket has the same form.
func ticketFrom(t *testing.T, url string) string {
	t.Helper()
	answer, err := http.Post(url+"/join", "application/json", strings.NewReader("{}"))
	require.NoError(t, err)
	defer func() { _ = answer.Body.Close() }()
	ticket, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	return string(ticket)
}

// The programs in testdata make the assertions, and exit with the first that fails.
func TestAllOfTheInterfaceWorksFromOtherLanguages(t *testing.T) {
	needCompiler(t)
	sh, game := shelltest.Shell{T: t, Dir: engine}, filepath.Join(t.TempDir(), "sampler")
	sh.Run("go", "build", "-o", game, "./internal/testkit/browsertest/testdata/sampler/server")
	k := newKit(sh, game)
	check := func(t *testing.T, p program) {
		url := serveSampler(t, "movers=3")
		require.Contains(t, p.run(t, url, ticketFrom(t, url)), "All is well.")
	}

	t.Run("C", func(t *testing.T) {
		check(t, k.compileC(t, testdata+"check.c", "-fsanitize=undefined", "-fno-sanitize-recover"))
	})
	t.Run("EveryMode", func(t *testing.T) {
		types := t.TempDir()
		sh.Run(game, "bindings", "--lang", "c", "--param", "sync=shared", "--out", types)
		client := k.compileC(t, testdata+"modes.c", "-I", types)
		for _, mode := range []string{"shared", "inputs", "lockstep"} {
			t.Run(mode, func(t *testing.T) { client.run(t, serveSampler(t, "movers=3", "sync="+mode), mode) })
		}
	})
	t.Run("CPlusPlusTakesTheHeaders", func(t *testing.T) {
		shelltest.Need(t, "g++")
		program{"g++", "-std=c++11", "-fsyntax-only", "-x", "c++", filepath.Join(k.dir, "game.h")}.run(t, strictC...)
	})
	t.Run("TheProgramsSignalsKeepTheirStack", func(t *testing.T) {
		k.compileC(t, testdata+"signals.c").run(t, serveSampler(t, "movers=100", "raft=none"), filepath.Join(k.dir, "libretick_client.so"))
	})
	t.Run("ConnectingAndClosingLeaksNothing", func(t *testing.T) {
		rounds := map[bool]string{false: "200", true: "1000"}[workload.Full()]
		k.compileC(t, testdata+"churn.c").run(t, serveSampler(t, "movers=0", "raft=none"), rounds)
	})
	for name, compile := range map[string]func(*testing.T, string) program{"Mono": k.onMono, "DotNet": k.onDotnet} {
		t.Run(name, func(t *testing.T) { check(t, compile(t, testdata+"Check.cs")) })
		t.Run(name+"ReadsAThousandEntitiesWithNoGarbage", func(t *testing.T) {
			compile(t, testdata+"Benchmark.cs").run(t, serveSampler(t, "movers=1000", "raft=none"))
		})
	}
	t.Run("TheCSharpKeepsToNetStandard", func(t *testing.T) {
		needDotnet(t)
		project := k.project(t, testdata+"Check.cs")
		require.NoError(t, os.WriteFile(filepath.Join(project.Dir, "Coins.csproj"), []byte(netStandard), 0o600))
		dotnetBuild(project)
	})
}
