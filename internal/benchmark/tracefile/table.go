package tracefile

import (
	"fmt"
	"slices"
	"strings"
)

// table is a complete header and the text below it.
type table struct {
	header
	body lines
}

// eachRow calls visit with the cells of each row of data, in the order of the columns' constants.
// It stops at the first error.
func (t *table) eachRow(visit func(line int, row [columnCount]string) error) error {
	l := t.body
	reader := newCSVReader(&l, t.delimiter)
	for l.rest != "" {
		line := l.number
		if text := strings.TrimLeft(l.peek(), " "); text == "" || t.isComment(text) {
			l.skip()
			continue
		}
		cells, err := l.readRecord(reader)
		if err != nil {
			return err
		}
		if isBlank(cells) || t.isRepeatedBy(cells) {
			continue
		}
		row, err := t.arrange(line, cells)
		if err != nil {
			return err
		}
		if err := visit(line, row); err != nil {
			return err
		}
	}
	return nil
}

// isComment reports whether a line is a comment, or the fence of a pasted code block.
func (t *table) isComment(line string) bool {
	text, marked := strings.CutPrefix(line, "#")
	if !marked {
		return strings.HasPrefix(line, "```")
	}
	if strings.Count(text, string(t.delimiter)) < int(columnCount)-1 {
		return true
	}
	// A line as wide as a row may be one: it can begin with an extra column that holds a colour, or
	// with a spreadsheet's "#N/A" or "####". To drop it would lose data silently.
	isCellError := text[0] == '#' || 'A' <= text[0] && text[0] <= 'Z'
	return slices.Contains(t.index[:], 0) && !isCellError
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

// isRepeatedBy recognises the header again, as in files joined end to end.
func (t *table) isRepeatedBy(cells []string) bool {
	for c, i := range t.index {
		if i >= len(cells) || !column(c).isNamedBy(cells[i]) {
			return false
		}
	}
	return true
}

// arrange orders the cells by column. It refuses a row with values beyond the header, because they
// mean that its cells have shifted.
func (t *table) arrange(line int, cells []string) (row [columnCount]string, err error) {
	if width := len(t.cells); len(cells) > width && !isBlank(cells[width:]) {
		return row, fmt.Errorf("line %d: the row has %d cells and the header %d; name every column, and quote a value that holds %q",
			line, len(cells), width, t.delimiter)
	}
	for c, i := range t.index {
		if i >= len(cells) {
			return row, fmt.Errorf("line %d, column %s: the row is short: it ends at %s, cell %d of %d",
				line, column(c), excerpt(cells[len(cells)-1]), len(cells), len(t.cells))
		}
		row[c] = cells[i]
	}
	return row, nil
}
