package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
	// Go reads the first two as a major version and a vendor folder, and refuses the next since Windows does.
	// With the last three, go build would find a folder where the program is to go.
	reserved = regexp.MustCompile(`^(v\d+|vendor|con|prn|aux|nul|com\d|lpt\d|game|page|wasm)$`)
)

// moduleFor makes a module path of a folder's name. The host keeps a game called "time" or "go" apart from the
// standard library. No package is named after the folder, so a keyword is a fine name.
func moduleFor(folder string) string {
	name := cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(folder), "-"), "-"), "game")
	if reserved.MatchString(name) {
		name = "my-" + name
	}
	return "example.com/" + name
}

// moduleFiles returns a go.mod and a go.sum that are complete as they stand. They ask for just what the engine's
// own do, so the game needs no download that the engine does not.
func (e Engine) moduleFiles(module string) (map[string][]byte, error) {
	mod, modErr := os.ReadFile(filepath.Join(string(e), "go.mod"))
	sum, sumErr := os.ReadFile(filepath.Join(string(e), "go.sum"))
	mod = moduleLine.ReplaceAllLiteral(mod, []byte("module "+module))
	mod = fmt.Appendf(mod, `
require %[1]s v0.0.0

// The engine is not on a public host. If its folder moves, change this line.
replace %[1]s => %[2]q
`, enginePath, filepath.ToSlash(string(e)))
	return map[string][]byte{"go.mod": mod, "go.sum": sum}, errors.Join(modErr, sumErr)
}
