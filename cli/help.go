package cli

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

// examples has the arguments of some typical runs of each command. The first stands for it in a list.
var examples = map[string][]string{
	"new":           {"mygame --engine path/to/retick"},
	"serve":         {"--bots 3", "--listen :7777 --http :8080 --record recordings", "--config server.toml --check", "--redis redis://127.0.0.1:6379 --config server.toml"},
	"bots":          {"--players 16 --duration 30s", "--server http://127.0.0.1:8080 --rtt 100ms --loss 5% --json"},
	"bench tick":    {"--players 64", "--props 5000 --profile cpu", "--tick-rate 60 --snapshot-every 2 --param map=docks"},
	"bench net":     {"--rtt 150ms --loss 5%", "--players 16 --outage 20s+3s --json"},
	"bench trace":   {"movement.csv --age 3"},
	"bench load":    {"--sessions 2 --players 64 --duration 20s"},
	"wasm":          {"built"},
	"library":       {"--out lib"},
	"bindings":      {"--lang c --out lib", "--lang csharp --out Assets/Scripts --name Rules", "--lang typescript --out web/src"},
	"replay info":   {"match.retick"},
	"replay verify": {"match.retick"},
	"shots":         {"match.retick --player Ann --from 1m30s", "match.retick --id 7 --svg shot.svg"},
	"inspect":       {"match.retick"},
	"schema":        {"--json", "--param map=docks"},
	"level":         {"yard.glb", "yard.gltf --svg yard.svg --json"},
}

// printHelp follows kong's help with a command's examples, or with one for each command of a group.
func printHelp(options kong.HelpOptions, parsed *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, parsed); err != nil {
		return err
	}
	node := parsed.Selected()
	if node == nil {
		node = parsed.Model.Node
	}
	text := "\nExamples:\n"
	for _, command := range node.Leaves(true) {
		text += exampleLines(command, 1)
	}
	if node.Leaf() {
		text += exampleLines(node, len(examples[node.Path()]))
	}
	_, err := fmt.Fprint(parsed.Stdout, text)
	return err
}

func exampleLines(command *kong.Node, most int) string {
	var text strings.Builder
	all := examples[command.Path()]
	for _, arguments := range all[:min(most, len(all))] {
		_, _ = fmt.Fprintf(&text, "  %s %s\n", command.FullPath(), arguments)
	}
	return text.String()
}
