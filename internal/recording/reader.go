package recording

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/retick/retick/internal/state/history"
)

// A Reader reads what is intact of a recording. One goroutine uses it at a time.
type Reader struct {
	Header
	// Truncated says that the file has no end, as when the server was killed or is still writing.
	Truncated bool

	file     io.ReaderAt
	size     int64
	dir      string // of the file, if it was opened by its path
	segments []chunk
	failure  *chunk
	damage   error
}

// Open opens a recording on disk. The caller closes the file when done with the reader.
func Open(path string) (*Reader, io.Closer, error) {
	// A pipe or a device could keep even Open waiting.
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s: %w: it is not a file", path, ErrForeign)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	r, err := NewReader(file, info.Size())
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	r.dir = filepath.Dir(path)
	return r, file, nil
}

// NewReader reads the header and finds the segments. It fails only if nothing can be read; see Damage.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{file: file, size: size, Truncated: true}
	head := r.bytesAt(0, fileHead)
	if len(head) < fileHead || string(head[:len(magic)]) != magic {
		return nil, fmt.Errorf("%w: it does not begin as one does", ErrForeign)
	}
	switch r.FormatVersion = int(binary.LittleEndian.Uint32(head[len(magic):])); {
	case r.FormatVersion < 1:
		return nil, fmt.Errorf("%w: it has no format version", ErrDamaged)
	case decoders[r.FormatVersion] == nil:
		return nil, fmt.Errorf("%w: it is version %d, and this program reads up to %d; use a newer one", ErrNewer, r.FormatVersion, Version)
	}
	end, err := r.readHeader()
	if err != nil {
		return nil, fmt.Errorf("%w: its header cannot be read, and nothing can without that: %w", ErrDamaged, err)
	}
	r.findSegments(end)
	return r, nil
}

// bytesAt returns fewer than n bytes at the end of the file, or where it cannot be read.
func (r *Reader) bytesAt(offset int64, n int) []byte {
	buf := make([]byte, max(min(int64(n), r.size-offset), 0))
	n, _ = r.file.ReadAt(buf, offset)
	return buf[:n]
}

func (r *Reader) body(c chunk) ([]byte, bool) {
	body := r.bytesAt(c.body, int(c.length))
	return body, int64(len(body)) == c.length && crc32.ChecksumIEEE(body) == c.sum
}

func (r *Reader) readHeader() (end int64, err error) {
	c, ok := parseChunk(r.bytesAt(int64(fileHead), chunkHead), int64(fileHead))
	if !ok || c.kind != headerChunk || c.length > maxHeaderBytes {
		return 0, errors.New("it is missing")
	}
	text, ok := r.body(c)
	if !ok {
		return 0, errors.New("it is cut short or fails its checksum")
	}
	if err := json.Unmarshal(text, &r.Header); err != nil {
		return 0, err
	}
	return c.body + c.length, r.check()
}

func (r *Reader) findSegments(offset int64) {
	next := r.Start + 1
	for offset+int64(chunkHead) <= r.size {
		c, ok := parseChunk(r.bytesAt(offset, chunkHead), offset)
		switch {
		case !ok || c.first < next || c.kind == segmentChunk && c.ticks == 0:
			r.note("byte %d begins no chunk", offset)
			offset = r.nextChunk(offset + 1)
			continue
		case c.body+c.length > r.size:
			return
		case c.first > next:
			r.note("ticks %d to %d are missing", next, c.first-1)
		}
		switch offset, next = c.body+c.length, c.last()+1; c.kind {
		case segmentChunk:
			r.segments = append(r.segments, c)
		case failureChunk:
			r.failure = &c
		case endChunk:
			if r.Truncated = false; offset < r.size {
				r.note("something follows its end, at byte %d", offset)
			}
			return
		}
	}
}

// nextChunk searches for a sound head, and returns the size of the file if there is none.
func (r *Reader) nextChunk(offset int64) int64 {
	// The window starts small, so that a file full of heads that are refused is not read again and again.
	for window := 4 * chunkHead; offset < r.size; window = min(2*window, 1<<16) {
		buf := r.bytesAt(offset, window+chunkHead)
		for at := 0; at < min(window, len(buf)); at++ {
			found := bytes.Index(buf[at:], []byte(marker))
			if found < 0 {
				break
			}
			at += found
			if _, ok := parseChunk(buf[at:], 0); ok {
				return offset + int64(at)
			}
		}
		offset += int64(window)
	}
	return r.size
}

func (r *Reader) note(format string, args ...any) {
	if r.damage == nil {
		r.damage = fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
	}
}

// Damage describes the first fault that has been met so far, or is nil. A fault inside a segment is met only
// when that is read. Being truncated is none.
func (r *Reader) Damage() error { return r.damage }

// Last is the last tick in the file, or Start if it has none.
func (r *Reader) Last() history.Tick {
	if len(r.segments) == 0 {
		return r.Start
	}
	return r.segments[len(r.segments)-1].last()
}
