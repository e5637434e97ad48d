package recording

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/stream"
)

// A File is one of a session's recordings, while it is written.
type File interface {
	io.WriteCloser
	Name() string
	// Full reports whether it is time for the next.
	Full() bool
}

// CreateFunc makes the next file of a session.
type CreateFunc func(session string, started time.Time) (File, error)

// idleTime is how long a session is recorded with no player and no input. Its ticks then follow from the last, and
// Verify can make them again.
const idleTime = time.Minute

// A series writes one session into one file after another. It begins a new one when the last is full, and when play
// resumes after the session was idle. Each file names the one before it, and can be read without it.
type series struct {
	create CreateFunc
	header Header
	writer *Writer
	// file is nil while the session is idle. path is that of the latest, and any goroutine may read it.
	file File
	path atomic.Pointer[string]
	// present is the joins of the players who have not left. A new file repeats them, so that it knows their names.
	present []game.Change
	idle    history.Tick
}

func (s *series) use(file File) {
	s.file = file
	s.path.Store(new(file.Name()))
}

func (s *series) keep(f *stream.RecordedFrame) error {
	if s.idle++; len(f.Viewpoints)+len(f.Turn.Changes)+len(f.Turn.Messages)+len(f.Turn.Replies) > 0 || f.Turn.End != 0 {
		s.idle = 0
	}
	if s.idle > s.header.Rate().Ticks(idleTime) {
		defer s.writer.skip(f)
		return s.finish(true)
	}
	changes := f.Turn.Changes
	// A file gets one segment at least, however large its header is.
	if s.file == nil || s.writer.ticks == 0 && s.writer.owed == 0 && f.Tick > s.header.Start+1 && s.file.Full() {
		if err := s.next(f.Tick - 1); err != nil {
			return err
		}
		f.Turn.Changes = slices.Concat(s.present, changes)
	}
	for _, change := range changes {
		switch change.Kind {
		case game.Join:
			s.present = append(s.present, change)
		case game.Leave:
			s.present = slices.DeleteFunc(s.present, func(join game.Change) bool { return join.Player == change.Player })
		}
	}
	s.writer.Keep(f)
	return s.writer.Err()
}

// next begins a file whose first tick follows start.
func (s *series) next(start history.Tick) error {
	if err := s.finish(true); err != nil {
		return err
	}
	h := &s.header
	h.Start, h.Started, h.Previous = start, time.Now().UTC().Truncate(time.Millisecond), filepath.Base(*s.path.Load())
	file, err := s.create(h.Session, h.Started)
	if err != nil {
		return err
	}
	s.use(file)
	return s.writer.begin(file, *h)
}

func (s *series) fail(failure *Failure) error {
	if s.file == nil {
		if err := s.next(failure.Tick - 1); err != nil {
			return err
		}
	}
	s.writer.Fail(failure)
	return s.writer.Err()
}

// finish closes the open file, if there is one. One that is not complete gets no end, and so says that it is truncated.
func (s *series) finish(complete bool) error {
	file := s.file
	if file == nil {
		return nil
	}
	if s.file = nil; complete {
		return cmp.Or(s.writer.Close(), file.Close())
	}
	s.writer.flush()
	return cmp.Or(s.writer.Err(), file.Close())
}

// Earlier returns the paths of the files that the session was recorded to before this one, oldest first. It fails
// unless all are there and complete.
func (r *Reader) Earlier() (paths []string, err error) {
	for later := r; later.Previous != ""; {
		path := filepath.Join(r.dir, later.Previous)
		earlier, file, err := Open(path)
		if err != nil {
			return nil, err
		}
		_ = file.Close() // it was only read
		// The first ticks fall strictly, so no ring of files can hold this loop.
		if earlier.Truncated || earlier.Damage() != nil || earlier.Secret != r.Secret || earlier.Last() > later.Start || earlier.Start >= later.Start {
			return nil, fmt.Errorf("%s is incomplete, or is of another session", path)
		}
		later, paths = earlier, append(paths, path)
	}
	slices.Reverse(paths)
	return paths, nil
}
