package compat

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// Check fails the test unless the record in a file has exactly these lines. With RETICK_RECORD_API=true it first
// adds those that are new. It never takes one out.
func Check(t testing.TB, file string, offered []string) {
	t.Helper()
	if err := check(file, offered, os.Getenv("RETICK_RECORD_API") == "true"); err != nil {
		t.Error(err)
	}
}

func check(file string, offered []string, record bool) error {
	text, err := os.ReadFile(file)
	if err != nil && (!record || !errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	broken, added := without(promised, offered), without(offered, promised)
	switch {
	case len(broken) > 0:
		return fmt.Errorf("this change is incompatible: %s promises\n\t%s\nKeep that working, and add the new beside it. "+
			"New in this change:\n\t%s", file, strings.Join(broken, "\n\t"), strings.Join(added, "\n\t"))
	case len(added) == 0:
		return nil
	case record:
		return os.WriteFile(file, []byte(strings.Join(without(offered, nil), "\n")+"\n"), 0o644)
	}
	return fmt.Errorf("%s does not have\n\t%s\nIf that is to work in every later release, record it:\n\t"+
		"RETICK_RECORD_API=true go test -run Promises ./internal/testkit/compat ./internal/cluster/fleet ./cli", file, strings.Join(added, "\n\t"))
}

// without returns the lines that are not among the others, sorted and once each.
func without(lines, others []string) []string {
	rest := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
	slices.Sort(rest)
	return slices.Compact(rest)
}
