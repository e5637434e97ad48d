package tracefile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
)

const byteOrderMark = "\uFEFF"

// readText returns the input with "\n" line ends, no byte order marks and UTF-16 decoded. Legacy
// code pages pass through, because every cell that is read is ASCII in those too.
func readText(r io.Reader) (string, error) {
	var raw strings.Builder
	if _, err := io.Copy(&raw, io.LimitReader(r, MaxFileBytes+1)); err != nil {
		return "", err
	}
	if raw.Len() > MaxFileBytes {
		return "", tooLarge()
	}
	text := raw.String()
	if order := utf16Order(text); order != nil {
		text = decodeUTF16(text, order)
	}
	// Files joined end to end have marks in the middle, and DOS tools end a file with Ctrl-Z.
	text = strings.ReplaceAll(text, byteOrderMark, "")
	text = strings.TrimSuffix(text, "\x1a")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	return text, checkLines(text)
}

func tooLarge() error {
	return fmt.Errorf("the file is over the limit of %d MiB; cut it to fewer ticks", MaxFileBytes>>20)
}

// utf16Order returns nil unless raw is UTF-16. Without a mark, the zero halves of two ASCII
// characters give it away.
func utf16Order(raw string) binary.ByteOrder {
	switch {
	case len(raw) < 4:
		return nil
	case raw[:2] == "\xff\xfe", raw[1] == 0 && raw[3] == 0:
		return binary.LittleEndian
	case raw[:2] == "\xfe\xff", raw[0] == 0 && raw[2] == 0:
		return binary.BigEndian
	}
	return nil
}

func decodeUTF16(raw string, order binary.ByteOrder) string {
	data := []byte(raw)
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

func checkLines(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("the file is empty; it needs a header and at least one row")
	}
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		if strings.ContainsFunc(line, isBinary) {
			return fmt.Errorf("line %d: binary data; unpack the file or save it as CSV text", number)
		}
		if len(line) > MaxLineBytes {
			return fmt.Errorf("line %d: longer than the limit of %d KiB", number, MaxLineBytes>>10)
		}
	}
	return nil
}

func isBinary(r rune) bool { return r < '\t' }
