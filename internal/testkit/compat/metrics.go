package compat

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Metrics lists the names, types and labels on a page for Prometheus. It leaves out those of the Go runtime and the process,
// which are the library's own and differ from system to system.
func Metrics(t testing.TB, url string) (lines []string) {
	t.Helper()
	response, err := http.Get(url)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	page, err := io.ReadAll(response.Body)
	require.NoError(t, err)

	foreign, label := regexp.MustCompile(`^(retick_)?(go|process)_`), regexp.MustCompile(`[{,](\w+)="`)
	var name string
	for line := range strings.Lines(string(page)) {
		if words := strings.Fields(line); len(words) == 4 && words[1] == "TYPE" {
			if name = words[2]; !foreign.MatchString(name) {
				lines = append(lines, name+" is a "+words[3])
			}
		}
		for _, found := range label.FindAllStringSubmatch(line, -1) {
			if !foreign.MatchString(name) && found[1] != "le" {
				lines = append(lines, name+" has the label "+found[1])
			}
		}
	}
	return lines
}
