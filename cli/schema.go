package cli

import (
	"fmt"
	"strings"

	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
)

type schemaCommand struct {
	Param map[string]string `placeholder:"KEY=VALUE" help:"A public parameter to set the game up with. May be repeated."`
	JSON  bool              `name:"json" help:"Print one JSON object."`
}

type schemaReport struct {
	Version string `json:"game_version"`
	Hash    string `json:"hash"`
	schema.Schema
}

func (c *schemaCommand) Run(env *environment) error {
	flags, config := sessionFlags{Param: c.Param}, env.app.defaults()
	if err := flags.serverConfig(&env.app).Validate(); err != nil {
		return usageError{err}
	}
	config.Params = c.Param
	g, err := game.New(config.Config, benchmark.WithProps(env.app.Setup, 0))
	if err != nil {
		return err
	}
	s := g.Schema()
	result := schemaReport{env.app.Version, fmt.Sprintf("%016x", s.Hash()), *s}
	rows := []row{{"game version", result.Version}, {"hash", result.Hash}}
	for _, list := range []struct {
		kind  string
		types *[]*schema.Type
	}{{"component", &result.Components}, {"input", &result.Inputs}, {"event", &result.Events}, {"command", &result.Commands}} {
		*list.types = append([]*schema.Type{}, *list.types...) // so that JSON has a list where there are none
		for _, t := range *list.types {
			rows = append(rows, row{t.Name, describeType(list.kind, t)})
			rows = appendFields(appendFields(rows, "", t.Fields), "", t.Bulk)
		}
	}
	return env.report(c.JSON, result, rows)
}

// appendFields follows a collection with the fields of its keys and its elements.
func appendFields(rows []row, outer string, fields []schema.Field) []row {
	for i := range fields {
		f := &fields[i]
		path := strings.Trim(outer+"."+f.Name, ".")
		rows = append(rows, row{"  " + path, describeField(f)})
		rows = appendFields(appendFields(rows, path+"[key]", f.Keys), path+"[]", f.Items)
	}
	return rows
}

func describeType(kind string, t *schema.Type) string {
	switch {
	case t.Name == "(input)":
		return "component, the engine's: the last input of the entity's player, for other clients to predict it with"
	case t.Name == "(aim)":
		return "input, the engine's: when the player's frame showed the predicted entities, for hit registration"
	case t.Name == "(loaded)":
		return "command, the engine's: the client is ready for the next level"
	case kind == "event" && t.Predicted:
		return "cue"
	}
	kind += [...]string{schema.Everyone: "", schema.Team: ", to its team", schema.Owner: ", to its owner"}[t.Audience]
	if t.Predicted {
		kind += ", predicted"
	}
	if t.IsBulk() {
		kind += fmt.Sprintf(", up to %d bytes", t.MaxBulk)
	}
	return kind
}

func describeField(f *schema.Field) string {
	words := []string{strings.TrimSuffix(fmt.Sprintf("%s%d", f.Kind, f.Bits), "0")}
	add := func(when bool, format string, args ...any) {
		if when {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(f.Step != 0, "step %v", f.Step)
	add(f.Kind == schema.String, "up to %.0f bytes", f.Max)
	add(f.Kind == schema.List || f.Kind == schema.Map, "up to %.0f elements", f.Max)
	add(f.Kind == schema.Array, "%.0f elements", f.Max)
	add(f.Bits > 0 && f.Max > f.Min, "%v to %v", f.Min, f.Max)
	add(f.Role != "", "%s", f.Role)
	add(f.Snap, "snap")
	add(f.Merge != "", "%s", f.Merge)
	add(f.Trigger != 0, "trigger %#x", f.Trigger)
	return "  " + strings.Join(words, ", ")
}
