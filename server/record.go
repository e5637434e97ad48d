package server

import (
	"time"

	"github.com/retick/retick/internal/recording"
)

// diskPatience is how long a session that has ended waits for its recording to be written.
const diskPatience = 5 * time.Second

// tape is a match's recording, if it has one.
type tape struct {
	recorder *recording.Recorder
	path     string
	// reported is set once its failure is in the log.
	reported bool
}

// startRecording fails only for the server's first session, where it means that the folder is wrong. Later a
// match goes on without.
func (m *match) startRecording() error {
	dir := m.server.config.RecordDir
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
	m.tape = tape{recorder: recording.NewRecorder(file, header), path: file.Name()}
	m.core.Record(m.tape.recorder)
	m.log.Info("recording", "file", m.tape.path)
	return nil
}

func (m *match) checkRecording() {
	if t := &m.tape; t.recorder != nil && !t.reported && t.recorder.Err() != nil {
		t.reported = true
		m.log.Error("the recording has stopped; what was written can be read", "file", t.path, "error", t.recorder.Err().Error())
	}
}

func (m *match) finishRecording() {
	if m.tape.recorder != nil {
		_ = m.tape.recorder.Close(diskPatience) // the check logs it
		m.checkRecording()
	}
}
