package page

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/web/wasm"
)

func get(handler http.Handler, path string, header http.Header) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	request.Header = header
	handler.ServeHTTP(answer, request)
	return answer
}

func TestAPageIsFoundInsideItsEmbeddedFolder(t *testing.T) {
	folder := fstest.MapFS{"page/index.html": {Data: []byte("hello")}, "page/.env": {}, "page/art/a.png": {Data: []byte("png")}}
	files, err := NewFiles(folder)
	require.NoError(t, err)
	first := get(files, "/", nil)
	assert.Equal(t, "hello", first.Body.String())
	assert.Equal(t, "png", get(files, "/art/a.png", nil).Body.String())
	assert.Equal(t, "gzip", get(files, "/", http.Header{"Accept-Encoding": {"gzip, br"}}).Header().Get("Content-Encoding"))
	for _, path := range []string{"/.env", "/art", "/art/", "/../page/index.html", "/missing.js"} {
		assert.Equal(t, http.StatusNotFound, get(files, path, nil).Code, path)
	}

	known := http.Header{"If-None-Match": {first.Header().Get("ETag")}}
	assert.Equal(t, http.StatusNotModified, get(files, "/", known).Code)
	folder["page/index.html"].Data = []byte("edited")
	assert.Equal(t, "edited", get(files, "/", known).Body.String())

	_, err = NewFiles(fstest.MapFS{"main.js": {}})
	assert.ErrorContains(t, err, "no index.html")
}

func TestTheClientIsBuiltOnDemandAndRetriedOnlyAfterAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		builds, broken := 0, errors.New("broken")
		client := NewClient(func(context.Context) (wasm.Client, error) {
			time.Sleep(5 * time.Second)
			if builds++; builds == 1 {
				return wasm.Client{}, broken
			}
			return wasm.Client{Module: wasm.Compress([]byte("module"))}, nil
		}, slog.New(slog.DiscardHandler))
		defer client.Close()
		time.Sleep(time.Hour)
		assert.ErrorIs(t, client.Await(t.Context(), time.Second), ErrBuilding)
		assert.ErrorIs(t, client.Await(t.Context(), time.Minute), broken)
		assert.ErrorIs(t, client.Await(t.Context(), time.Minute), broken)
		time.Sleep(retryAfter)
		assert.Equal(t, "module", get(http.HandlerFunc(client.ServeModule), "/", nil).Body.String())
		time.Sleep(time.Hour)
		assert.NoError(t, client.Await(t.Context(), time.Second))
		assert.Equal(t, 2, builds)
	})
}
