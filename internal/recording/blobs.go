package recording

import (
	"fmt"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/bulk"
	"github.com/retick/retick/internal/protocol/snapshot"
	v1 "github.com/retick/retick/internal/recording/v1"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/stream"
)

// A blobWriter follows each tick's entities with their bulk, as the live sender codes it. A nil one writes nothing.
type blobWriter struct {
	sender   bulk.Sender
	coder    bulk.Coder
	messages []byte
	// rebuilt is the bytes that a reader of the segment so far has to make.
	rebuilt int
}

// write takes the history that a frame has been applied to, and the frame's blobs.
func (b *blobWriter) write(w *bitio.Writer, h *history.History, all *snapshot.Interest, changed []stream.Blob, key bool) error {
	if b == nil {
		return nil
	}
	if key {
		b.sender, b.rebuilt = bulk.Sender{}, 0
		for index := range h.Holders().All() {
			for _, v := range h.BlobsOf(index) {
				b.rebuilt += len(v.Blob.Bytes)
			}
		}
	}
	for i := 0; i < len(changed) && !key; i++ {
		b.rebuilt += len(changed[i].Blob.Bytes)
	}
	if b.rebuilt > v1.MaxSegmentBlobBytes {
		return fmt.Errorf("the slices and maps of one tick take %d bytes, and a recording can hold %d", b.rebuilt, v1.MaxSegmentBlobBytes)
	}
	b.messages = b.sender.All(b.messages[:0], h, &b.coder, all)
	w.Count(uint32(len(b.messages)), 0)
	for _, message := range b.messages {
		w.Write(uint64(message), 8)
	}
	return nil
}

func (b *blobWriter) full() bool { return b != nil && b.rebuilt > v1.MaxSegmentBlobBytes/2 }
