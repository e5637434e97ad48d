package tracefile

import (
	"fmt"
	"strings"
)

// scanner cuts text into records. It stands in for encoding/csv, which refuses a space after a
// closing quote or, with LazyQuotes, silently takes the following rows into that cell.
type scanner struct {
	rest      string
	line      int  // the line on which rest begins
	delimiter byte // a space stands for any run of blanks
}

// record appends the cells of the next record, trimmed and unquoted, to cells.
func (s *scanner) record(cells []string) ([]string, error) {
	line, size := s.line, len(s.rest)
	for {
		cell, err := s.cell()
		if err != nil {
			return nil, err
		}
		if size-len(s.rest) > MaxLineBytes {
			return nil, fmt.Errorf("line %d: a quote carries the row past the limit of %d KiB", line, MaxLineBytes>>10)
		}
		cells = append(cells, strings.TrimSpace(cell))
		if s.rest == "" || s.rest[0] == '\n' {
			s.takeLine()
			return cells, nil
		}
		s.rest = s.rest[1:]
	}
}

// takeLine returns what is left of the current line, and moves to the next.
func (s *scanner) takeLine() (line string) {
	line, s.rest, _ = strings.Cut(s.rest, "\n")
	s.line++
	return line
}

// cell reads up to the next delimiter or line end.
func (s *scanner) cell() (string, error) {
	s.skipPadding()
	if strings.HasPrefix(s.rest, `"`) {
		return s.quotedCell()
	}
	end := 0
	for !s.endsCell(end) {
		end++
	}
	cell := s.rest[:end]
	s.rest = s.rest[end:]
	return cell, nil
}

// quotedCell leaves doubled quotes as they are, since no cell that is read can hold one.
func (s *scanner) quotedCell() (string, error) {
	start := *s
	if end := closingQuote(s.rest); end > 0 {
		cell := s.rest[1:end]
		s.rest = s.rest[end+1:]
		s.line += strings.Count(cell, "\n")
		if s.delimiter != ' ' {
			s.skipPadding()
		}
		if s.endsCell(0) {
			return cell, nil
		}
	}
	line := start.line
	return "", fmt.Errorf("line %d: %s opens a quote that does not close at the end of a cell", line, excerpt(start.takeLine()))
}

// closingQuote returns the index of the quote that closes the one at text[0], or -1.
func closingQuote(text string) int {
	for i := 1; i < len(text); i++ {
		if strings.HasPrefix(text[i:], `""`) {
			i++
		} else if text[i] == '"' {
			return i
		}
	}
	return -1
}

func (s *scanner) skipPadding() {
	for s.rest != "" && (s.rest[0] == ' ' || s.rest[0] == '\t' && s.delimiter != '\t') {
		s.rest = s.rest[1:]
	}
}

func (s *scanner) endsCell(i int) bool {
	if i == len(s.rest) {
		return true
	}
	c := s.rest[i]
	return c == '\n' || c == s.delimiter || c == '\t' && s.delimiter == ' '
}

// excerpt quotes and shortens text from the file, so that it cannot flood or drive a terminal.
func excerpt(text string) string {
	const maxRunes = 32
	if runes := []rune(text); len(runes) > maxRunes {
		text = string(runes[:maxRunes]) + "..."
	}
	return fmt.Sprintf("%q", text)
}
