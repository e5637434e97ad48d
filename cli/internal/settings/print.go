package settings

import (
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"text/tabwriter"
)

// Print writes the settings in force as TOML, each with where it came from, leaving out those named.
func (s *Settings) Print(w io.Writer, except ...string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, one := range s.all {
		if slices.Contains(except, one.flag.Name) {
			continue
		}
		value := reflect.Indirect(one.flag.Target)
		line := one.flag.Name + " = "
		switch {
		case !value.IsValid() || one.secret() && value.Len() == 0:
			line = "# " + one.flag.Name + " is not set"
		case one.secret():
			line += `"(hidden)"`
		default:
			line += format(value)
		}
		_, _ = fmt.Fprintf(table, "%s\t# %s\n", line, cmp.Or(strings.Join(one.origins, " and "), "default")) // Flush reports the error
	}
	return table.Flush()
}

func format(value reflect.Value) string {
	var items []string
	switch _, named := value.Interface().(fmt.Stringer); {
	case named || value.Kind() == reflect.String:
		return fmt.Sprintf("%q", value)
	case value.Kind() == reflect.Slice:
		for _, item := range value.Seq2() {
			items = append(items, format(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case value.Kind() == reflect.Map:
		for key, item := range value.Seq2() {
			items = append(items, format(key)+" = "+format(item))
		}
		slices.Sort(items)
		return "{" + strings.Join(items, ", ") + "}"
	}
	return fmt.Sprint(value)
}
