package inspector

import (
	"io/fs"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestThePageIsServedUnderAStrictPolicyAndWritesNoMarkup(t *testing.T) {
	h := New(Config{})
	assert.Equal(t, "/inspect/", get(h, "/inspect").Header().Get("Location"))
	files, err := fs.ReadDir(page, "page")
	require.NoError(t, err)
	for _, file := range files {
		w := get(h, "/inspect/"+file.Name())
		assert.Equal(t, http.StatusOK, w.Code)
		assert.NotEmpty(t, w.Header().Get("Content-Type"), file.Name())
		assert.Contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'none'")
		assert.NotRegexp(t, `innerHTML|outerHTML|insertAdjacentHTML|https://`, w.Body.String(), file.Name())
	}
}

func TestBadRequestsAreToldWhatIsWrong(t *testing.T) {
	h := newRig(t, setUpFlatland).handler
	for path, status := range map[string]int{
		"/inspect/missing.js":                                    http.StatusNotFound,
		"/inspect/..%2Fhandler.go":                               http.StatusNotFound,
		"/inspect/api/sessions/other":                            http.StatusNotFound,
		"/inspect/api/others/main":                               http.StatusNotFound,
		"/inspect/api/recordings/match.retick":                   http.StatusNotFound,
		"/inspect/api/sessions/main/picture?player=-1":           http.StatusBadRequest,
		"/inspect/api/sessions/main/picture?entity=4294967296":   http.StatusBadRequest,
		"/inspect/api/sessions/main/shots?tick=9999999999999999": http.StatusBadRequest,
	} {
		w := get(h, path)
		assert.Equal(t, status, w.Code, path)
		assert.Contains(t, w.Body.String(), `"error"`, path)
	}
}
