package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/tick/stream"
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

// ErrSlow stops a recording whose disk cannot keep up.
var ErrSlow = errors.New("the disk is too slow")

// backlog is how far the disk may fall behind before the recording stops.
const backlog = 5 * time.Second

// A Recorder records a session and never makes it wait: the tick only copies into a frame, and a goroutine
// of the recorder's codes and writes it.
type Recorder struct {
	// free and full have room for every frame that there will be.
	free, full chan *stream.RecordedFrame
	made       int
	failure    atomic.Pointer[error]
	done       chan struct{}
}

// NewRecorder starts to record into a file, which it closes in the end.
func NewRecorder(file io.WriteCloser, header Header) *Recorder {
	room := int(header.Rate().Ticks(backlog))
	r := &Recorder{free: make(chan *stream.RecordedFrame, room), full: make(chan *stream.RecordedFrame, room), done: make(chan struct{})}
	go func() {
		defer close(r.done)
		r.fail(cmp.Or(r.write(file, header), file.Close()))
	}()
	return r
}

func (r *Recorder) write(file io.Writer, header Header) error {
	w, err := NewWriter(file, header)
	if err != nil {
		return err
	}
	for frame := range r.full {
		if w.Keep(frame); w.Err() != nil {
			return w.Err()
		}
		r.free <- frame
	}
	if r.Err() != nil {
		// With no end the file says that it is truncated, which it is.
		w.flush()
		return w.Err()
	}
	return w.Close()
}

func (r *Recorder) fail(err error) {
	if err != nil {
		r.failure.CompareAndSwap(nil, &err)
	}
}

// Err says why the recording has stopped, or is nil.
func (r *Recorder) Err() error {
	if err := r.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Blank returns a frame to fill, or nil once the recording has stopped.
func (r *Recorder) Blank() *stream.RecordedFrame {
	if r.Err() != nil {
		return nil
	}
	select {
	case frame := <-r.free:
		return frame
	default:
	}
	if r.made == cap(r.full) {
		r.fail(fmt.Errorf("%w: it is %v behind", ErrSlow, backlog))
		return nil
	}
	r.made++
	return &stream.RecordedFrame{}
}

// Keep queues a frame that Blank gave.
func (r *Recorder) Keep(frame *stream.RecordedFrame) { r.full <- frame }

// Close finishes the file, but waits only so long for a disk that hangs. It returns Err.
func (r *Recorder) Close(patience time.Duration) error {
	close(r.full)
	select {
	case <-r.done:
	case <-time.After(patience):
		r.fail(fmt.Errorf("%w: it had not finished after %v", ErrSlow, patience))
	}
	return r.Err()
}

// Stopped stands in for a recorder that could not begin, which a session counts like one that stopped.
type Stopped struct{}

// Blank returns nil.
func (Stopped) Blank() *stream.RecordedFrame { return nil }

// Keep is never called.
func (Stopped) Keep(*stream.RecordedFrame) {}
