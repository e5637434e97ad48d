package gltf

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"
)

type bufferJSON struct {
	URI        string `json:"uri"`
	ByteLength whole  `json:"byteLength"`
}

type viewJSON struct {
	Buffer     *whole `json:"buffer"`
	ByteOffset whole  `json:"byteOffset"`
	ByteLength whole  `json:"byteLength"`
	ByteStride whole  `json:"byteStride"`
}

// buffers reads each buffer when geometry first needs it, so one that holds only images or animations may be missing.
type buffers struct {
	doc    *document
	fsys   fs.FS
	folder string
	chunk  []byte // of a .glb
	spent  *budget
	loaded map[whole][]byte
}

// view returns a buffer view's bytes, and its stride or zero.
func (b *buffers) view(i whole) (data []byte, stride int, err error) {
	v, err := b.doc.views.get(i)
	if err != nil {
		return nil, 0, err
	}
	if v.Buffer == nil {
		return nil, 0, fmt.Errorf("bufferViews[%d] names no buffer", i)
	}
	if data, err = b.get(*v.Buffer); err != nil {
		return nil, 0, fmt.Errorf("bufferViews[%d]: %w", i, err)
	}
	if end := int64(v.ByteOffset) + int64(v.ByteLength); end > int64(len(data)) {
		return nil, 0, fmt.Errorf("bufferViews[%d] ends at byte %d, but buffers[%d] has only %d", i, end, *v.Buffer, len(data))
	}
	return data[v.ByteOffset:][:v.ByteLength], int(v.ByteStride), nil
}

func (b *buffers) get(i whole) ([]byte, error) {
	if data, ok := b.loaded[i]; ok {
		return data, nil
	}
	buffer, err := b.doc.buffers.get(i)
	if err != nil {
		return nil, err
	}
	var data []byte
	switch uri := strings.TrimSpace(buffer.URI); {
	case uri == "" && i == 0 && b.chunk != nil:
		data = b.chunk
	case uri == "":
		err = errors.New("it has no uri, and is not the binary chunk of a .glb; export the level again, without compression")
	case len(uri) >= 5 && strings.EqualFold(uri[:5], "data:"):
		data, err = decodeDataURI(uri)
	default:
		if data, err = b.readBeside(uri); err != nil {
			err = fmt.Errorf("%.200q: %w", uri, err)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("buffers[%d]: %w", i, err)
	}
	if len(data) < int(buffer.ByteLength) {
		return nil, fmt.Errorf("buffers[%d]: its data is cut short, at %d of %d bytes; %s", i, len(data), buffer.ByteLength, copyAgain)
	}
	b.loaded[i] = data[:buffer.ByteLength]
	return b.loaded[i], nil
}

func decodeDataURI(uri string) ([]byte, error) {
	header, escaped, _ := strings.Cut(uri, ",")
	text, err := url.PathUnescape(escaped)
	var data []byte
	if err == nil && strings.HasSuffix(strings.ToLower(header), ";base64") {
		data, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	} else {
		data = []byte(text)
	}
	if err != nil {
		return nil, fmt.Errorf("its data URI is damaged: %w", err)
	}
	return data, nil
}

// readBeside takes a name as percent-encoded, and failing that as it stands, which is how many exporters write it.
func (b *buffers) readBeside(uri string) ([]byte, error) {
	if decoded, err := url.PathUnescape(uri); err == nil && decoded != uri {
		if data, err := b.readInFolder(decoded); !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
	}
	data, err := b.readInFolder(uri)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; keep or embed it beside the level, under exactly that name", err)
	}
	return data, err
}

func (b *buffers) readInFolder(name string) ([]byte, error) {
	const advice = "put the buffer beside the level and give only its name, or export a .glb"
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if first, _, _ := strings.Cut(name, "/"); strings.Contains(first, ":") {
		return nil, errors.New("a URL or a drive is never read; " + advice)
	}
	if !fs.ValidPath(name) {
		return nil, errors.New("the path leaves the level's folder; " + advice)
	}
	return readFile(b.fsys, path.Join(b.folder, name), b.spent)
}
