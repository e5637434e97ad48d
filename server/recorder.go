package server

import (
	"log/slog"
	"time"

	"github.com/retick/retick/internal/recording"
)

// diskPatience is how long a session that has ended waits for its recording to be written.
const diskPatience = 5 * time.Second

// A recorder writes a session to a file, and logs what becomes of that. Until it is started it does nothing.
type recorder struct {
	out  *recording.Recorder
	log  *slog.Logger
	path string
	// reported is set once its failure is in the log.
	reported bool
}

// start fails only for the server's first session, where it means that the folder is wrong. Later a
// match goes on without.
func (r *recorder) start(dir string, m *match) error {
	if dir == "" {
		return nil
	}
	header := recording.HeaderOf(m.name, m.core.Config().Version, m.core.Game())
	header.Started = time.Now().UTC().Truncate(time.Millisecond)
	file, err := recording.Create(dir, m.name, header.Started)
	switch {
	case err != nil && m.route == 1:
		return err
	case err != nil:
		m.log.Error("the session is not recorded", "error", err.Error())
		m.core.Record(recording.Stopped{})
		return nil
	}
	r.out, r.log, r.path = recording.NewRecorder(file, header), m.log, file.Name()
	m.core.Record(r.out)
	m.log.Info("recording", "file", r.path)
	return nil
}

func (r *recorder) check() {
	if r.out != nil && !r.reported && r.out.Err() != nil {
		r.reported = true
		r.log.Error("the recording has stopped; what was written can be read", "file", r.path, "error", r.out.Err().Error())
	}
}

func (r *recorder) finish() {
	if r.out != nil {
		_ = r.out.Close(diskPatience) // the check logs it
		r.check()
	}
}
