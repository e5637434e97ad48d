package compat

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// layers lists the folders from the bottom. A package imports only from its own folder and from rows before its own.
var layers = [][]string{
	{"geom"},
	{"gltf"},
	{"internal/base"},
	{"internal/store"},
	{"internal/transport"},
	{"ecs", "ticket"},
	{"components"},
	{"internal/state"},
	{"internal/protocol"},
	{"internal/game"},
	{"internal/tick"},
	{"internal/recording"},
	{"internal/replica"},
	{"internal/session"},
	{"netsys"},
	{"systems"},
	{"physics"},
	{"internal/web"},
	{"internal/cluster"},
	{"internal/testkit"},
	{"client"},
	{"server"},
	{"internal/benchmark"},
	{"bench"},
	{"cli"},
}

// likeAGame may use the public API only.
var likeAGame = []string{"examples", "cmd", "systems", "components"}

// banned is what a package must not reach, however indirectly.
var banned = map[string][]string{
	"client":            {"github.com/panjf2000", "github.com/quic-go", "github.com/prometheus", "server"},
	"server":            {"github.com/redis", "internal/cluster/fleet", "internal/cluster/agones"},
	"server/servertest": {"github.com/panjf2000"},
	"ticket":            {"github.com/panjf2000", "internal/game"},
	"ecs":               {"internal/transport/link", "internal/state/schema"},
}

// layerOf finds a package's row and its folder there. Games and programs are above every row.
func layerOf(pkg string) (row int, folder string) {
	if within(pkg, "examples", "cmd") {
		return len(layers), ""
	}
	for row, folders := range layers {
		if i := slices.IndexFunc(folders, func(folder string) bool { return within(pkg, folder) }); i >= 0 {
			return row, folders[i]
		}
	}
	return -1, ""
}

func mayImport(pkg, imported string) bool {
	row, folder := layerOf(pkg)
	otherRow, otherFolder := layerOf(imported)
	return otherRow < row || folder == otherFolder
}

func faultsOf(imports map[string][]string) (faults []string) {
	for folder, list := range imports {
		if row, _ := layerOf(folder); row < 0 {
			faults = append(faults, folder+" has no layer; give it one in layers_test.go")
			continue
		}
		for _, imported := range list {
			switch _, own := imports[imported]; {
			case within(folder, likeAGame...) && within(imported, "internal"):
				faults = append(faults, fmt.Sprintf("%s imports %s, which a game could not", folder, imported))
			case own && !mayImport(folder, imported):
				faults = append(faults, fmt.Sprintf("%s imports %s, which is not below it", folder, imported))
			}
		}
	}
	for folder, targets := range banned {
		if way := wayTo(imports, folder, targets, map[string]bool{}); way != nil {
			faults = append(faults, "this must not be reached: "+strings.Join(way, " > "))
		}
	}
	return faults
}

func wayTo(imports map[string][]string, from string, targets []string, seen map[string]bool) []string {
	if within(from, targets...) {
		return []string{from}
	}
	if seen[from] {
		return nil
	}
	seen[from] = true
	for _, next := range imports[from] {
		if way := wayTo(imports, next, targets, seen); way != nil {
			return append([]string{from}, way...)
		}
	}
	return nil
}

func TestImportsRunDownward(t *testing.T) {
	imports := importsByFolder(t)
	assert.Empty(t, faultsOf(imports))
	for _, folder := range slices.Concat(layers...) {
		assert.DirExists(t, filepath.Join(root, folder), "a layer names a folder that is gone")
	}
}

func TestAWrongImportIsFound(t *testing.T) {
	for _, c := range []struct{ folder, imported, fault string }{
		{"internal/state/history", "internal/game", "internal/state/history imports internal/game, which is not below it"},
		{"internal/replica", "internal/session", "internal/replica imports internal/session, which is not below it"},
		{"cli", "examples/arena", "cli imports examples/arena, which is not below it"},
		{"examples/arena", "internal/base/spatial", "examples/arena imports internal/base/spatial, which a game could not"},
		{"internal/replica/dial", "internal/transport/udp", " > internal/replica/dial > internal/transport/udp > github.com/panjf2000/gnet/v2"},
		{"internal/cluster/extension", "github.com/redis/go-redis/v9", "server > internal/cluster/extension > github.com/redis/go-redis/v9"},
		{"internal/fresh", "geom", "internal/fresh has no layer"},
	} {
		imports := importsByFolder(t)
		imports[c.folder] = append(imports[c.folder], c.imported)
		assert.Contains(t, strings.Join(faultsOf(imports), "\n"), c.fault)
	}
}
