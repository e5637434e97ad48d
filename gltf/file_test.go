package gltf_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"net/url"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/gltf"
)

func TestAFileIsReadHoweverItWasSaved(t *testing.T) {
	f := yard().set("nodes.1.name", "départ")
	want := f.load(t)
	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, f.embedded(), "", "\t"))
	for name, content := range map[string][]byte{
		"embedded.gltf":      f.embedded(),
		"BINARY.GLB":         f.glb(),
		"binary.gltf":        f.glb(),
		"bom.gltf":           append([]byte("\ufeff"), f.embedded()...),
		"utf-16.gltf":        must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(f.embedded())),
		"crlf.gltf":          bytes.ReplaceAll(append([]byte("\n"), indented.Bytes()...), []byte("\n"), []byte("\r\n")),
		"zeros as pad.glb":   glb(chunk("JSON", padded(append(f.text(""), 0), 0)), chunk("BIN\x00", f.data)),
		"another chunk.glb":  glb(chunk("JSON", padded(f.text(""), ' ')), chunk("BIN\x00", f.data), chunk("MINE", []byte("data"))),
		"no chunk.glb":       glb(chunk("JSON", padded(f.embedded(), ' '))),
		"percent data.gltf":  f.text("data:application/gltf-buffer," + url.PathEscape(string(f.data))),
		"longer buffer.gltf": f.text("DATA:;BASE64," + base64.RawStdEncoding.EncodeToString(append(slices.Clone(f.data), 1))),
	} {
		got, err := gltf.Load(fstest.MapFS{name: {Data: content}}, name, gltf.Options{})
		require.NoError(t, err)
		assert.Equal(t, want, got, name)
	}
}

func TestABufferIsFoundBesideItsFile(t *testing.T) {
	f := oneTriangle()
	for uri, name := range map[string]string{
		"a.bin": "a.bin", "./a.bin": "a.bin", "data/../a.bin": "a.bin", "data/a.bin": "data/a.bin", `data\a.bin`: "data/a.bin",
		"a b.bin": "a b.bin", "a%20b.bin": "a b.bin", "sph%C3%A8re.bin": "sphère.bin", "sphère.bin": "sphère.bin",
		"100%.bin": "100%.bin", "as%20written.bin": "as%20written.bin", "a+b #1.bin": "a+b #1.bin",
	} {
		level, err := gltf.Load(fstest.MapFS{"maps/a.gltf": {Data: f.text(uri)}, "maps/" + name: {Data: f.data}}, "maps/a.gltf", gltf.Options{})
		require.NoError(t, err)
		assert.Equal(t, []geom.Triangle{plain}, trianglesOf(level), uri)
	}
}

const lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 36\n"

func TestABufferThatCannotBeUsedIsNamed(t *testing.T) {
	f := oneTriangle()
	for want, uris := range map[string][]string{
		"the path leaves the level's folder": {"../out.bin", "%2e%2e%2fout.bin", `..\out.bin`, "..%5Cout.bin", "a/../../out.bin", "/out.bin", "//host/out.bin"},
		"a URL or a drive is never read":     {"https://example.invalid/a.bin", "file:///out.bin", `C:\out.bin`},
		"keep or embed it beside the level":  {"missing.bin"},
		"Git LFS pointer":                    {"lfs.bin"},
		"cut short, at 20 of 36 bytes":       {"short.bin"},
		"not a file":                         {".", "pipe.bin"},
		"its data URI is damaged":            {"data:;base64,!!!!", "data:,%"},
		"it has no uri":                      {""},
	} {
		for _, uri := range uris {
			_, err := gltf.Load(fstest.MapFS{
				"maps/a.gltf": {Data: f.text(uri)}, "out.bin": {Data: f.data}, "maps/short.bin": {Data: f.data[:20]},
				"maps/lfs.bin": {Data: []byte(lfsPointer)}, "maps/pipe.bin": {Mode: fs.ModeNamedPipe},
			}, "maps/a.gltf", gltf.Options{})
			assert.ErrorContains(t, err, "buffers[0]: ", uri)
			assert.ErrorContains(t, err, want, uri)
		}
	}
}

func TestWhatIsNotGLTF2IsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"":                             "it is empty",
		lfsPointer:                     `Git LFS pointer, and not the file itself; run "git lfs pull"`,
		"Kaydara FBX Binary  \x00\xff": "an FBX file",
		"BLENDER-v403":                 "a Blender project",
		"<!doctype html>":              "a web page",
		"hello":                        `it starts with "hello"`,
		`{"name": "package"}`:          "not glTF 2.0, as it has no asset.version",
		"{\n\"asset\": {,}\n}":         "line 2 is not JSON",
		"{\n\"name\": \"caf\xe9\"}":    "line 2 is not UTF-8",

		`{"asset": {"version": "1.0"}, "scene": "main", "nodes": {"a": {}}}`: "it is glTF 1.0",
		`{"asset": {"version": 1}}`:                          "it is glTF 1.0",
		"glTF\x01\x00\x00\x00\x0c\x00\x00\x00":               "it is binary glTF 1.0",
		`{"asset": {"version": "3.0"}}`:                      `asset.version is "3.0"`,
		`{"asset": {"version": "2.1", "minVersion": "2.1"}}`: `asset.minVersion is "2.1"`,

		string(oneTriangle().glb()) + "\r\n":            "saved as text",
		string(glb(chunk("BIN\x00", nil))):              "chunk 0 holds no JSON",
		string(glb(chunk("JSON", []byte("{}  "))[:10])): "chunk 0 runs past the end",
	} {
		_, err := loadBytes([]byte(content))
		assert.ErrorContains(t, err, want)
	}
	_, err := gltf.Load(fstest.MapFS{"A.OBJ": {Data: []byte("# Blender\nv 0 0 0\n")}}, "A.OBJ", gltf.Options{})
	assert.EqualError(t, err, "A.OBJ: it is not glTF: it looks like a Wavefront OBJ file; export the level as glTF 2.0")
}

func TestAFileThatIsCutAnywhereSaysSo(t *testing.T) {
	f := oneTriangle()
	for _, content := range [][]byte{f.glb(), f.embedded()} {
		for length := 4; length < len(content); length++ {
			_, err := loadBytes(content[:length])
			require.ErrorContains(t, err, "yard.glb: it is cut short", length)
		}
	}
}

func TestAMissingFileCanBeToldFromABadOne(t *testing.T) {
	_, err := gltf.Load(fstest.MapFS{}, "yard.glb", gltf.Options{})
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.EqualError(t, err, "yard.glb: file does not exist")
	_, err = gltf.Load(fstest.MapFS{}, "./yard.glb", gltf.Options{})
	assert.ErrorContains(t, err, "a path in an fs.FS")
}
