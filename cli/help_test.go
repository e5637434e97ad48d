package cli

import (
	"io"
	"os"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryCommandHasExamplesThatParseAndALineInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../docs/running/commands.md")
	require.NoError(t, err)
	app := App{Name: engineName, Setup: paddles().Setup}
	parser, err := (&environment{app: app, stdout: io.Discard, stderr: io.Discard}).parser(func(int) {})
	require.NoError(t, err)
	overview := invoke(t, app, "--help")
	overview.wait()

	for _, command := range parser.Model.Leaves(true) {
		assert.Contains(t, string(manual), "`"+command.Path())
		assert.Contains(t, overview.stdout.String(), "\n  "+command.FullPath()+" ")
		help := invoke(t, app, command.Path()+" --help")
		require.Equal(t, exitOK, help.wait())
		_, shown, _ := strings.Cut(help.stdout.String(), "\nExamples:\n")
		assert.NotEmpty(t, shown, "add an example of %s to help.go", command.Path())
		for line := range strings.Lines(shown) {
			parsed, err := parser.Parse(strings.Fields(line)[1:])
			require.NoError(t, err, line)
			assert.Same(t, command, parsed.Selected(), line)
		}
	}
}

func TestVersionIsOneLineAndRunsNothing(t *testing.T) {
	app := paddles()
	app.Version = "${odd} 2"
	for _, line := range []string{"--version", serveLocally + "--version"} {
		in := invoke(t, app, line)
		assert.Equal(t, exitOK, in.wait())
		assert.Regexp(t, `^retick \S+, game "\$\{odd\} 2", protocol \d+, .+/\w+\n$`, in.stdout.String())
		assert.Empty(t, in.stderr.String())
	}
}

func TestTheEnginesVersionIsNotTheGames(t *testing.T) {
	engine := debug.Module{Path: "github.com/retick/retick", Version: "v1.2.3"}
	g := debug.Module{Path: "example.com/game", Version: "v9.0.0"}
	cloned := engine
	cloned.Replace = &debug.Module{Path: "../retick"}
	assert.Equal(t, "v1.2.3", engineVersion(&debug.BuildInfo{Main: engine}))
	assert.Equal(t, "v1.2.3", engineVersion(&debug.BuildInfo{Main: g, Deps: []*debug.Module{&engine}}))
	assert.Equal(t, "(devel)", engineVersion(&debug.BuildInfo{Main: g, Deps: []*debug.Module{&cloned}}))
}
