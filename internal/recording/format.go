package recording

import (
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/retick/retick/internal/state/history"
)

// Version is the newest format that this release reads and writes.
const Version = 3

// Extension ends the name of a recording.
const Extension = ".retick"

// Why a file cannot be read, or not all of it.
var (
	ErrForeign = errors.New("not a retick recording")
	ErrNewer   = errors.New("the recording is in a newer format")
	ErrDamaged = errors.New("the recording is damaged")
)

const (
	// The line ends show at once if a transfer has treated the file as text.
	magic    = "RETICK\r\n"
	fileHead = len(magic) + 4

	marker    = "\xf7RTK"
	chunkHead = len(marker) + 1 + 8 + 4 + 4 + 4 + 4

	// The limits that bound a reader's memory. A writer ends a segment early to stay well within them.
	maxHeaderBytes  = 16 << 20
	maxSegmentBytes = 64 << 20
	maxSegmentTicks = 128
	maxTick         = 1 << 40
)

type chunkKind uint8

const (
	headerChunk chunkKind = iota + 1
	segmentChunk
	endChunk
	failureChunk
)

type chunk struct {
	kind   chunkKind
	first  history.Tick
	ticks  int
	length int64
	sum    uint32
	// body is where that begins in the file.
	body int64
}

func (c chunk) last() history.Tick { return c.first + history.Tick(c.ticks) - 1 }

func appendChunk(out []byte, kind chunkKind, first history.Tick, ticks int, body []byte) []byte {
	start := len(out)
	out = append(append(out, marker...), byte(kind))
	out = binary.LittleEndian.AppendUint64(out, uint64(first))
	for _, n := range []uint32{uint32(ticks), uint32(len(body)), crc32.ChecksumIEEE(body)} {
		out = binary.LittleEndian.AppendUint32(out, n)
	}
	return append(binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(out[start:])), body...)
}

// parseChunk reads the head of the chunk at an offset.
func parseChunk(head []byte, offset int64) (chunk, bool) {
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(head[len(marker)+1+8+4*i:]) }
	if len(head) < chunkHead || string(head[:len(marker)]) != marker || word(3) != crc32.ChecksumIEEE(head[:chunkHead-4]) {
		return chunk{}, false
	}
	c := chunk{
		kind: chunkKind(head[len(marker)]), first: history.Tick(binary.LittleEndian.Uint64(head[len(marker)+1:])),
		ticks: int(word(0)), length: int64(word(1)), sum: word(2), body: offset + int64(chunkHead),
	}
	return c, c.first >= 0 && c.first <= maxTick && word(0) <= maxSegmentTicks && c.length <= maxSegmentBytes
}
