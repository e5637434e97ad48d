package compat

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// layers lists every package but the games and programs, from the bottom. Each imports only from rows before its own.
var layers = [][]string{
	// Parts that know nothing of a game.
	{"internal/base/prefetch"},
	{"geom", "internal/store", "internal/base/bitio", "internal/base/bitset", "internal/transport/link", "internal/protocol/reliable", "internal/transport/netsim",
		"internal/transport/polled", "internal/base/measure", "internal/benchmark/tracefile", "internal/cluster/leaderboard", "cli/internal/settings", "internal/web/wasm",
		"cli/internal/scaffold", "internal/base/workers"},
	{"ecs", "components", "ticket", "internal/base/spatial", "internal/transport/udp", "internal/transport/browser", "internal/web/page"},
	// State and its past.
	{"internal/state/schema"},
	{"internal/state/history"},
	{"internal/protocol/snapshot", "internal/tick/relevance", "internal/state/rewind"},
	{"internal/state/shots"},
	// A game.
	{"internal/game"},
	{"netsys", "internal/protocol/wire", "internal/tick/stream"},
	// The two cores.
	{"systems", "internal/session", "internal/replica"},
	// What drives them.
	{"internal/replica/dial", "internal/replica/bridge", "internal/testkit/sim", "internal/recording", "internal/cluster/relay"},
	{"client", "internal/recording/replay", "internal/web/inspector", "internal/cluster/extension"},
	{"server", "server/servertest", "internal/benchmark", "internal/benchmark/load", "internal/cluster/fleet", "internal/cluster/agones"},
	{"cli"},
	// For tests alone.
	{"internal/testkit/compat", "internal/testkit/browsertest", "internal/testkit/redistest", "internal/cluster/agones/agonestest"},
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

func faultsOf(imports map[string][]string) (faults []string) {
	layerOf := func(folder string) int {
		if within(folder, "examples", "cmd", "bench") {
			return len(layers)
		}
		return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, folder) })
	}
	for folder, list := range imports {
		if layerOf(folder) < 0 {
			faults = append(faults, folder+" has no layer; give it one in layers_test.go")
			continue
		}
		for _, imported := range list {
			switch _, own := imports[imported]; {
			case within(folder, likeAGame...) && within(imported, "internal"):
				faults = append(faults, fmt.Sprintf("%s imports %s, which a game could not", folder, imported))
			case own && layerOf(imported) >= layerOf(folder) && layerOf(folder) < len(layers):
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
	assert.Subset(t, slices.Collect(maps.Keys(imports)), slices.Concat(layers...), "a layer names a package that is gone")
}

func TestAWrongImportIsFound(t *testing.T) {
	for _, c := range []struct{ folder, imported, fault string }{
		{"internal/state/history", "internal/game", "internal/state/history imports internal/game, which is not below it"},
		{"internal/session", "internal/replica", "internal/session imports internal/replica, which is not below it"},
		{"cli", "examples/arena", "cli imports examples/arena, which is not below it"},
		{"examples/arena", "internal/base/spatial", "examples/arena imports internal/base/spatial, which a game could not"},
		{"internal/replica/dial", "internal/transport/udp", "client > internal/replica/dial > internal/transport/udp > github.com/panjf2000/gnet/v2"},
		{"internal/cluster/extension", "github.com/redis/go-redis/v9", "server > internal/cluster/extension > github.com/redis/go-redis/v9"},
		{"internal/fresh", "geom", "internal/fresh has no layer"},
	} {
		imports := importsByFolder(t)
		imports[c.folder] = append(imports[c.folder], c.imported)
		assert.Contains(t, strings.Join(faultsOf(imports), "\n"), c.fault)
	}
}
