package recording_test

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/testkit/sim"
)

// A disk takes a number of writes, and then does what its trouble says.
type disk struct {
	bytes.Buffer
	writes  int
	trouble func() error
	closed  bool
}

func (d *disk) Write(p []byte) (int, error) {
	if d.writes--; d.writes < 0 {
		if err := d.trouble(); err != nil {
			return 0, err
		}
	}
	return d.Buffer.Write(p)
}

func (d *disk) Close() error {
	d.closed = true
	return nil
}

func (d *disk) Name() string { return "cup.retick" }

func (d *disk) Full() bool { return false }

const patience = time.Minute

func record(t *testing.T, d *disk) (*sim.Sim, *recording.Recorder) {
	t.Helper()
	s, err := sim.New(sim.Config{Session: session.Config{Setup: benchmark.WithProps(arena.Setup, 20)}})
	require.NoError(t, err)
	create := func(string, time.Time) (recording.File, error) { return d, nil }
	recorder, err := recording.NewRecorder(create, recording.HeaderOf("cup", s.Session.Config().Version, s.Session.Game()))
	require.NoError(t, err)
	s.Session.Record(recorder)
	return s, recorder
}

func TestRecorderCompletesItsFile(t *testing.T) {
	d := &disk{writes: 100}
	s, recorder := record(t, d)
	s.RunTicks(50)
	require.NoError(t, recorder.Close(nil, patience))

	r := open(t, d.Bytes())
	assert.True(t, d.closed)
	assert.False(t, r.Truncated)
	assert.Equal(t, "cup", r.Session)
	assert.Len(t, contents(r, 0), 50)
}

func TestFullDiskStopsTheRecordingAndNotTheMatch(t *testing.T) {
	d := &disk{writes: 3, trouble: func() error { return syscall.ENOSPC }}
	s, recorder := record(t, d)
	s.RunTicks(70)
	require.Eventually(t, func() bool { return recorder.Err() != nil }, patience, time.Millisecond)
	s.RunTicks(30)

	assert.Equal(t, int64(100), s.Session.Status().Tick)
	assert.Equal(t, uint64(1), s.Session.Status().RecordingsStopped)
	require.ErrorIs(t, recorder.Close(nil, patience), syscall.ENOSPC)
	r := open(t, d.Bytes())
	assert.True(t, r.Truncated)
	assert.Equal(t, history.Tick(40), r.Last())
}

func TestDiskThatHangsNeverHoldsUpATick(t *testing.T) {
	var hanging sync.WaitGroup
	hanging.Add(1)
	d := &disk{trouble: func() error { hanging.Wait(); return nil }}
	s, recorder := record(t, d)
	s.RunTicks(1000)
	assert.Equal(t, uint64(1), s.Session.Status().RecordingsStopped)
	require.ErrorIs(t, recorder.Err(), recording.ErrSlow)

	// What was queued still reaches the disk, if that wakes up.
	hanging.Done()
	require.ErrorIs(t, recorder.Close(nil, patience), recording.ErrSlow)
	r := open(t, d.Bytes())
	assert.True(t, r.Truncated)
	assert.Len(t, contents(r, 0), 100)
}

func TestExistingFileIsNeverOverwritten(t *testing.T) {
	dir, started := filepath.Join(t.TempDir(), "new", "folder"), time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	for _, want := range []string{"cup-20300102-030405.retick", "cup-20300102-030405-2.retick"} {
		file, err := recording.Create(dir, "cup", started)
		require.NoError(t, err)
		_, err = file.WriteString(want)
		require.NoError(t, err)
		require.NoError(t, file.Close())
		assert.Equal(t, want, filepath.Base(file.Name()))
	}
	first, err := os.ReadFile(filepath.Join(dir, "cup-20300102-030405.retick"))
	require.NoError(t, err)
	assert.Equal(t, "cup-20300102-030405.retick", string(first))
}

func TestSessionNameCannotLeaveTheFolder(t *testing.T) {
	for _, name := range []string{"", "..", "../x", "a/b", "/etc/x"} {
		_, err := recording.Create(t.TempDir(), name, time.Now())
		assert.ErrorContains(t, err, "cannot be part of a file's", name)
	}
}
