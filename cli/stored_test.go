package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// If this fails, a config that people have kept has stopped opening, or has changed its meaning.
func TestTheFirstReleasesConfigStillMeansTheSame(t *testing.T) {
	path, err := filepath.Abs("testdata/first.toml")
	require.NoError(t, err)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	writeCertificate(t) // which the file names
	t.Setenv("RETICK_CONFIG", path)
	check := invoke(t, paddles(), "serve --check")
	require.Equal(t, exitOK, check.wait(), check.stderr.String())

	printedAs := map[string]string{"token-key": `"(hidden)"`, "operator-key": `"(hidden)"`, "redis": `"(hidden)"`, "param": `{"map" = "docks"}`}
	settings := 0
	for line := range strings.Lines(string(text)) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), " = "); ok {
			if printed, differs := printedAs[key]; differs {
				value = printed
			}
			assert.Contains(t, check.stdout.String(), key+" = "+value+" ")
			settings++
		}
	}
	assert.Equal(t, settings, strings.Count(check.stdout.String(), "# "+path))
}
