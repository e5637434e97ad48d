package bulk

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

type page struct {
	Text []byte `net:"max=5000"`
}

// pageStream returns the messages for an entity that comes, changes and goes.
func pageStream(t testing.TB) (s *schema.Schema, ticks [][]byte) {
	component, err := schema.ParseComponent(reflect.TypeFor[page]())
	require.NoError(t, err)
	s = &schema.Schema{Components: []*schema.Type{component}}
	require.NoError(t, s.Seal())
	layout, _ := s.LayoutOf(1)
	h := history.New(s, history.Rate{Hz: 20, Every: 1}, 0)
	var sender Sender
	var coder Coder
	for _, text := range []string{"the first version", "the second version", ""} {
		if h.Begin(h.Now()+1, 1); text == "" {
			h.Remove(7)
		} else {
			h.Put(7, 3, layout, make([]int32, len(layout.Words)))
			h.PutBlob(history.KeyOf(7, 3, 0), history.Version{Tick: h.Now(), Blob: component.Encode(schema.ValueOf(&page{[]byte(text)}), nil)})
		}
		ticks = append(ticks, sender.All(nil, h, &coder, &snapshot.Interest{Relevant: h.Alive()}))
	}
	return s, ticks
}

func TestAReceiverHoldsEachVersionUntilItIsOld(t *testing.T) {
	s, ticks := pageStream(t)
	r, key := NewReceiver(s), history.KeyOf(7, 3, 0)
	for i, stream := range ticks {
		require.NoError(t, r.TakeAll(stream, history.Tick(i+1)))
	}
	assert.Equal(t, "\x11the first version", string(r.Blobs.At(key, 1).Blob.Bytes))
	assert.Equal(t, "\x12the second version", string(r.Blobs.At(key, 3).Blob.Bytes))
	r.Blobs.Forget(3)
	assert.Zero(t, r.Blobs.Size)
	assert.Empty(t, r.slots)
}

func TestAChangeToNothingOrFromTheFutureIsRefused(t *testing.T) {
	s, ticks := pageStream(t)
	assert.ErrorIs(t, NewReceiver(s).TakeAll(ticks[1], 2), ErrMalformed)
	assert.ErrorIs(t, NewReceiver(s).TakeAll(ticks[0], 0), ErrMalformed)
}

func FuzzReceiver(f *testing.F) {
	s, ticks := pageStream(f)
	f.Add(append(append(ticks[0], ticks[1]...), ticks[2]...))
	f.Fuzz(func(t *testing.T, stream []byte) {
		r := NewReceiver(s)
		_ = r.TakeAll(stream, 100)
		for _, key := range r.Changed {
			var p page
			s.Components[0].Decode(schema.ValueOf(&p), r.Blobs.At(key, 100).Blob)
			assert.LessOrEqual(t, len(p.Text), 5000)
		}
	})
}
