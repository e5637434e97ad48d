// Package savefile keeps the files of saved sessions in a folder, so that a crash at any moment leaves the last good one.
package savefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/retick/retick/internal/state/codec"
)

// A file is the magic, the version in 2 bytes, a stream of package codec, and in 4 bytes the CRC-32 of all before.
const (
	magic = "RETICKSV"
	// version changes only for what an earlier build would misread. A stored field can be added without it.
	version  = 1
	headSize = len(magic) + 2
)

func seal(w *codec.Writer) ([]byte, error) {
	file, err := w.Append(binary.LittleEndian.AppendUint16([]byte(magic), version))
	return binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(file)), err
}

func unseal(file []byte) (*codec.Reader, error) {
	end := len(file) - crc32.Size
	switch {
	case !bytes.HasPrefix(file, []byte(magic)) && !bytes.HasPrefix([]byte(magic), file):
		return nil, errors.New("it is not a retick save")
	case end < headSize:
		return nil, errors.New("it is damaged: it is cut short")
	}
	if saved := binary.LittleEndian.Uint16(file[len(magic):]); saved > version {
		return nil, fmt.Errorf("it has format %d, from a newer retick, and this one reads up to %d", saved, version)
	}
	if crc32.ChecksumIEEE(file[:end]) != binary.LittleEndian.Uint32(file[end:]) {
		return nil, errors.New("it is damaged: its checksum is wrong")
	}
	r := codec.NewReader(file[headSize:end])
	return r, r.Err()
}
