package savefile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/retick/retick/internal/state/codec"
)

const (
	// The prefix keeps a session from having a name that Windows reserves.
	sessionPrefix, sessionSuffix = "session-", ".save"
	temporaryPrefix              = ".unfinished-save-"
)

// A Folder is locked against other servers until it is closed, or the process dies.
type Folder struct {
	dir  string
	lock *flock.Flock
}

// Open makes the folder if need be, and clears away the files that a crash left unfinished.
func Open(dir string) (*Folder, error) {
	f := &Folder{dir, flock.New(filepath.Join(dir, "server.lock"))}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the folder for saved sessions: %w", err)
	}
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("cannot lock the folder for saved sessions: %w", err)
	case !locked:
		return nil, fmt.Errorf("another server keeps its sessions in %s; wait until it has stopped, or use another folder", dir)
	}
	unfinished, _ := f.list(temporaryPrefix, "") // Sessions reports the error
	for _, name := range unfinished {
		_ = os.Remove(filepath.Join(dir, name)) // it only takes room
	}
	return f, nil
}

// Close frees the folder.
func (f *Folder) Close() { _ = f.lock.Unlock() }

func (f *Folder) list(prefix, suffix string) (names []string, err error) {
	entries, err := os.ReadDir(f.dir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
			names = append(names, name)
		}
	}
	return names, err
}

// Sessions names those that have a file.
func (f *Folder) Sessions() (sessions []string, err error) {
	names, err := f.list("", sessionSuffix)
	for _, name := range names {
		file := File(filepath.Join(f.dir, name))
		session, _ := url.PathUnescape(strings.TrimSuffix(strings.TrimPrefix(name, sessionPrefix), sessionSuffix))
		if session == "" || f.Session(session) != file {
			return nil, file.Refuse(errors.New("no session has a file of that name"))
		}
		sessions = append(sessions, session)
	}
	return sessions, err
}

// Session is the file of one. Capitals are escaped too, since some file systems ignore case.
func (f *Folder) Session(session string) File {
	name := []byte(sessionPrefix)
	for _, c := range []byte(session) {
		if c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '-' || c == '_' {
			name = append(name, c)
		} else {
			name = fmt.Appendf(name, "%%%02X", c)
		}
	}
	return File(filepath.Join(f.dir, string(name)+sessionSuffix))
}

// Keys is the file of those that the server made for itself.
func (f *Folder) Keys() File { return File(filepath.Join(f.dir, "server.keys")) }

// A File is the path of one in a Folder.
type File string

// Refuse is the error for a file that the server cannot start from.
func (f File) Refuse(cause error) error {
	return fmt.Errorf("cannot resume from %s: %w. The file is unchanged; to start without it, move it out of the folder", f, cause)
}

// Read checks the file, and returns its contents.
func (f File) Read() (*codec.Reader, error) {
	contents, err := os.ReadFile(string(f))
	if err != nil {
		return nil, err
	}
	return unseal(contents)
}

// Write replaces the file, or else leaves it as it was. Only its owner can read it.
func (f File) Write(w *codec.Writer) error {
	contents, err := seal(w)
	if err != nil {
		return err
	}
	err = f.replace(contents)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = &fs.PathError{Op: cause.Op, Path: string(f), Err: cause.Err} // and not a temporary name, new each time
	}
	return err
}

func (f File) replace(contents []byte) error {
	temporary, err := os.CreateTemp(filepath.Dir(string(f)), temporaryPrefix)
	if err != nil {
		return err
	}
	_, err = temporary.Write(contents)
	if err = cmp.Or(err, temporary.Sync(), temporary.Close()); err == nil {
		err = os.Rename(temporary.Name(), string(f))
	}
	if err != nil {
		_ = os.Remove(temporary.Name()) // or else the next Open does
	}
	return f.commit(err)
}

// Remove deletes the file, if there is one.
func (f File) Remove() error { return f.commit(unlessAbsent(os.Remove(string(f)))) }

// SetAside renames the file, if there is one, so that it is kept but not resumed.
func (f File) SetAside(now time.Time) error {
	return f.commit(unlessAbsent(os.Rename(string(f), string(f)+".failed-"+now.UTC().Format("20060102-150405.000"))))
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// commit makes a change to the folder outlast a loss of power, unless it has failed. Windows cannot sync a folder.
func (f File) commit(failure error) error {
	if failure != nil || runtime.GOOS == "windows" {
		return failure
	}
	dir, err := os.Open(filepath.Dir(string(f)))
	if err != nil {
		return err
	}
	return cmp.Or(dir.Sync(), dir.Close())
}
