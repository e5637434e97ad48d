package wasm

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

// maxCached bounds the cache, in clients of about 2 MB. Each edit to a game makes another.
const maxCached = 12

// A cache is a folder with one for each client. It is empty where the user has no cache folder. A cache
// that cannot be written only costs time, so its errors are ignored.
type cache string

func openCache() cache {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return cache(filepath.Join(dir, "retick", "wasm"))
}

func (c cache) get(key string) (Client, bool) {
	if c == "" {
		return Client{}, false
	}
	dir, now := filepath.Join(string(c), key), time.Now()
	_ = os.Chtimes(dir, now, now) // for prune
	client, err := Read(os.DirFS(dir))
	return client, err == nil
}

// put renames a finished folder into place, since other servers may be reading or writing the same one.
func (c cache) put(key string, client Client) {
	if c == "" || os.MkdirAll(string(c), 0o755) != nil {
		return
	}
	draft, err := os.MkdirTemp(string(c), "draft-")
	if err != nil {
		return
	}
	if client.Write(draft) != nil || os.Rename(draft, filepath.Join(string(c), key)) != nil {
		_ = os.RemoveAll(draft)
	}
	c.prune()
}

// prune keeps the clients that were used last.
func (c cache) prune() {
	entries, _ := os.ReadDir(string(c))
	var folders []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			folders = append(folders, info)
		}
	}
	slices.SortFunc(folders, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range folders[min(len(folders), maxCached):] {
		_ = os.RemoveAll(filepath.Join(string(c), old.Name()))
	}
}
