package v1

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/stream"
)

// keyFrame begins a snapshot with no code table whose special list has one record.
func keyFrame(index uint32, kind uint64) *bitio.Writer {
	w := &bitio.Writer{}
	w.Write(1, 2)
	w.Count(1, 0)
	w.Write(0, 4)
	w.Count(index, 0)
	w.Write(kind, 2)
	return w
}

// bare finishes a key frame with the full state of an entity that has no components.
func bare(w *bitio.Writer, e stream.Entity) []byte {
	w.Count(e.Generation-1, 1)
	w.Write(0, 1+4+3)
	w.Count(0, 0)
	w.Write(uint64(checksum([]stream.Entity{e})), 16)
	return w.Bytes()
}

func TestMalformedSnapshotIsRefused(t *testing.T) {
	s := &schema.Schema{}
	require.NoError(t, s.Seal())
	read := func(bits []byte) bool { return newEntityDecoder(s, 20, bits).next(&stream.Frame{Key: true}) }
	sound := bare(keyFrame(7, entered), stream.Entity{Index: 7, Generation: 1})
	require.True(t, read(sound))

	var table, delta bitio.Writer
	table.Write(3, 2)
	table.Count(maxFrequent+1, 2)
	delta.Write(1, 2)
	delta.Count(0, 0)
	delta.Count(1, 0)
	for _, w := range []*bitio.Writer{&table, &delta} {
		w.Write(1<<40-1, 40)
	}
	for name, bits := range map[string][]byte{
		"cut short":                sound[:len(sound)-1],
		"a wrong checksum":         bare(keyFrame(7, entered), stream.Entity{Index: 8, Generation: 1}),
		"an index out of range":    bare(keyFrame(maxEntities, entered), stream.Entity{Index: maxEntities, Generation: 1}),
		"generation zero":          bare(keyFrame(7, entered), stream.Entity{Index: 7}),
		"an older baseline":        bare(keyFrame(7, 3), stream.Entity{Index: 7, Generation: 1}),
		"too large a code table":   table.Bytes(),
		"a delta with no baseline": delta.Bytes(),
	} {
		assert.False(t, read(bits), name)
	}

	spent := newEntityDecoder(s, 20, sound)
	spent.allowance = -1
	assert.False(t, spent.next(&stream.Frame{Key: true}), "more words than a segment may have")
}
