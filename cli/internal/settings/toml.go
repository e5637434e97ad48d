package settings

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	// Only this layer of the library tells the line of each key.
	"github.com/pelletier/go-toml/v2/unstable"
)

// An entry is one key of the file. Its values are text, so that 20 and "20" are the same.
type entry struct {
	key    []string
	values []string
	line   int
}

type tomlReader struct {
	parser  unstable.Parser
	entries []entry
}

func parseTOML(text []byte) ([]entry, error) {
	var (
		r     tomlReader
		table []string
	)
	for r.parser.Reset(text); r.parser.NextExpression(); {
		expression := r.parser.Expression()
		if expression.Kind != unstable.KeyValue {
			table, _ = r.key(nil, expression)
		} else if err := r.pair(table, expression); err != nil {
			return nil, err
		}
	}
	if r.parser.Error() != nil {
		return nil, r.syntaxError(text)
	}
	return r.entries, nil
}

func (r *tomlReader) key(table []string, node *unstable.Node) (key []string, line int) {
	key = slices.Clone(table)
	for parts := node.Key(); parts.Next(); {
		if key = append(key, string(parts.Node().Data)); line == 0 {
			line = r.parser.Shape(parts.Node().Raw).Start.Line
		}
	}
	return key, line
}

// deepestKey is one more than any setting has, so that such a key is refused by name.
const deepestKey = 3

func (r *tomlReader) pair(table []string, node *unstable.Node) error {
	key, line := r.key(table, node)
	if len(key) > deepestKey {
		return fmt.Errorf("line %d: no setting has tables within tables", line)
	}
	value, e := node.Value(), entry{key: key, line: line}
	switch value.Kind {
	case unstable.InlineTable:
		for pairs := value.Children(); pairs.Next(); {
			if err := r.pair(key, pairs.Node()); err != nil {
				return err
			}
		}
		return nil
	case unstable.Array:
		for items := value.Children(); items.Next(); {
			if kind := items.Node().Kind; kind == unstable.Array || kind == unstable.InlineTable {
				return fmt.Errorf("line %d: a list can hold only plain values", line)
			}
			e.values = append(e.values, string(items.Node().Data))
		}
	default:
		e.values = []string{string(value.Data)}
	}
	r.entries = append(r.entries, e)
	return nil
}

// syntaxError does not pass on the library's words, which can quote part of a secret.
func (r *tomlReader) syntaxError(text []byte) error {
	at := len(text)
	if fault, ok := errors.AsType[*unstable.ParserError](r.parser.Error()); ok && len(fault.Highlight) > 0 {
		at = int(r.parser.Range(fault.Highlight).Offset)
	}
	at = min(at, len(bytes.TrimRight(text, "\r\n")))
	before := bytes.Count(text[:at], []byte("\n"))
	line := bytes.Split(text, []byte("\n"))[before]
	advice := `write name = value, with text and times in quotes, as in drain = "30s"`
	switch {
	case bytes.ContainsAny(line, "“”‘’"):
		advice = "it has curly quotes, and needs straight ones"
	case bytes.ContainsRune(line, '\u00a0'):
		advice = "it has a no-break space, and needs an ordinary one"
	case bytes.ContainsRune(line, '\\'):
		advice = `put text that has a backslash in single quotes, as in 'C:\retick'`
	}
	return fmt.Errorf("line %d: this is not TOML; %s", before+1, advice)
}
