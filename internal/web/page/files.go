package page

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/retick/retick/internal/web/wasm"
)

//go:embed js/*.js
var library embed.FS

const (
	index = "index.html"
	// maxCompressed bounds the files that are held in memory. Larger ones are sent as they are.
	maxCompressed = 4 << 20
	// downloadTime replaces the server's limit on writing, in which a slow link would not get the client.
	downloadTime = 3 * time.Minute
)

// Files serves a folder, with its text compressed. It reads each file anew, so a folder on disk can be
// edited while it is served.
type Files struct {
	root fs.FS

	mu     sync.Mutex
	packed map[string]asset
}

// Library serves retick.js and the modules that it imports.
func Library() *Files {
	root, _ := fs.Sub(library, "js") // the name is valid
	return &Files{root: root, packed: map[string]asset{}}
}

// NewFiles serves a page. Its index.html may lie inside a lone folder, where go:embed leaves it.
func NewFiles(root fs.FS) (*Files, error) {
	if folder, found := wasm.FolderWith(root, index); found {
		return &Files{root: folder, packed: map[string]asset{}}, nil
	}
	return nil, errors.New("server.Web.Page has no index.html; embed the folder that holds it, as in //go:embed page")
}

// ServeHTTP lists no folder, and serves nothing whose name begins with a dot.
func (f *Files) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" {
		name = index
	}
	info, err := fs.Stat(f.root, name)
	switch {
	case err != nil || !info.Mode().IsRegular() || strings.Contains("/"+name, "/."):
		http.NotFound(w, r)
	case textType(name) == "" || info.Size() > maxCompressed:
		allowSlowDownload(w)
		http.ServeFileFS(w, r, f.root, name)
	default:
		f.serveText(w, r, name)
	}
}

func (f *Files) serveText(w http.ResponseWriter, r *http.Request, name string) {
	plain, err := fs.ReadFile(f.root, name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	tag := tagOf(plain)
	f.mu.Lock()
	if f.packed[name].tag != tag {
		f.packed[name] = asset{textType(name), tag, wasm.Compress(plain)}
	}
	found := f.packed[name]
	f.mu.Unlock()
	found.serve(w, r)
}

// textType does not ask the system, since a Windows registry may call JavaScript plain text.
func textType(name string) string {
	switch path.Ext(name) {
	case ".html":
		return "text/html; charset=utf-8"
	case ".js", ".mjs":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".json":
		return "application/json"
	case ".svg":
		return "image/svg+xml"
	}
	return ""
}

// An asset is a compressed file.
type asset struct {
	contentType, tag string
	packed           []byte
}

func tagOf(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf(`W/"%x"`, sum[:12])
}

func (a asset) serve(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Type", a.contentType)
	header.Set("X-Content-Type-Options", "nosniff")
	// A browser keeps the file but asks each time, so that a reload always finds a new client.
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", a.tag)
	header.Add("Vary", "Accept-Encoding")
	allowSlowDownload(w)
	switch {
	case r.Header.Get("If-None-Match") == a.tag:
		w.WriteHeader(http.StatusNotModified)
	case strings.Contains(r.Header.Get("Accept-Encoding"), "gzip"):
		header.Set("Content-Encoding", "gzip")
		header.Set("Content-Length", fmt.Sprint(len(a.packed)))
		_, _ = w.Write(a.packed)
	default:
		if plain, err := gzip.NewReader(bytes.NewReader(a.packed)); err == nil {
			_, _ = io.Copy(w, plain)
		}
	}
}

func allowSlowDownload(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(downloadTime))
}
