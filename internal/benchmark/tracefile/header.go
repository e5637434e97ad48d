package tracefile

import (
	"fmt"
	"slices"
	"strings"
)

const (
	delimiters = ",;\t| "
	// maxHeaderLine is the last line on which the header is looked for.
	maxHeaderLine = 1000
)

// header is a line read as the names of the columns.
type header struct {
	line    int
	cells   []string
	index   [columnCount]int // where each column is among cells, or -1
	missing []string
	body    scanner // the text below the line
}

// findTable takes for the header the line that names the most columns, with whichever delimiter
// does that. Titles, comments and a spreadsheet's "sep=;" line thus need no rules of their own.
func findTable(text string) (*table, error) {
	best := newHeader(nil)
	for lines := (scanner{rest: text, line: 1}); lines.rest != "" && lines.line <= maxHeaderLine; {
		next := readHeader(&lines)
		// A comment may list the columns just above the real header, which then wins.
		if len(best.missing) == 0 && len(next.missing) > 0 {
			break
		}
		if len(next.missing) < len(best.missing) || len(next.missing) == 0 {
			best = next
		}
	}
	if err := best.check(); err != nil {
		return nil, err
	}
	return &table{best}, nil
}

// readHeader reads the next line with the delimiter that finds the most columns in it.
func readHeader(lines *scanner) header {
	number := lines.line
	line := strings.TrimPrefix(lines.takeLine(), "# ")
	best := newHeader(nil)
	for _, delimiter := range []byte(delimiters) {
		s := scanner{rest: line, delimiter: delimiter}
		cells, err := s.record(nil)
		if h := newHeader(cells); err == nil && len(h.missing) < len(best.missing) {
			best = h
			best.body = scanner{rest: lines.rest, line: lines.line, delimiter: delimiter}
		}
	}
	best.line = number
	return best
}

func newHeader(cells []string) header {
	h := header{cells: cells}
	for c := range columnCount {
		if h.index[c] = slices.IndexFunc(cells, c.isNamedBy); h.index[c] < 0 {
			h.missing = append(h.missing, c.String())
		}
	}
	return h
}

func (h *header) check() error {
	missing := strings.Join(h.missing, ", ")
	if h.cells == nil {
		return fmt.Errorf("no header: one of the first %d lines must name the columns %s", maxHeaderLine, missing)
	}
	for c, first := range h.index {
		if again := slices.IndexFunc(h.cells[first+1:], column(c).isNamedBy); again >= 0 {
			return fmt.Errorf("line %d: column %s appears twice, as cells %d and %d; remove or rename one",
				h.line, column(c), first+1, first+again+2)
		}
	}
	if missing != "" {
		return fmt.Errorf("line %d: the header has no column %s; add or rename what is missing", h.line, missing)
	}
	return nil
}
