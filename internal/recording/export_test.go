package recording

import "encoding/binary"

// Assemble makes a file with sound checksums around any header and any one segment.
func Assemble(version uint8, header, segment []byte, ticks int) []byte {
	file := appendChunk(binary.LittleEndian.AppendUint32([]byte(magic), uint32(version)), headerChunk, 0, 0, header)
	return appendChunk(file, segmentChunk, 1, ticks, segment)
}

// Disassemble returns a file's header and its first segment.
func Disassemble(file []byte) (header, segment []byte) {
	c, _ := parseChunk(file[fileHead:], int64(fileHead))
	header = file[c.body : c.body+c.length]
	c, _ = parseChunk(file[c.body+c.length:], c.body+c.length)
	return header, file[c.body : c.body+c.length]
}

// Backlog is how many frames wait to be written.
func (r *Recorder) Backlog() int { return len(r.full) }
