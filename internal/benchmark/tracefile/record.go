package tracefile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
)

// lines is what is left of a text.
type lines struct {
	rest   string
	number int // of the line on which rest begins
}

func (l *lines) peek() string {
	line, _, _ := strings.Cut(l.rest, "\n")
	return line
}

func (l *lines) skip() {
	_, l.rest, _ = strings.Cut(l.rest, "\n")
	l.number++
}

// Read gives no more than one line. A csv.Reader therefore holds nothing beyond its last record, and a comment,
// which need not be valid CSV, can be skipped between two records.
func (l *lines) Read(p []byte) (int, error) {
	if l.rest == "" {
		return 0, io.EOF
	}
	line := l.peek()
	n := copy(p, line)
	if l.rest = l.rest[n:]; n < len(p) {
		p[n] = '\n'
		l.skip()
		n++
	}
	return n, nil
}

func newCSVReader(r io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = delimiter, -1, true
	reader.TrimLeadingSpace = delimiter == ' ' // a run of spaces is then one delimiter
	return reader
}

// unpad prepares text that was lined up by hand for encoding/csv, which allows no blank outside a quote.
func unpad(text string, delimiter rune) string {
	if delimiter == ' ' {
		return strings.ReplaceAll(text, "\t", " ")
	}
	blanks := strings.ReplaceAll(" \t", string(delimiter), "")
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `"`)
		if !found {
			return out.String() + text
		}
		out.WriteString(strings.TrimRight(before, blanks))
		out.WriteByte('"')
		text = strings.TrimLeft(after, blanks)
	}
}

// readRecord returns the trimmed cells of the next record, given a reader that reads from l.
func (l *lines) readRecord(reader *csv.Reader) ([]string, error) {
	start := *l
	cells, err := reader.Read()
	record := start.rest[:len(start.rest)-len(l.rest)]
	if errors.Is(err, csv.ErrBareQuote) {
		// A note such as 5" gun needs LazyQuotes. That is for this record only, because over the whole file it would
		// let an unclosed quote silently take the following rows into its cell.
		lazy := newCSVReader(strings.NewReader(record), reader.Comma)
		lazy.LazyQuotes = true
		cells, err = lazy.Read()
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("line %d: cell %d opens a quote that does not close at the end of a cell", start.number, len(cells)+1)
	case len(record) > MaxLineBytes+1:
		return nil, fmt.Errorf("line %d: a quote carries the row past the limit of %d KiB", start.number, MaxLineBytes>>10)
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells, nil
}
