package compat

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// closed are the structs that never gain a field: those that a game may write without keys, as in
// geom.Vec3{1, 2, 3}, and a view, in which a new field would be a nil pointer.
var closed = map[string][]string{"geom": {"Vec2", "Vec3", "Quat", "Box"}, "systems": {"Walker"}}

// compile returns an importer for what the compiler makes of some packages.
func compile(t *testing.T, paths []string) types.Importer {
	list := exec.Command("go", append([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...)
	list.Stderr = os.Stderr
	out, err := list.Output()
	require.NoError(t, err)
	files := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
	}
	return importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
}

func TestTheGoAPIKeepsItsPromises(t *testing.T) {
	var public, offered []string
	for folder := range importsByFolder(t) {
		if isPublic(folder) {
			public = append(public, module+folder)
		}
	}
	compiled := compile(t, public)
	for _, path := range public {
		pkg, err := compiled.Import(path)
		require.NoError(t, err)
		if pkg.Name() == "main" {
			continue
		}
		lines, err := GoAPI(pkg, closed[pkg.Name()]...)
		assert.NoError(t, err)
		offered = append(append(offered, lines...), pkg.Name()+" package "+pkg.Path())
	}
	Check(t, root+"/api/go.txt", offered)
}

// This goes by the layout of the source, and so knows names only. The browser tests use what is behind them.
func TestTheJavaScriptAPIKeepsItsPromises(t *testing.T) {
	var offered []string
	find := func(file, pattern, line string) {
		source, err := os.ReadFile(root + "/internal/web/page/js/" + file)
		require.NoError(t, err)
		expression := regexp.MustCompile("(?m)" + pattern)
		for _, match := range expression.FindAllSubmatchIndex(source, -1) {
			offered = append(offered, string(expression.Expand(nil, []byte(line), source, match)))
		}
	}
	find("retick.js", `^export (?:async )?function (\w+)`, "export $1()")
	find("retick.js", `^export \{ (\w+) \}`, "export $1")
	find("retick.js", `^    (\w+): `, "connect option $1")
	find("game.js", `^  (?:get )?(\w+)(?: =|\(\) \{ return)`, "game.$1")
	find("game.js", `^  (?:async )?(\w+)\(`, "game.$1()")
	Check(t, root+"/api/javascript.txt", offered)
}
