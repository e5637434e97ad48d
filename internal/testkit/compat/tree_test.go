package compat

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	module = "github.com/retick/retick/"
	root   = "../../.."
)

// importsByFolder reads every package's imports, whatever their build constraints, and leaves tests out. The
// module's own are given as folders. Since it opens each file, an edit to any voids the cached result of a test.
func importsByFolder(t *testing.T) map[string][]string {
	imports := map[string][]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir():
			_, err := os.Stat(filepath.Join(root, name, "go.mod"))
			if base := entry.Name(); err == nil || base[0] == '.' || base == "testdata" || base == "node_modules" {
				return fs.SkipDir
			}
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			list := imports[path.Dir(name)]
			for _, spec := range file.Imports {
				imported, _ := strconv.Unquote(spec.Path.Value) // it has parsed
				list = append(list, strings.TrimPrefix(imported, module))
			}
			imports[path.Dir(name)] = without(list, nil)
		}
		return nil
	}))
	return imports
}

// within reports whether a path is one of the folders, or below one.
func within(path string, folders ...string) bool {
	for _, folder := range folders {
		if strings.HasPrefix(path+"/", folder+"/") {
			return true
		}
	}
	return false
}

func isPublic(folder string) bool {
	return !within(folder, "examples", "cmd") && !slices.Contains(strings.Split(folder, "/"), "internal")
}
