package inspector

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/internal/recording"
)

const (
	maxListed  = 500
	maxEntries = 20_000
	maxCached  = 4
)

// Recordings is the files on offer. It reads one at a time, and keeps no file open between requests.
type Recordings struct {
	dir string
	// only is the one file on offer, if it is not the whole folder.
	only string
	// turn holds the cached ones while no request has them.
	turn chan map[string]*openRecording
}

// An openRecording reads through whichever file the present request has opened.
type openRecording struct {
	*recordingSource
	file *os.File
	info fs.FileInfo
}

func (s *openRecording) ReadAt(p []byte, offset int64) (int, error) { return s.file.ReadAt(p, offset) }

// Folder offers the recordings that lie directly in a folder. Links are not followed.
func Folder(dir string) *Recordings {
	s := &Recordings{dir: dir, turn: make(chan map[string]*openRecording, 1)}
	s.turn <- map[string]*openRecording{}
	return s
}

// File offers one recording, whatever its name. It fails if nothing of it can be read.
func File(path string) (*Recordings, error) {
	_, file, err := recording.Open(path)
	if err != nil {
		return nil, err
	}
	_ = file.Close() // it was only read
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	s := Folder(filepath.Dir(path))
	s.only = filepath.Base(path)
	return s, nil
}

func (s *Recordings) offers(name string) bool {
	if s.only != "" {
		return name == s.only
	}
	return strings.HasSuffix(name, recording.Extension) && filepath.IsLocal(name) && filepath.Base(name) == name
}

type listed struct {
	Name     string    `json:"name"`
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified"`
}

// list gives the newest first. A folder that cannot be read has none.
func (s *Recordings) list() []listed {
	files := []listed{}
	if s == nil {
		return files
	}
	for _, name := range s.names() {
		if info, err := os.Lstat(filepath.Join(s.dir, name)); err == nil && info.Mode().IsRegular() {
			files = append(files, listed{name, info.Size(), info.ModTime()})
		}
	}
	slices.SortFunc(files, func(a, b listed) int { return b.Modified.Compare(a.Modified) })
	return files[:min(len(files), maxListed)]
}

func (s *Recordings) names() []string {
	if s.only != "" {
		return []string{s.only}
	}
	dir, err := os.Open(s.dir)
	if err != nil {
		return nil
	}
	defer func() { _ = dir.Close() }() // it was only read
	names, _ := dir.Readdirnames(maxEntries)
	return slices.DeleteFunc(names, func(name string) bool { return !s.offers(name) })
}

func (s *Recordings) open(name string) (*os.File, error) {
	if s == nil || !s.offers(name) {
		return nil, fs.ErrNotExist
	}
	// A pipe could keep even Open waiting. The root is for a link that is swapped in after this check.
	if info, err := os.Lstat(filepath.Join(s.dir, name)); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return os.OpenInRoot(s.dir, name)
}

// use lends out a recording. With fresh, one that has grown or changed since it was first read is read anew.
func (s *Recordings) use(ctx context.Context, name string, fresh bool, borrow func(source) error) error {
	file, err := s.open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return refusef(http.StatusNotFound, "there is no recording of that name")
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	select {
	case cached := <-s.turn:
		defer func() { s.turn <- cached }()
		t, err := load(cached, name, file, fresh)
		if err != nil {
			return err
		}
		return borrow(t)
	case <-ctx.Done():
		return busy()
	}
}

func load(cached map[string]*openRecording, name string, file *os.File, fresh bool) (*recordingSource, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if s := cached[name]; s != nil && (!fresh || s.info.Size() == info.Size() && s.info.ModTime().Equal(info.ModTime())) {
		s.file = file
		return s.recordingSource, nil
	}
	if delete(cached, name); len(cached) == maxCached {
		clear(cached)
	}
	s := &openRecording{file: file, info: info}
	reader, err := recording.NewReader(s, info.Size())
	if err != nil {
		return nil, refusal{http.StatusUnprocessableEntity, err}
	}
	s.recordingSource, cached[name] = newRecordingSource(reader), s
	return s.recordingSource, nil
}
