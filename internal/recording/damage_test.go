package recording_test

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/state/history"
)

// firstSegment is where the match's header ends.
func firstSegment() int {
	const marker = "\xf7RTK"
	header := bytes.Index(match(), []byte(marker)) + 1
	return header + bytes.Index(match()[header:], []byte(marker))
}

func TestIntactFileHasEveryTick(t *testing.T) {
	r := open(t, match())
	assert.Len(t, contents(r, 0), matchTicks)
	assert.Equal(t, history.Tick(matchTicks), r.Last())
	assert.False(t, r.Truncated)
	assert.NoError(t, r.Damage())
}

func TestSeekingGivesTheSameTicksFromTheKeyFrameBefore(t *testing.T) {
	intact := contents(open(t, match()), 0)
	for from, first := range map[history.Tick]history.Tick{1: 1, 20: 1, 21: 21, 75: 61, 101: 101} {
		sought := contents(open(t, match()), from)
		assert.Len(t, sought, int(matchTicks-first+1), from)
		assert.Subset(t, intact, sought)
	}
	assert.Empty(t, contents(open(t, match()), 500))
}

func TestFileCutAnywhereSaysSoAndKeepsItsCompleteSegments(t *testing.T) {
	intact, before := contents(open(t, match()), 0), 0
	for size := firstSegment(); size < len(match()); size += 1 + (len(match())-size)/40 {
		r := open(t, match()[:size])
		ticks := contents(r, 0)
		require.True(t, r.Truncated, size)
		require.NoError(t, r.Damage(), size)
		require.Subset(t, intact, ticks)
		require.GreaterOrEqual(t, len(ticks), before)
		before = len(ticks)
	}
	assert.Equal(t, matchTicks, before, "with only the end missing, every tick is there")
}

func TestOneWrongByteIsNoticedAndCostsOneSegmentAtMost(t *testing.T) {
	intact := contents(open(t, match()), 0)
	for at := firstSegment(); at < len(match()); at += 1 + min(at-firstSegment(), len(match())-at)/12 {
		file := slices.Clone(match())
		file[at] ^= 0x10
		r := open(t, file)
		ticks := contents(r, 0)
		require.ErrorIs(t, r.Damage(), recording.ErrDamaged, at)
		require.GreaterOrEqual(t, len(ticks), matchTicks-20, at)
		require.Subset(t, intact, ticks, at)
	}
}

func TestMissingMiddleAndTrailingJunkAreNoticed(t *testing.T) {
	middle := len(match()) / 2
	for name, file := range map[string][]byte{
		"a hole": slices.Concat(match()[:middle], match()[middle+900:]),
		"twice":  slices.Concat(match(), match()),
	} {
		r := open(t, file)
		assert.GreaterOrEqual(t, len(contents(r, 0)), matchTicks-60, name)
		assert.ErrorIs(t, r.Damage(), recording.ErrDamaged, name)
	}
}

func TestUnreadableFileSaysWhy(t *testing.T) {
	newer, header := slices.Clone(match()), slices.Clone(match())
	binary.LittleEndian.PutUint32(newer[8:], recording.Version+1)
	header[100] ^= 1
	for _, c := range []struct {
		file []byte
		want error
	}{
		{nil, recording.ErrForeign},
		{[]byte("tick,entity,x,y,z\n0,0,1,2,3\n"), recording.ErrForeign},
		{bytes.ReplaceAll(match(), []byte("\r\n"), []byte("\n")), recording.ErrForeign},
		{newer, recording.ErrNewer},
		{header, recording.ErrDamaged},
		{match()[:50], recording.ErrDamaged},
	} {
		_, err := recording.NewReader(bytes.NewReader(c.file), int64(len(c.file)))
		assert.ErrorIs(t, err, c.want)
	}
	_, _, err := recording.Open(t.TempDir())
	assert.ErrorContains(t, err, "it is not a file")
	_, _, err = recording.Open(filepath.Join(t.TempDir(), "none.retick"))
	assert.ErrorContains(t, err, "none.retick")
}
