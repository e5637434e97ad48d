package recording

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// Create makes a new file for a session in a folder, which it makes if it must. It never opens one that exists.
func Create(dir, session string, started time.Time) (*os.File, error) {
	if !filepath.IsLocal(session) || filepath.Base(session) != session {
		return nil, fmt.Errorf("the session's name %q cannot be part of a file's", session)
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, fmt.Errorf("making the folder for recordings: %w", err)
	}
	stem := filepath.Join(dir, session+started.UTC().Format("-20060102-150405"))
	for name, n := stem, 2; ; name, n = fmt.Sprintf("%s-%d", stem, n), n+1 {
		// The file holds what players may not know: accounts, hidden state and the server's random seed.
		file, err := os.OpenFile(name+Extension, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
		if err == nil {
			return file, nil
		}
		if !errors.Is(err, fs.ErrExist) || n > 1000 {
			return nil, fmt.Errorf("making a recording: %w", err)
		}
	}
}

// maxFileBytes is the size at which a session goes on in a new file.
const maxFileBytes = 256 << 20

// ErrNoRoom stops a recording that cannot keep to its folder's limit.
var ErrNoRoom = errors.New("the limit on recordings is too small for the sessions that are running")

// A Folder is where a server's sessions are recorded. Any goroutine may use it.
type Folder struct {
	Dir string
	// Limit is the most bytes that the recordings directly in it may take, or zero for no limit.
	Limit int64

	mu   sync.Mutex
	open map[string]bool // the files that are being written, by name
	// room is what may be written before the folder must be measured again.
	room int64
}

// Create makes a new file for a session.
func (f *Folder) Create(session string, started time.Time) (File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	file, err := Create(f.Dir, session, started)
	if err != nil {
		return nil, err
	}
	if f.open == nil {
		f.open = map[string]bool{}
	}
	f.open[filepath.Base(file.Name())] = true
	return &folderFile{File: file, folder: f}, nil
}

// makeRoom needs the lock. It deletes the oldest finished recordings until some more bytes fit.
func (f *Folder) makeRoom(bytes int64) error {
	entries, err := os.ReadDir(f.Dir)
	if err != nil {
		return err
	}
	var finished []fs.FileInfo
	room, spare := f.Limit, int64(0)
	for _, entry := range entries {
		// The listing's own sizes can be stale on Windows.
		info, err := os.Lstat(filepath.Join(f.Dir, entry.Name()))
		if err != nil || !info.Mode().IsRegular() || filepath.Ext(entry.Name()) != Extension {
			continue
		}
		if room -= info.Size(); !f.open[entry.Name()] {
			finished, spare = append(finished, info), spare+info.Size()
		}
	}
	if room+spare < bytes {
		return ErrNoRoom
	}
	slices.SortStableFunc(finished, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for ; room < bytes; finished = finished[1:] {
		if err := os.Remove(filepath.Join(f.Dir, finished[0].Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("making room for a recording: %w", err)
		}
		room += finished[0].Size()
	}
	f.room = room
	return nil
}

type folderFile struct {
	*os.File
	folder *Folder
	size   int64
}

func (file *folderFile) Write(p []byte) (int, error) {
	f, bytes := file.folder, int64(len(p))
	if file.size += bytes; f.Limit == 0 {
		return file.File.Write(p)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if bytes > f.room {
		if err := f.makeRoom(bytes); err != nil {
			return 0, err
		}
	}
	f.room -= bytes
	return file.File.Write(p)
}

// Full keeps the open files to about a quarter of the limit, since only finished ones can be deleted.
func (file *folderFile) Full() bool {
	f := file.folder
	f.mu.Lock()
	defer f.mu.Unlock()
	return file.size >= maxFileBytes || f.Limit > 0 && file.size >= f.Limit/int64(4*len(f.open))
}

func (file *folderFile) Close() error {
	file.folder.mu.Lock()
	defer file.folder.mu.Unlock()
	delete(file.folder.open, filepath.Base(file.Name()))
	return file.File.Close()
}
