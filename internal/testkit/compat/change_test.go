package compat

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sample is an internal package and, after the blank line, a public one.
const sample = `package core
const Fast = 1
type Game struct { Name string; state }
type state struct { Round int }
func (*state) Reset() {}

package game
import "retick/internal/core"
const Fast = core.Fast
type Game core.Game
type Point struct { X, Y int }
type Rules struct { Speed int ` + "`net:\"max=9\"`" + ` }
type Level interface { Sweep(from Point) bool }
type Shot struct { Range int }
type Bullet = Shot
func (s Shot) Far() bool { return false }
func Spawn[V any](g *Game, at ...Point) (v V) { return v }
func Stop() {}
`

type oneImport struct{ pkg *types.Package }

func (i oneImport) Import(string) (*types.Package, error) { return i.pkg, nil }

func describe(t *testing.T, source string) ([]string, error) {
	var pkg *types.Package
	for i, text := range strings.Split(source, "\n\n") {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "", text, 0)
		require.NoError(t, err)
		config := types.Config{Importer: oneImport{pkg}}
		pkg, err = config.Check([]string{"retick/internal/core", "retick/game"}[i], files, []*ast.File{file}, nil)
		require.NoError(t, err)
	}
	return GoAPI(pkg, "Point")
}

// change records the sample, and returns the record's file and what the sample offers after an edit.
func change(t *testing.T, old, edited string) (file string, offered []string) {
	require.Contains(t, sample, old)
	file = filepath.Join(t.TempDir(), "go.txt")
	promised, err := describe(t, sample)
	require.NoError(t, err)
	require.NoError(t, check(file, promised, true))
	offered, err = describe(t, strings.Replace(sample, old, edited, 1))
	require.NoError(t, err)
	return file, offered
}

func TestAnIncompatibleChangeFailsAndCannotBeRecorded(t *testing.T) {
	for name, c := range map[string]struct{ old, edited, broken string }{
		"a removed name":                  {"func Stop() {}\n", "", "game.Stop func()"},
		"a changed signature":             {"at ...Point", "at []Point", "game.Spawn func[T0 any](*Game, ...Point) T0"},
		"a narrower constraint":           {"V any", "V comparable", "game.Spawn func[T0 any]"},
		"a field of an internal type":     {"Name string", "Name []byte", "game.Game.Name field string"},
		"a promoted field":                {"Round int", "round int", "game.Game.Round promoted field int"},
		"a promoted method":               {"Reset()", "Reset(int)", "game.Game.Reset pointer method func()"},
		"an internal constant":            {"Fast = 1", "Fast = 2", "game.Fast const untyped int = 1"},
		"a field through an alias":        {"Range int", "Range uint", "game.Bullet.Range field int"},
		"an alias that becomes a type":    {"Bullet = Shot", "Bullet Shot", "game.Bullet type = Shot"},
		"a method added to an interface":  {"Point) bool }", "Point) bool; Ray() }", "game.Level type interface{Sweep(Point) bool}"},
		"a receiver that needs a pointer": {"(s Shot)", "(s *Shot)", "game.Shot.Far method func() bool"},
		"a field that cannot be compared": {"Range int", "Range int; path []Point", "game.Shot is comparable"},
		"a field in a closed struct":      {"X, Y int", "X, Y, Z int", "game.Point is exactly struct{X int; Y int}"},
		"a tag":                           {"max=9", "max=8", `game.Rules.Speed field int net:"max=9"`},
	} {
		t.Run(name, func(t *testing.T) {
			file, offered := change(t, c.old, c.edited)
			for _, record := range []bool{true, false} {
				err := check(file, offered, record)
				require.ErrorContains(t, err, "incompatible")
				broken, _, _ := strings.Cut(err.Error(), "Keep that working")
				assert.Contains(t, broken, c.broken)
			}
		})
	}
}

func TestAnAdditionPassesOnceItIsRecorded(t *testing.T) {
	file, offered := change(t, "Range int", "Range, Radius int")
	require.ErrorContains(t, check(file, offered, false), "RETICK_RECORD_API=true")
	require.NoError(t, check(file, offered, true))
	assert.NoError(t, check(file, offered, false))
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Contains(t, string(text), "\ngame.Shot.Radius field int\n")
}

func TestWhatNoProgramCanSeeIsFreeToChange(t *testing.T) {
	for old, edited := range map[string]string{"from Point": "start Point", "Round int": "Round int; clock int", "[V any](g *Game, at ...Point) (v V)": "[W any](g *Game, at ...Point) (v W)"} {
		file, offered := change(t, old, edited)
		assert.NoError(t, check(file, offered, false))
	}
}

func TestAHiddenTypeMustNotShow(t *testing.T) {
	for _, leak := range []string{"type Leak = core.Game", "func Leak(func() []*core.Game) {}", "type Leak struct{ Of secret }; type secret int"} {
		_, err := describe(t, sample+leak)
		assert.ErrorContains(t, err, "game.Leak shows the hidden type", leak)
	}
}
