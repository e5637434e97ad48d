package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
)

const enginePath = "github.com/retick/retick"

var moduleLine = regexp.MustCompile(`(?m)^module\s+(\S+)`)

// An Engine is the absolute path of a folder with retick's source.
type Engine string

// OpenEngine checks that a folder is the root of the engine's source.
func OpenEngine(dir string) (Engine, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(dir); err != nil {
		return "", fmt.Errorf("%q: %w; name your clone of retick", dir, errors.Unwrap(err))
	}
	switch root, found := engineAround(dir); {
	case !found:
		return "", fmt.Errorf("%q is not a clone of retick; name the folder whose go.mod declares %s", dir, enginePath)
	case root != Engine(dir):
		return "", fmt.Errorf("%q is inside a clone of retick; name its root, %q", dir, root)
	}
	return Engine(dir), nil
}

// FindEngine looks around the working folder, then where this program was compiled from, which is a clone or
// the module cache, and then around the program itself.
func FindEngine() (Engine, bool) {
	working, _ := os.Getwd()
	_, source, _, _ := runtime.Caller(0)
	program, _ := os.Executable()
	for _, place := range []string{working, source, program} {
		if engine, found := engineAround(place); found {
			return engine, true
		}
	}
	return "", false
}

func engineAround(place string) (Engine, bool) {
	if !filepath.IsAbs(place) { // unknown, or a source path under -trimpath
		return "", false
	}
	for dir := filepath.Clean(place); ; dir = filepath.Dir(dir) {
		mod, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
		if line := moduleLine.FindSubmatch(mod); line != nil && string(line[1]) == enginePath {
			return Engine(dir), true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}
