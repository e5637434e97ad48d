package server

import (
	"errors"
	"fmt"
	"time"

	"github.com/retick/retick/internal/recording"
)

// diskPatience is how long a session that has ended waits for its recording to be written.
const diskPatience = 5 * time.Second

// A recorder writes a session to files, and logs what becomes of that. Until it is started it does nothing.
type recorder struct {
	out   *recording.Recorder
	match *match
	// path is that of the latest file.
	path string
	// reported is set once its failure is in the log.
	reported bool
}

// start fails only for the server's first session, where it means that the folder is wrong. Later a
// match goes on without.
func (r *recorder) start(folder *recording.Folder, m *match) (err error) {
	if folder.Dir == "" {
		return nil
	}
	header := recording.HeaderOf(m.name, m.core.Config().Version, m.core.Game())
	header.Started = time.Now().UTC().Truncate(time.Millisecond)
	r.match = m
	switch r.out, err = recording.NewRecorder(folder.Create, header); {
	case err != nil && m.route == 1:
		return err
	case err != nil:
		m.log.Error("the session is not recorded", "error", err.Error())
		m.core.Record(recording.Stopped{})
		return nil
	}
	m.core.Record(r.out)
	r.check()
	return nil
}

func (r *recorder) check() {
	if r.out == nil {
		return
	}
	if path := r.out.Path(); path != r.path {
		r.path = path
		r.match.log.Info("recording", "file", path)
	}
	if !r.reported && r.out.Err() != nil {
		r.reported = true
		r.match.log.Error("the recording has stopped; what was written can be read", "file", r.path, "error", r.out.Err().Error())
	}
}

func (r *recorder) finish() {
	if r.out != nil {
		_ = r.out.Close(r.failure(), diskPatience) // the check logs it
		r.check()
	}
}

// failure is the tick that the game did not get through, if that is why the match has ended.
func (r *recorder) failure() *recording.Failure {
	g, cause := r.match.core.Game(), r.match.err
	if !g.Running() {
		return nil
	}
	reason := cause.Error()
	if c, panicked := errors.AsType[*crash](cause); panicked {
		reason = fmt.Sprint("panic: ", c.cause) // the log has the stack
	}
	return &recording.Failure{Tick: g.Now(), Turn: g.Turn(), Reason: reason}
}
