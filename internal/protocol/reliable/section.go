package reliable

import "encoding/binary"

// A section:
//
//	flags (1) | if flagAck: offset (4) | if flagChunk: offset (4), length (2), bytes
const (
	flagAck   = 1 << 0
	flagChunk = 1 << 1

	flagsSize       = 1
	ackSize         = 4
	chunkHeaderSize = 4 + 2

	// MinLimit is the smallest section that holds both an acknowledgement and a byte of the stream.
	MinLimit = flagsSize + ackSize + chunkHeaderSize + 1
)

type section struct {
	hasAck bool
	ack    offset // of the first byte that has not arrived
	start  offset // of the chunk
	chunk  []byte
}

func (s section) appendTo(dst []byte) []byte {
	flags := len(dst)
	dst = append(dst, 0)
	if s.hasAck {
		dst[flags] |= flagAck
		dst = binary.LittleEndian.AppendUint32(dst, uint32(s.ack))
	}
	if len(s.chunk) > 0 {
		dst[flags] |= flagChunk
		dst = binary.LittleEndian.AppendUint32(dst, uint32(s.start))
		dst = binary.LittleEndian.AppendUint16(dst, uint16(len(s.chunk)))
		dst = append(dst, s.chunk...)
	}
	return dst
}

func parseSection(b []byte) (s section, rest []byte, ok bool) {
	if len(b) == 0 || b[0]&^(flagAck|flagChunk) != 0 {
		return section{}, nil, false
	}
	flags, b := b[0], b[flagsSize:]
	if flags&flagAck != 0 {
		if len(b) < ackSize {
			return section{}, nil, false
		}
		s.hasAck, s.ack, b = true, offset(binary.LittleEndian.Uint32(b)), b[ackSize:]
	}
	if flags&flagChunk == 0 {
		return s, b, true
	}
	if len(b) < chunkHeaderSize {
		return section{}, nil, false
	}
	end := chunkHeaderSize + int(binary.LittleEndian.Uint16(b[4:]))
	if end > len(b) {
		return section{}, nil, false
	}
	s.start, s.chunk = offset(binary.LittleEndian.Uint32(b)), b[chunkHeaderSize:end]
	return s, b[end:], true
}
