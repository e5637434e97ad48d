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
	line      int
	delimiter rune // a space stands for any run of blanks
	cells     []string
	index     [columnCount]int // where each column is among cells, or -1
	missing   []string
}

// findTable takes for the header the line that names the most columns, with whichever delimiter
// does that. Titles, comments and a spreadsheet's "sep=;" line thus need no rules of their own.
func findTable(text string) (*table, error) {
	best := table{header: newHeader(nil)}
	for l := (lines{text, 1}); l.rest != "" && l.number <= maxHeaderLine; {
		next := readHeader(l.peek())
		next.line = l.number
		l.skip()
		// A comment may list the columns just above the real header, which then wins.
		if len(best.missing) == 0 && len(next.missing) > 0 {
			break
		}
		if len(next.missing) < len(best.missing) || len(next.missing) == 0 {
			best = table{next, l}
		}
	}
	if err := best.check(); err != nil {
		return nil, err
	}
	best.body.rest = unpad(best.body.rest, best.delimiter)
	return &best, nil
}

// readHeader reads a line with the delimiter that finds the most columns in it.
func readHeader(line string) header {
	best := newHeader(nil)
	for _, delimiter := range delimiters {
		l := lines{rest: unpad(strings.TrimPrefix(line, "# "), delimiter)}
		cells, _ := l.readRecord(newCSVReader(&l, delimiter)) // a line that is not CSV has no cells, and names no column
		if h := newHeader(cells); len(h.missing) < len(best.missing) {
			best = h
			best.delimiter = delimiter
		}
	}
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
