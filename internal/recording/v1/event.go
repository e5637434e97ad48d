package v1

import (
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/stream"
)

// An eventConverter codes a recorded event anew. A file holds the bytes that the game coded at the time, and
// whoever gets the frame decodes or compares them as those of the live protocol.
type eventConverter struct {
	live   []*schema.Type
	words  [][]word
	values []int32
	out    bitio.Writer
}

// convert leaves a malformed event as it is, for whoever decodes it to refuse, and so one that is only bytes.
func (c *eventConverter) convert(e *stream.Event) {
	r := bitio.NewReader(e.Message)
	kind, tick := readCount(&r, 0), r.Read(32)
	// Every word takes a bit, so the second test keeps a few bytes from asking for a great deal of work.
	if kind >= uint32(len(c.words)) || len(c.words[kind]) > r.Left() || len(c.live[kind].Bulk) > 0 {
		return
	}
	c.values = slices.Grow(c.values[:0], len(c.words[kind]))[:len(c.words[kind])]
	if readPlain(&r, c.words[kind], c.values); r.Failed() {
		return
	}
	c.out.Reset()
	c.out.Count(kind, 0)
	c.out.Write(tick, 32)
	schema.WriteFull(&c.out, c.live[kind].Words, c.values)
	e.Message = append(e.Message[:0], c.out.Bytes()...)
}
