package scaffold

import (
	"errors"
	"fmt"
	"go/format"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// template is the game that is copied, from the root of the engine.
const template = "examples/coins"

// sourceKinds leaves behind what running the example drops in its folder, such as programs and profiles.
var sourceKinds = []string{".go", ".html", ".js", ".css"}

// otherClients are the example's folders that need more than Go. A game that wants one copies it.
var otherClients = []string{template + "/c", template + "/csharp", template + "/web"}

// Write makes a game in a folder that is empty or does not exist, and returns its module's path. With a
// folder or an engine that will not do, it writes nothing.
func Write(dir string, engine Engine) (module string, err error) {
	if err := checkEmpty(dir); err != nil {
		return "", err
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	module = moduleFor(filepath.Base(absolute))
	files, err := engine.game(module)
	if err != nil {
		return "", fmt.Errorf("the engine at %q is incomplete: %w", engine, err)
	}
	for name, content := range files {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return "", err
		}
		if err := os.WriteFile(file, content, 0o666); err != nil {
			return "", err
		}
	}
	return module, nil
}

func checkEmpty(dir string) error {
	if dir == "" {
		return errors.New("the folder's name is empty; give one, as in mygame")
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%q is a file; name a new or empty folder", dir)
	}
	entries, err := os.ReadDir(dir)
	switch {
	case len(entries) > 0:
		return fmt.Errorf("%q is not empty, as it holds %q; name a new or empty folder", dir, entries[0].Name())
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return err
}

// game returns the files of a new game by name.
func (e Engine) game(module string) (map[string][]byte, error) {
	files, err := e.moduleFiles(module)
	if err != nil {
		return nil, err
	}
	rename := strings.NewReplacer(
		path.Join(enginePath, template), module,
		"<title>"+path.Base(template), "<title>"+path.Base(module),
	)
	source := os.DirFS(string(e))
	return files, fs.WalkDir(source, template, func(name string, entry fs.DirEntry, err error) error {
		if slices.Contains(otherClients, name) {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() || !slices.Contains(sourceKinds, path.Ext(name)) {
			return err
		}
		content, err := fs.ReadFile(source, name)
		if content = []byte(rename.Replace(string(content))); err == nil && path.Ext(name) == ".go" {
			if content, err = format.Source(content); err != nil { // it sorts the renamed imports
				return fmt.Errorf("%s:%w", name, err)
			}
		}
		files[strings.TrimPrefix(name, template+"/")] = content
		return err
	})
}
