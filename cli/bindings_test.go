package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/netsys"
)

// internal/testkit/sdktest compiles and runs what these two commands write.

func TestBindingsAreNamedAndFollowTheParameters(t *testing.T) {
	type Fog struct{ Depth uint8 }
	app := App{Setup: func(g *netsys.Game) {
		if g.Param("weather") != "" {
			netsys.Replicate[Fog](g)
		}
	}}
	t.Chdir(t.TempDir())
	for line, want := range map[string][2]string{
		"--lang c --param weather=on --name rules": {"rules.h", "RULES_COMPONENT_Fog = 0,"},
		"--lang csharp --param weather=on":         {"Game.cs", ".Component<Fog>(1);"},
		"--lang typescript":                        {"game.ts", "components: globalThis.Record<never, never>;"},
	} {
		in := invoke(t, app, "bindings --out deep/er "+line)
		require.Equal(t, exitOK, in.wait(), in.stderr.String())
		text, err := os.ReadFile(filepath.Join("deep", "er", want[0]))
		require.NoError(t, err)
		assert.Contains(t, string(text), want[1])
	}
}

func TestBindingsAndLibrarySayWhatIsWrong(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("file", nil, 0o600))
	for line, want := range map[string]string{
		"bindings --lang lua --out x":             `"c","csharp","typescript"`,
		"bindings --lang c":                       "--out",
		"bindings --lang c --out file":            "--out must name a folder",
		"bindings --lang c --out x --name ../a":   "--name",
		"bindings --lang c --out x --name Retick": "--name",
		"library --out x":                         "calls client.Main",
		"library --out x --main -race":            "is not a package",
		"library --out file --main ./wasm":        "--out must name a folder",
	} {
		in := invoke(t, paddles(), line)
		assert.Equal(t, exitUsage, in.wait(), line)
		assert.Contains(t, in.stderr.String(), want, line)
	}
	assert.NoDirExists(t, "x")
}
