package browsertest

import (
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/server"
)

func TestTheWholeDownloadIsWithinItsBudget(t *testing.T) {
	workload.SkipUnlessFull(t, "it builds the browser client")
	host := serve(t, server.Config{Web: server.Web{Main: arenaMain}})
	paths := []string{"/retick/client.wasm", "/retick/wasm_exec.js"}
	require.NoError(t, fs.WalkDir(arena.Page, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, strings.TrimPrefix(name, "page"))
		}
		return err
	}))
	modules, err := fs.Glob(os.DirFS("../../web/page/js"), "*.js")
	require.NoError(t, err)
	for _, name := range modules {
		paths = append(paths, "/retick/"+name)
	}

	// A first build on a busy machine may outlast one request.
	require.True(t, eventually(func() bool { status, _ := download(t, host.URL()+paths[0]); return status == http.StatusOK }))
	var total int64
	for _, path := range paths {
		status, size := download(t, host.URL()+path)
		require.Equal(t, http.StatusOK, status, path)
		total += size
	}
	t.Logf("%d files, %d bytes", len(paths), total)
	assert.LessOrEqual(t, total, int64(2_500_000))
}

// download counts the bytes as they are sent.
func download(t *testing.T, url string) (status int, size int64) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Header.Set("Accept-Encoding", "gzip")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	size, err = io.Copy(io.Discard, response.Body)
	require.NoError(t, err)
	return response.StatusCode, size
}
