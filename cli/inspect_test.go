package cli

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startInspect returns the command, and a function that asks it for a part of a recording.
func startInspect(t *testing.T, file string) (*invocation, func(part string, change func(*http.Request)) (int, string)) {
	in := invoke(t, paddles(), "inspect "+file)
	awaitText(t, in.stdout.String, "Ctrl-C")
	page := regexp.MustCompile(`http://\S+`).FindString(in.stdout.String())
	return in, func(part string, change func(*http.Request)) (int, string) {
		request, err := http.NewRequest(http.MethodGet, page+"api/recordings/"+filepath.Base(file)+part, nil)
		require.NoError(t, err)
		request.Close = true
		change(request)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.StatusCode, string(body)
	}
}

func TestInspectReadsAGameWithSharedPrediction(t *testing.T) {
	in, ask := startInspect(t, recordCars(t))
	for part, want := range map[string]string{"/picture?tick=200": `"name":"bot 3"`, "/shots?tick=601": "by prediction"} {
		awaitText(t, func() string {
			_, body := ask(part, func(*http.Request) {})
			return body
		}, want)
	}
	in.interrupt()
	assert.Equal(t, exitOK, in.wait())
}

func TestInspectServesARecordingWithoutItsGameToThisMachineOnly(t *testing.T) {
	const part = "/picture?tick=100"
	in, ask := startInspect(t, recordMatch(t))
	_, picture := ask(part, func(*http.Request) {})
	assert.Contains(t, picture, `"name":"bot 4"`)
	status, _ := ask(part, func(r *http.Request) { r.Host = "games.example" })
	assert.Equal(t, http.StatusForbidden, status)
	status, _ = ask(part, func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "cross-site") })
	assert.Equal(t, http.StatusForbidden, status)
	in.interrupt()
	assert.Equal(t, exitOK, in.wait())
}

func TestInspectRefusesAPublicAddressAndAForeignFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "notes")
	require.NoError(t, os.WriteFile(file, []byte("nothing of the kind"), 0o600))
	for flags, want := range map[string]string{
		"":                  "not a retick recording",
		" --http :0":        "loopback",
		" --http 0.0.0.0:0": "loopback",
		" --http localhost": "loopback",
	} {
		in := invoke(t, paddles(), "inspect "+file+flags)
		assert.Equal(t, exitUsage, in.wait())
		assert.Contains(t, in.stderr.String(), want)
	}
}
