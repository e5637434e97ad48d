package manual

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../.."

// quotingPages show only Go that is here. The tutorial has a test of its own, which follows it step by step.
var quotingPages = regexp.MustCompile(`^docs/(writing/.*|testing/.*|drawing/go|running/saves)\.md$`)

var (
	goBlock     = regexp.MustCompile("(?ms)^```go\n(.*?)^```$")
	indentation = regexp.MustCompile(`(?m)^\t+`)
)

func read(t *testing.T, name string) string {
	text, err := fs.ReadFile(os.DirFS(root), name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// filesBelow reads the files with an extension, by their paths from the root. It passes over hidden folders,
// downloads and release archives.
func filesBelow(t *testing.T, folder, extension string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(root), folder, func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case err != nil || name == folder:
			return err
		case entry.IsDir() && (base[0] == '.' || base == "node_modules" || name == "dist"):
			return fs.SkipDir
		case !entry.IsDir() && path.Ext(name) == extension:
			files[name] = read(t, name)
		}
		return nil
	}))
	require.NotEmpty(t, files)
	return files
}

// strayBlocks returns a page's blocks of Go that are not whole lines of the source, indentation aside.
func strayBlocks(page, source string) (stray []string) {
	flat := func(code string) string { return "\n" + indentation.ReplaceAllString(code, "") }
	source = flat(source)
	for _, block := range goBlock.FindAllStringSubmatch(page, -1) {
		if !strings.Contains(source, flat(block[1])) {
			stray = append(stray, block[1])
		}
	}
	return stray
}

func TestThePagesShowOnlyGoThatIsCompiled(t *testing.T) {
	source := strings.Join(slices.Sorted(maps.Values(filesBelow(t, "examples/manual", ".go"))), "\n")
	pages := filesBelow(t, "docs", ".md")
	maps.DeleteFunc(pages, func(name, _ string) bool { return !quotingPages.MatchString(name) })
	require.NotEmpty(t, pages)
	for name, page := range pages {
		for _, block := range strayBlocks(page, source) {
			t.Errorf("%s shows Go that no file of examples/manual has; copy it from there again:\n%s", name, block)
		}
	}
}

func TestABlockThatHasDriftedIsFound(t *testing.T) {
	page := "```go\nif a {\n\tb()\n}\n```\n\n```go\nb(1)\n```\n\n```go\na {\n```\n\n```sh\nls\n```\n"
	assert.Equal(t, []string{"b(1)\n", "a {\n"}, strayBlocks(page, "func f() {\n\tif a {\n\t\tb()\n\t}\n}\n"))
}
