package scaffold

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// smallEngine makes a clone with a template of one file, and some litter.
func smallEngine(t *testing.T, name string) Engine {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"go.mod":                        {Data: []byte("module " + enginePath + "\r\n\r\ngo 1.26.0\r\n")},
		"go.sum":                        {},
		"examples/coins/main.go":        {Data: []byte("package main\n\nimport (\n\"" + enginePath + "/cli\"\n\"" + enginePath + "/examples/coins/game\"\n)\n")},
		"examples/coins/cpu.pprof":      {},
		"examples/coins/web/index.html": {},
	}))
	return Engine(dir)
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(content)
}

func TestAGameIsTheExampleInAModuleOfItsOwn(t *testing.T) {
	engine, dir := smallEngine(t, "my $1 clone"), filepath.Join(t.TempDir(), "deep", "Space Race")
	module, err := Write(dir, engine)
	require.NoError(t, err)
	assert.Equal(t, "example.com/space-race", module)
	assert.Contains(t, read(t, dir, "go.mod"), "=> "+strconv.Quote(filepath.ToSlash(string(engine))))
	assert.Equal(t, "package main\n\nimport (\n\t\"example.com/space-race/game\"\n\t\""+enginePath+"/cli\"\n)\n", read(t, dir, "main.go"))
	files, err := fs.Glob(os.DirFS(dir), "*")
	require.NoError(t, err)
	assert.Equal(t, []string{"go.mod", "go.sum", "main.go"}, files)
}

func TestAnyFolderGivesAValidModule(t *testing.T) {
	for folder, name := range map[string]string{
		"My Game": "my-game", "--x--": "x", "func": "func", "2048": "2048", ".hidden": "hidden", "a_test.go": "a-test-go",
		"游戏": "my-game", "v2": "my-v2", "CON": "my-con", "vendor": "my-vendor", "page": "my-page", `"><b>`: "b",
	} {
		assert.Equal(t, "example.com/"+name, moduleFor(folder))
	}
}

func TestTheWorkingFolderServesIfItIsEmpty(t *testing.T) {
	engine, dir := smallEngine(t, "clone"), filepath.Join(t.TempDir(), "here")
	require.NoError(t, os.Mkdir(dir, 0o755))
	t.Chdir(dir)
	module, err := Write(".", engine)
	require.NoError(t, err)
	assert.Equal(t, "example.com/here", module)
}

func TestNothingIsWrittenOverOrInto(t *testing.T) {
	engine, dir := smallEngine(t, "clone"), t.TempDir()
	file := filepath.Join(dir, ".notes")
	require.NoError(t, os.WriteFile(file, []byte("mine"), 0o644))
	for target, want := range map[string]string{dir: `is not empty, as it holds ".notes"`, file: "is a file", "": "name is empty"} {
		_, err := Write(target, engine)
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, "mine", read(t, file))
	assert.NoFileExists(t, filepath.Join(dir, "go.mod"))

	require.NoError(t, os.RemoveAll(filepath.Join(string(engine), "examples")))
	_, err := Write(filepath.Join(dir, "game"), engine)
	assert.ErrorContains(t, err, "is incomplete")
	assert.NoDirExists(t, filepath.Join(dir, "game"))
}

func TestOnlyTheRootOfACloneIsAnEngine(t *testing.T) {
	engine := smallEngine(t, "clone")
	t.Chdir(filepath.Dir(string(engine)))
	opened, err := OpenEngine("clone/")
	require.NoError(t, err)
	assert.Equal(t, engine, opened)
	for dir, want := range map[string]string{
		"missing": "name your clone", ".": "is not a clone", "clone/examples": "name its root", "clone/go.mod": "name its root",
	} {
		_, err := OpenEngine(dir)
		assert.ErrorContains(t, err, want, dir)
	}
}

func TestTheCloneAroundTheWorkingFolderComesBeforeThatOfTheProgram(t *testing.T) {
	own, err := OpenEngine("../../..")
	require.NoError(t, err)
	other := smallEngine(t, "clone")
	for dir, want := range map[string]Engine{filepath.Join(string(other), "examples"): other, t.TempDir(): own} {
		t.Chdir(dir)
		found, _ := FindEngine()
		assert.Equal(t, want, found)
	}
}
