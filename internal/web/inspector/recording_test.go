package inspector

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const match = "/inspect/api/recordings/match.retick"

func offering(t *testing.T, file []byte) http.Handler {
	return New(Config{Recordings: Folder(shelve(t, file))})
}

func pictureAt(t *testing.T, h http.Handler, tick any) picture {
	p, _ := decodePicture(t, get(h, fmt.Sprint(match, "/picture?tick=", tick)))
	return p
}

func TestARecordingIsSeenAtAnyTickInAnyOrder(t *testing.T) {
	h := offering(t, record(t))
	assert.Equal(t, &span{Session: "main", First: 1, Last: 121}, decode[overview](t, get(h, match)).Recording)
	late, early := pictureAt(t, h, 110), pictureAt(t, h, 70)
	assert.InDelta(t, 8, late.Players[0].Body.At[0]-early.Players[0].Body.At[0], 0.3, "two seconds at 4 m/s")
	assert.Equal(t, late, pictureAt(t, h, 110))
	assert.Equal(t, []string{"Ada", hostileName}, []string{late.Players[0].Name, late.Players[1].Name})
	assert.InDelta(t, 80, late.Players[0].Link.RTTMS, 20)
	assert.Positive(t, late.Players[0].Link.BytesPerSecond)
	assert.Equal(t, &condition{Scanned: 121}, late.Condition)
	assert.Empty(t, pictureAt(t, h, 0).Players)
	assert.EqualValues(t, 121, pictureAt(t, h, 99999).Tick)
}

func TestARecordingShowsTheShotsUpToItsTick(t *testing.T) {
	h := offering(t, record(t))
	assert.Empty(t, decode[shotList](t, get(h, match+"/shots?tick=30")).Shots)
	reports := decode[shotList](t, get(h, match+"/shots?tick=100")).Shots
	require.Len(t, reports, maxShots)
	assert.EqualValues(t, 100, reports[0].Tick)
	w := get(h, fmt.Sprintf("%s/shot.svg?shot=%d&tick=%d", match, reports[5].ID, reports[5].Tick))
	assert.Contains(t, w.Body.String(), "<svg")
}

func TestATruncatedRecordingSaysSoAndIsReadAnewOnceItHasGrown(t *testing.T) {
	file := record(t)
	dir := shelve(t, file[:len(file)*2/3])
	h := New(Config{Recordings: Folder(dir)})
	p := pictureAt(t, h, 121)
	assert.Equal(t, &condition{Truncated: true, Scanned: p.Tick}, p.Condition)
	assert.Less(t, int(p.Tick), 121)

	require.NoError(t, os.WriteFile(filepath.Join(dir, "match.retick"), file, 0o600))
	assert.EqualValues(t, 121, decode[overview](t, get(h, match)).Recording.Last)
	assert.False(t, pictureAt(t, h, 121).Condition.Truncated)
}

func TestADamagedSecondIsEmptyAndTheRestIsShown(t *testing.T) {
	file := record(t)
	file[len(file)*2/3] ^= 0xff
	h := offering(t, file)
	missing := 0
	for tick := 10; tick <= 110; tick += 20 {
		p := pictureAt(t, h, tick)
		assert.Contains(t, p.Condition.Damage, "damaged")
		assert.Equal(t, p.Condition.Missing, p.Entities == 0)
		if p.Condition.Missing {
			missing++
		}
	}
	assert.Equal(t, 1, missing)
}

func TestNoCutOrFlippedByteBreaksAHandler(t *testing.T) {
	file := record(t)
	for at := 0; at < len(file); at += len(file) / 40 {
		flipped := slices.Clone(file)
		flipped[at] ^= 0x10
		for _, h := range []http.Handler{offering(t, flipped), offering(t, file[:at])} {
			for _, route := range []string{"", "/picture?tick=90&entity=4&generation=1&player=1", "/shots?tick=90&newer=20", "/players"} {
				assert.Contains(t, []int{http.StatusOK, http.StatusUnprocessableEntity}, get(h, match+route).Code)
			}
		}
	}
}

func TestNoNameLeadsOutOfTheFolder(t *testing.T) {
	file := record(t)
	outer := shelve(t, file)
	dir, outside := filepath.Join(outer, "inner"), filepath.Join(outer, "match.retick")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "folder.retick"), 0o700))
	for _, name := range []string{"own.retick", "notes.txt"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), file, 0o600))
	}
	_ = os.Symlink(outside, filepath.Join(dir, "link.retick")) // where links cannot be made, none can lead out
	h := New(Config{Recordings: Folder(dir)})

	for _, name := range []string{"../match.retick", `..\match.retick`, outside, "link.retick", "folder.retick", "notes.txt", "own.retick\x00.retick"} {
		assert.Equal(t, http.StatusNotFound, get(h, "/inspect/api/recordings/"+url.PathEscape(name)).Code, name)
	}
	assert.Equal(t, http.StatusOK, get(h, "/inspect/api/recordings/own.retick").Code)
	offered := decode[struct{ Recordings []listed }](t, get(h, "/inspect/api/sources")).Recordings
	require.Len(t, offered, 1)
	assert.Equal(t, "own.retick", offered[0].Name)
}

func TestOneFileIsOfferedWithoutItsNeighbours(t *testing.T) {
	file := record(t)
	path := filepath.Join(shelve(t, file), "any name")
	require.NoError(t, os.WriteFile(path, file, 0o600))
	recordings, err := File(path)
	require.NoError(t, err)
	h := New(Config{Recordings: recordings})
	assert.Equal(t, http.StatusOK, get(h, "/inspect/api/recordings/any%20name").Code)
	assert.Equal(t, http.StatusNotFound, get(h, match).Code)
}
