package gltf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	exportAgain = "export the level as glTF 2.0"
	copyAgain   = "copy or export it again"
)

// open goes by a file's content, and not by its extension.
func open(fsys fs.FS, name string, spent *budget) (*document, *buffers, error) {
	if !fs.ValidPath(name) {
		return nil, nil, errors.New(`a path in an fs.FS has forward slashes, none at its start, and no "." or "..", as in levels/yard.glb`)
	}
	content, err := readFile(fsys, name, spent)
	if err != nil {
		return nil, nil, err
	}
	var chunk []byte
	if bytes.HasPrefix(content, []byte("glTF")) {
		if content, chunk, err = splitGLB(content); err != nil {
			return nil, nil, err
		}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), content)
	switch {
	case !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")):
		return nil, nil, fmt.Errorf("it is not glTF: %s; %s", describeOther(name, content), exportAgain)
	case err != nil:
		return nil, nil, fmt.Errorf("line %d is not UTF-8; save the file with that encoding", lineAt(text, len(text)))
	}
	doc, err := parseDocument(text)
	if err != nil {
		return nil, nil, err
	}
	return doc, &buffers{doc: doc, fsys: fsys, folder: path.Dir(name), chunk: chunk, spent: spent, loaded: map[whole][]byte{}}, nil
}

func readFile(fsys fs.FS, name string, spent *budget) ([]byte, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, withoutPath(err)
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is a folder or a device, and not a file")
	}
	if err := spent.addBytes(info.Size()); err != nil {
		return nil, err
	}
	content, err := fs.ReadFile(fsys, name)
	if bytes.HasPrefix(content, []byte("version https://git-lfs.")) {
		return nil, errors.New(`it is a Git LFS pointer, and not the file itself; run "git lfs pull"`)
	}
	return content, withoutPath(err)
}

// withoutPath keeps an error from naming its file twice.
func withoutPath(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}

// splitGLB takes the binary form apart. That is "glTF", a version and a length, and then chunks, each of which is a
// length, a type and data. The first chunk is the JSON, and the second may be a buffer.
func splitGLB(file []byte) (text, buffer []byte, err error) {
	if len(file) < 12 {
		return nil, nil, errors.New("it is cut short in its header; " + copyAgain)
	}
	switch version, length := binary.LittleEndian.Uint32(file[4:]), int64(binary.LittleEndian.Uint32(file[8:])); {
	case version != 2:
		return nil, nil, fmt.Errorf("it is binary glTF %d.0; %s", version, exportAgain)
	case length > int64(len(file)):
		return nil, nil, fmt.Errorf("it is cut short, at %d of the %d bytes that its header gives; %s", len(file), length, copyAgain)
	case length < int64(len(file)):
		return nil, nil, fmt.Errorf("it has %d bytes, but its header gives %d, as when a binary file is saved as text; %s", len(file), length, copyAgain)
	}
	for i, rest := 0, file[12:]; len(rest) > 0; i++ {
		if len(rest) < 8 || int64(binary.LittleEndian.Uint32(rest)) > int64(len(rest)-8) {
			return nil, nil, fmt.Errorf("chunk %d runs past the end of the file; %s", i, copyAgain)
		}
		kind, data := string(rest[4:8]), rest[8:][:binary.LittleEndian.Uint32(rest)]
		if i == 0 && kind == "JSON" {
			text = bytes.TrimRight(data, "\x00") // some exporters pad with zeros in place of spaces
		} else if i == 1 && kind == "BIN\x00" {
			buffer = data
		}
		rest = rest[8+len(data):]
	}
	if len(text) == 0 {
		return nil, nil, errors.New("chunk 0 holds no JSON; " + copyAgain)
	}
	return text, buffer, nil
}

// otherFormats are what gets mistaken for a level, by how each starts or else by its extension.
var otherFormats = []struct{ start, extension, name string }{
	{"Kaydara FBX", ".fbx", "an FBX file"},
	{"BLENDER", ".blend", "a Blender project"},
	{"mtllib ", ".obj", "a Wavefront OBJ file"},
	{"solid ", ".stl", "an STL file"},
	{"ply", ".ply", "a PLY file"},
	{"PXR-USDC", ".usd", "a USD file"},
	{"PK\x03\x04", ".zip", "a ZIP archive"},
	{"\x1f\x8b", ".gz", "a gzip archive"},
	{"\x89PNG", ".png", "a PNG image"},
	{"<", ".dae", "a web page, or XML such as COLLADA"},
}

func describeOther(name string, content []byte) string {
	if len(content) == 0 {
		return "it is empty"
	}
	for _, format := range otherFormats {
		if bytes.HasPrefix(content, []byte(format.start)) || strings.EqualFold(path.Ext(name), format.extension) {
			return "it looks like " + format.name
		}
	}
	return fmt.Sprintf("it starts with %.24q", content)
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
