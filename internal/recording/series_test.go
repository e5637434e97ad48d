package recording_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/recording/replay"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/tick/stream"
)

var arenaWithProps = benchmark.WithProps(arena.Setup, 100)

// A studio records one session into a folder.
type studio struct {
	*sim.Sim
	t        *testing.T
	folder   *recording.Folder
	recorder *recording.Recorder
}

// patient makes a session on the virtual clock wait for the disk, which a real one would outrun.
type patient struct{ *recording.Recorder }

func (p patient) Blank() *stream.RecordedFrame {
	for p.Backlog() > 10 && p.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	return p.Recorder.Blank()
}

func newStudio(t *testing.T, folder *recording.Folder) *studio {
	s, err := sim.New(sim.Config{Session: session.Config{Setup: arenaWithProps, Version: arena.Version}})
	require.NoError(t, err)
	recorder, err := recording.NewRecorder(folder.Create, recording.HeaderOf("main", arena.Version, s.Session.Game()))
	require.NoError(t, err)
	s.Session.Record(patient{recorder})
	return &studio{s, t, folder, recorder}
}

func (s *studio) join(name string) *sim.Client {
	c, err := s.Join(sim.ClientConfig{Data: name})
	require.NoError(s.t, err)
	return c
}

// files returns the folder's recordings, and their size in all.
func (s *studio) files() (paths []string, bytes int64) {
	paths, err := filepath.Glob(filepath.Join(s.folder.Dir, "*"+recording.Extension))
	require.NoError(s.t, err)
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			bytes += info.Size()
		}
	}
	return paths, bytes
}

// finish ends the recording, and opens its last file.
func (s *studio) finish() *recording.Reader {
	require.NoError(s.t, s.recorder.Close(nil, time.Minute))
	r, file, err := recording.Open(s.recorder.Path())
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = file.Close() })
	return r
}

func TestEmptySessionIsNotWrittenAndStillVerifies(t *testing.T) {
	s := newStudio(t, &recording.Folder{Dir: t.TempDir()})
	s.RunTicks(4000)
	s.join("Ada")
	s.RunTicks(100)
	last := s.finish()

	paths, _ := s.files()
	require.Len(t, paths, 2)
	first, file, err := recording.Open(filepath.Join(s.folder.Dir, last.Previous))
	require.NoError(t, err)
	assert.Equal(t, 1200, replay.Describe(first).Ticks, "a minute")
	assert.False(t, first.Truncated)
	require.NoError(t, file.Close())
	assert.InDelta(t, 100, replay.Describe(last).Ticks, 5)

	result, err := replay.Verify(t.Context(), last, arenaWithProps, arena.Version)
	require.NoError(t, err)
	assert.Nil(t, result.FirstDivergence)
	assert.Equal(t, 4100, result.Ticks)
}

func TestFullFileIsFollowedByOneThatKnowsThePlayers(t *testing.T) {
	s := newStudio(t, &recording.Folder{Dir: t.TempDir(), Limit: 200_000})
	s.join("Ada")
	gone := s.join("Bob")
	s.RunTicks(20)
	require.NoError(t, gone.Close())
	for paths, _ := s.files(); len(paths) < 3; paths, _ = s.files() {
		require.Less(t, int(s.Session.Game().Now()), 20_000, "no new file was begun")
		s.RunTicks(20)
	}
	last := s.finish()

	info := replay.Describe(last)
	require.Len(t, info.Roster, 1)
	assert.Equal(t, "Ada", info.Roster[0].Data)
	result, err := replay.Verify(t.Context(), last, arenaWithProps, arena.Version)
	require.NoError(t, err)
	assert.Nil(t, result.FirstDivergence)
	assert.EqualValues(t, s.Session.Game().Now(), result.Ticks)

	require.NoError(t, os.Remove(filepath.Join(s.folder.Dir, last.Previous)))
	_, err = replay.Verify(t.Context(), last, arenaWithProps, arena.Version)
	require.ErrorIs(t, err, replay.ErrIncomplete)
	assert.ErrorContains(t, err, last.Previous)
}

func TestLimitHoldsByDeletingTheOldestRecordingsAndNothingElse(t *testing.T) {
	folder := &recording.Folder{Dir: t.TempDir(), Limit: 150_000}
	old, notes := filepath.Join(folder.Dir, "old"+recording.Extension), filepath.Join(folder.Dir, "notes.txt")
	for _, path := range []string{old, notes} {
		require.NoError(t, os.WriteFile(path, make([]byte, 100_000), 0o600))
	}
	sessions := []*studio{newStudio(t, folder), newStudio(t, folder)}
	var seen []string
	for _, s := range sessions {
		s.join("Ada")
	}
	for len(seen) < 20 {
		for _, s := range sessions {
			s.RunTicks(20)
			require.NoError(t, s.recorder.Err())
			require.Less(t, int(s.Session.Game().Now()), 20_000, "no new file was begun")
			if !slices.Contains(seen, s.recorder.Path()) {
				seen = append(seen, s.recorder.Path())
			}
		}
	}
	for _, s := range sessions {
		assert.Equal(t, s.Session.Game().Now(), s.finish().Last())
	}
	_, bytes := sessions[0].files()
	assert.LessOrEqual(t, bytes, folder.Limit)
	assert.Greater(t, bytes, folder.Limit/2)
	assert.NoFileExists(t, old)
	assert.FileExists(t, notes)
}

func TestLimitThatNoFileFitsStopsTheRecordingAndDeletesNothing(t *testing.T) {
	folder := &recording.Folder{Dir: t.TempDir(), Limit: 1000}
	old := filepath.Join(folder.Dir, "old"+recording.Extension)
	require.NoError(t, os.WriteFile(old, []byte("kept"), 0o600))
	require.ErrorIs(t, newStudio(t, folder).recorder.Close(nil, time.Minute), recording.ErrNoRoom)
	assert.FileExists(t, old)
}
