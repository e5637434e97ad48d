package reliable

import "encoding/binary"

// A section is one zero byte, or else one or two marks:
//
//	ack's mark (3), if any | chunk's mark (3), length (LEB128), bytes, if any
//
// A mark is two flags, and then an offset. The first mark's flags say which parts the section has.
const (
	flagAck   = 1 << 0
	flagChunk = 1 << 1
	flagBits  = 2

	markSize = 3
	// maxLengthSize is that of the longest chunk's length.
	maxLengthSize   = 2
	maxChunk        = 1<<(7*maxLengthSize) - 1
	chunkHeaderSize = markSize + maxLengthSize

	// MinLimit is the smallest section that holds both an acknowledgement and a byte of the stream.
	MinLimit = markSize + chunkHeaderSize + 1
)

type section struct {
	hasAck bool
	ack    offset // of the first byte that has not arrived
	start  offset // of the chunk
	chunk  []byte
}

func (s section) appendTo(dst []byte) []byte {
	var flags offset
	if len(s.chunk) > 0 {
		flags = flagChunk
	}
	switch {
	case s.hasAck:
		dst = appendMark(dst, flags|flagAck, s.ack)
	case flags == 0:
		return append(dst, 0)
	}
	if len(s.chunk) > 0 {
		dst = binary.AppendUvarint(appendMark(dst, flagChunk, s.start), uint64(len(s.chunk)))
		dst = append(dst, s.chunk...)
	}
	return dst
}

func appendMark(dst []byte, flags, at offset) []byte {
	mark := flags | at<<flagBits
	return append(dst, byte(mark), byte(mark>>8), byte(mark>>16))
}

func parseMark(b []byte) offset {
	return (offset(b[0]) | offset(b[1])<<8 | offset(b[2])<<16) >> flagBits
}

func parseSection(b []byte) (s section, rest []byte, ok bool) {
	if len(b) > 0 && b[0] == 0 {
		return s, b[1:], true
	}
	if len(b) < markSize || b[0]&(flagAck|flagChunk) == 0 {
		return section{}, nil, false
	}
	flags := b[0]
	if flags&flagAck != 0 {
		s.hasAck, s.ack, b = true, parseMark(b), b[markSize:]
	}
	if flags&flagChunk == 0 {
		return s, b, true
	}
	if len(b) < markSize {
		return section{}, nil, false
	}
	s.start, b = parseMark(b), b[markSize:]
	length, size := binary.Uvarint(b[:min(len(b), maxLengthSize)])
	end := size + int(length)
	if size <= 0 || end > len(b) {
		return section{}, nil, false
	}
	s.chunk = b[size:end]
	return s, b[end:], true
}
