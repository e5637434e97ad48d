package recording_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/recording"
)

// The writer uses the live snapshot encoder, and the reader of each version is frozen. If this fails after a change
// to the protocol, the two have parted: raise recording.Version, and add a package like v1 that reads the new one.
func TestWhatIsWrittenIsReadBack(t *testing.T) {
	for path, want := range pinned {
		r := openPin(t, path)
		var file bytes.Buffer
		w, err := recording.NewWriter(&file, openPin(t, path).Header)
		require.NoError(t, err)
		for frame := range r.Frames(0, recording.WithEntities) {
			w.Keep(frame)
		}
		require.NoError(t, w.Close())
		assert.Equal(t, want, tallyAll(t, open(t, file.Bytes()), recording.WithEntities), path)
	}
}
