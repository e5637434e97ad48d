package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// writeYard writes a level of 40 by 40 m, with pieces of its text replaced.
func writeYard(t *testing.T, oldAndNew ...string) (path string) {
	text, err := os.ReadFile("../gltf/testdata/yard.gltf")
	require.NoError(t, err)
	path = filepath.Join(t.TempDir(), "YARD.GLTF")
	require.NoError(t, os.WriteFile(path, []byte(strings.NewReplacer(oldAndNew...).Replace(string(text))), 0o666))
	return path
}

func TestLevelReportsWhatAGameWouldRead(t *testing.T) {
	file := writeYard(t, "[3, 0.01, 0]", `[3, 2, 0], "scale": [0, 0, 0]`)
	report, _ := askJSON(t, paddles(), "level "+file, exitOK)
	hash := report["hash"]
	assert.Regexp(t, "^[0-9a-f]{16}$", hash)
	assert.Equal(t, map[string]any{
		"triangles": 4.0, "min": []any{-20.0, 0.0, -20.0}, "max": []any{20.0, 2.0, 20.0}, "hash": hash, "warnings": []any{},
		"markers": []any{
			map[string]any{"name": "spawn", "position": []any{0.0, 0.0, 15.0}, "rotation": []any{0.0, 0.0, 0.0, 1.0}},
			map[string]any{"name": "spawn.001", "position": []any{0.0, 0.0, -15.0}, "rotation": []any{0.0, 1.0, 0.0, 0.0}},
		},
	}, report)

	t.Chdir(filepath.Dir(file))
	in := invoke(t, paddles(), "level YARD.GLTF --svg yard.svg")
	require.Equal(t, exitOK, in.wait(), in.stderr.String())
	for _, line := range []string{`triangles +4, of which the mesh drops 2 `, `size, m +40.000, 2.000, 40.000`, `hash +` + hash.(string), `"spawn" +at 0.000, 0.000, 15.000, yaw 0°`} {
		assert.Regexp(t, line, in.stdout.String())
	}
	picture, err := os.ReadFile("yard.svg")
	require.NoError(t, err)
	assert.Contains(t, string(picture), ">spawn.001</text>")
}

func TestLevelWarnsOfLikelyMistakes(t *testing.T) {
	for want, ground := range map[string]string{
		"no triangles":   `[0, 0, 0]`,
		"only 0.4 m":     `[0.2, 1, 0.2]`,
		"centimetres":    `[2000, 1, 2000]`,
		"move it closer": `[20, 1, 20], "translation": [50000, 0, 0]`,
		"as if Z were":   `[20, 1, 20], "rotation": [0.7071, 0, 0, 0.7071]`,
	} {
		in := invoke(t, paddles(), "level "+writeYard(t, "[20, 1, 20]", ground, "[0, 1, 2, 3]", "[0]"))
		assert.Equal(t, exitOK, in.wait())
		assert.Regexp(t, "\nwarning .*"+want, in.stdout.String())
		assert.Equal(t, 1, strings.Count(in.stdout.String(), "warning"), want)
	}
}

func TestLevelRefusesWhatItCannotUse(t *testing.T) {
	good, bad := writeYard(t), writeYard(t, `"count": 4`, `"count": 5`)
	for arguments, want := range map[string]string{
		bad:                            bad + `: nodes[0] ("ground"): meshes[0].primitives[0].attributes.POSITION: `,
		good + ".missing":              good + ".missing: ",
		filepath.Dir(good):             "not a file",
		good + " --svg " + good:        "not overwritten",
		good + " --svg " + bad:         "not overwritten",
		good + " --svg " + bad + "/in": bad + "/in",
	} {
		in := invoke(t, paddles(), "level --json "+arguments)
		assert.Equal(t, exitUsage, in.wait(), arguments)
		assert.Contains(t, in.stderr.String(), want)
		assert.Empty(t, in.stdout.String())
	}
}
