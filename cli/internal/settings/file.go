package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 64 << 10

func (s *Settings) loadFile(path string) error {
	if path == "" {
		return nil
	}
	text, err := readText(path)
	if err != nil {
		return err
	}
	entries, err := parseTOML(text)
	if err != nil {
		return fmt.Errorf("%s, %w", path, err)
	}
	lines := map[string]int{}
	for _, e := range entries {
		origin := fmt.Sprintf("%s, line %d", path, e.line)
		if err := s.loadEntry(e, origin, lines); err != nil {
			return fmt.Errorf("%s: %w", origin, err)
		}
	}
	return nil
}

// readText returns a file as plain UTF-8. Notepad may begin one with a mark, and PowerShell writes UTF-16.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the config file: %w", err)
	}
	defer func() { _ = file.Close() }()
	raw, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read the config file: %w", err)
	case len(raw) > maxFileBytes:
		return nil, fmt.Errorf("%s is over the limit of %d KiB for a config file", path, maxFileBytes>>10)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", path)
	}
	return text, nil
}

// loadEntry notes in lines where each key was set.
func (s *Settings) loadEntry(e entry, origin string, lines map[string]int) error {
	one := s.find(e.key[0])
	if err := s.checkKey(one, e); err != nil {
		return err
	}
	name := strings.Join(append([]string{one.flag.Name}, e.key[1:]...), ".")
	if first, again := lines[name]; again {
		return fmt.Errorf("%q is set on line %d already; keep one of the two", clip(name), first)
	}
	lines[name] = e.line
	if len(one.origins) == 0 {
		one.begin(origin)
	}
	if err := one.loadValues(e); err != nil {
		return fmt.Errorf("%s %w", one.flag.Name, err)
	}
	return nil
}

func (s *Settings) checkKey(one *setting, e entry) error {
	last := s.find(e.key[len(e.key)-1])
	switch {
	case one != nil && one.flag.Name == fileFlag:
		return errors.New("a config file cannot name another")
	case len(e.key) == 2 && last != nil && one != nil && one.kind() == reflect.Map && last.secret():
		// A line that is appended to the file lands in its last table, and a session's parameters go to every client.
		return fmt.Errorf("%s is inside the table %s, where it would not be secret; move it above that", last.flag.Name, one.flag.Name)
	case one != nil && (len(e.key) == 1 || len(e.key) == 2 && one.kind() == reflect.Map):
		return nil
	case len(e.key) > 1 && last != nil:
		return fmt.Errorf("%s is inside the table %q; settings go at the top, under no heading", last.flag.Name, clip(e.key[0]))
	case one != nil:
		return fmt.Errorf("%s cannot hold the table that is here", one.flag.Name)
	}
	best, _ := nearest(e.key[0], s.names())
	return fmt.Errorf("there is no setting %q; the nearest is %s", clip(e.key[0]), best)
}

func (one *setting) loadValues(e entry) error {
	many := one.kind() == reflect.Slice || one.kind() == reflect.Map && len(e.key) == 1
	switch {
	case !many && len(e.values) != 1:
		return errors.New("takes one value, not a list")
	case len(e.key) == 2:
		return one.parse(map[string]any{e.key[1]: e.values[0]})
	}
	for _, value := range e.values {
		if err := one.add(value); err != nil {
			return err
		}
	}
	return one.check()
}
