package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSchemaTakesParameters(t *testing.T) {
	status, _, stderr := invokeBrisk(t, "schema --param map=docks")
	assert.Equal(t, exitOK, status, stderr)
	assert.Contains(t, stderr, "60 Hz, every 3, 2 players, map[map:docks]\n")

	status, _, stderr = invokeBrisk(t, "schema --param =docks")
	assert.Equal(t, exitUsage, status)
	assert.Contains(t, stderr, "needs a name")
}

func TestSchemaExplainsCuesAndTheEnginesOwnTypes(t *testing.T) {
	in := invoke(t, cars(), "schema")
	require.Equal(t, exitOK, in.wait(), in.stderr.String())
	for _, line := range []string{`Thud +cue\n`, `\(input\) +component, the engine's: the last input`, `\(aim\) +input, the engine's: when`} {
		assert.Regexp(t, line, in.stdout.String())
	}
}
