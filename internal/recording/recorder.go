package recording

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/tick/stream"
)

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
	files      series
	// gameFailure is set before full is closed.
	gameFailure *Failure
}

// NewRecorder makes a session's first file, and starts to record.
func NewRecorder(create CreateFunc, header Header) (*Recorder, error) {
	file, err := create(header.Session, header.Started)
	if err != nil {
		return nil, err
	}
	room := int(header.Rate().Ticks(backlog))
	r := &Recorder{free: make(chan *stream.RecordedFrame, room), full: make(chan *stream.RecordedFrame, room), done: make(chan struct{})}
	r.files.create, r.files.header = create, header
	r.files.use(file)
	go func() {
		defer close(r.done)
		r.fail(r.write())
		r.fail(r.files.finish(r.Err() == nil))
	}()
	return r, nil
}

func (r *Recorder) write() (err error) {
	if r.files.writer, err = NewWriter(r.files.file, r.files.header); err != nil {
		return err
	}
	for frame := range r.full {
		if err := r.files.keep(frame); err != nil {
			return err
		}
		r.free <- frame
	}
	if r.gameFailure != nil && r.Err() == nil {
		return r.files.fail(r.gameFailure)
	}
	return nil
}

// Path is that of the latest file.
func (r *Recorder) Path() string { return *r.files.path.Load() }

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

// Close finishes the file, but waits only so long for a disk that hangs. The failure is nil unless the game failed
// in a tick. It returns Err.
func (r *Recorder) Close(failure *Failure, patience time.Duration) error {
	r.gameFailure = failure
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
