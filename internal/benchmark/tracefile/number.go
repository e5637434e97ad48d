package tracefile

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// notation is the decimal marks that a file is seen to use. It settles a number such as "1,234",
// which alone could be just over one or just over a thousand.
type notation struct {
	delimiter    rune
	point, comma bool
}

// observe notes the cell's decimal mark, if the cell leaves no doubt about it.
func (n *notation) observe(cell string) {
	mark, certain := decimalMark(cell)
	n.point = n.point || certain && mark == '.'
	n.comma = n.comma || certain && mark == ','
}

// usualMark is the decimal mark that goes with the delimiter.
func (n *notation) usualMark() byte {
	if n.delimiter == ';' {
		return ','
	}
	return '.'
}

// markOf returns the cell's decimal mark, or false if neither the cell nor the file settles it.
func (n *notation) markOf(cell string) (byte, bool) {
	mark, certain := decimalMark(cell)
	switch {
	case certain:
		return mark, true
	case n.point && n.comma:
		return 0, false
	case n.point:
		return '.', true
	case n.comma:
		return ',', true
	}
	return mark, mark == n.usualMark()
}

// decimalMark returns the mark that would set off the cell's fraction, or 0 if it has no marks.
// It is not certain when the cell's only mark could as well set off thousands.
func decimalMark(cell string) (mark byte, certain bool) {
	last := strings.LastIndexAny(cell, ".,")
	if last < 0 {
		return 0, true
	}
	mark = cell[last]
	if strings.IndexByte(cell, mark) < last {
		return otherMark(mark), true
	}
	return mark, !isGrouped(cell, string(mark))
}

func otherMark(mark byte) byte {
	if mark == '.' {
		return ','
	}
	return '.'
}

// isGrouped reports whether text is a whole number with separator between its thousands.
func isGrouped(text, separator string) bool {
	head, rest, more := strings.Cut(strings.TrimLeft(text, "+-\u2212"), separator)
	if !more || !isDigits(head) || len(head) > 3 || head[0] == '0' {
		return false
	}
	for group := range strings.SplitSeq(rest, separator) {
		if len(group) != 3 || !isDigits(group) {
			return false
		}
	}
	return true
}

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// parse reads a number. Its errors complete a sentence that begins with the cell.
func (n *notation) parse(cell string) (float64, error) {
	if cell == "" {
		return 0, errors.New("is empty; give a number, or remove the row if the entity is absent")
	}
	mark, settled := n.markOf(cell)
	if !settled {
		return 0, errors.New("is ambiguous: its mark could set off decimals or thousands; save the file with commas between cells, decimal points and no thousands separators")
	}
	value, err := strconv.ParseFloat(plainNumber(cell, mark), 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return value, nil // an infinity, which the column refuses as out of range
	case err != nil:
		return 0, errors.New("is not a number")
	case math.IsNaN(value) || math.IsInf(value, 0):
		return 0, errors.New("is not a finite number")
	}
	return value, nil
}

// plainNumber spells a cell as strconv wants it: no thousands separators, a decimal point and an
// ASCII minus. Spreadsheets mark a number kept as text with a leading apostrophe.
func plainNumber(cell string, mark byte) string {
	cell = strings.ReplaceAll(strings.Trim(cell, "'"), "\u2212", "-")
	whole, fraction, found := cell, "", false
	if mark != 0 {
		whole, fraction, found = strings.Cut(cell, string(mark))
	}
	for _, separator := range [...]string{",", ".", " ", "\u00a0", "\u202f", "'", "\u2019"} {
		if len(whole) > 4 && isGrouped(whole, separator) {
			whole = strings.ReplaceAll(whole, separator, "")
		}
	}
	if !found {
		return whole
	}
	return whole + "." + fraction
}
