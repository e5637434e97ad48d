package wasm

import "io/fs"

// FolderWith goes down through lone folders, as go:embed leaves them, to the one that holds a file. If there is
// none, it returns the root and false.
func FolderWith(root fs.FS, file string) (fs.FS, bool) {
	const deepest = 8
	folder := root
	for range deepest {
		if _, err := fs.Stat(folder, file); err == nil {
			return folder, true
		}
		entries, err := fs.ReadDir(folder, ".")
		if err != nil || len(entries) != 1 || !entries[0].IsDir() {
			break
		}
		if folder, err = fs.Sub(folder, entries[0].Name()); err != nil {
			break
		}
	}
	return root, false
}
