package tracefile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errTooLarge = fmt.Errorf("the file is over the limit of %d MiB; cut it to fewer ticks", MaxFileBytes>>20)

// readText returns the input with "\n" line ends, and decoded as its byte order mark says. Without a mark the
// bytes pass through, which also serves legacy code pages, because every cell that is read is ASCII in those too.
func readText(r io.Reader) (string, error) {
	raw := &io.LimitedReader{R: r, N: MaxFileBytes + 1}
	var decoded strings.Builder
	if _, err := io.Copy(&decoded, transform.NewReader(raw, unicode.BOMOverride(transform.Nop))); err != nil {
		return "", err
	}
	if raw.N == 0 {
		return "", errTooLarge
	}
	// Files joined end to end have marks in the middle, and DOS tools end a file with Ctrl-Z.
	text := strings.ReplaceAll(decoded.String(), "\uFEFF", "")
	text = strings.TrimSuffix(text, "\x1a")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	return text, checkLines(text)
}

func checkLines(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("the file is empty; it needs a header and at least one row")
	}
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		if strings.ContainsFunc(line, func(r rune) bool { return r < '\t' }) {
			return fmt.Errorf("line %d: binary data, UTF-32, or UTF-16 with no byte order mark; unpack the file, or save it as CSV in UTF-8", number)
		}
		if len(line) > MaxLineBytes {
			return fmt.Errorf("line %d: longer than the limit of %d KiB", number, MaxLineBytes>>10)
		}
	}
	return nil
}

// excerpt quotes and shortens text from the file, so that it cannot flood or drive a terminal.
func excerpt(text string) string {
	const maxRunes = 32
	if runes := []rune(text); len(runes) > maxRunes {
		text = string(runes[:maxRunes]) + "..."
	}
	return fmt.Sprintf("%q", text)
}
