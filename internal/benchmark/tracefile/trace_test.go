package tracefile_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/benchmark/tracefile"
	"github.com/retick/retick/internal/testkit/workload"
)

const (
	header = "tick,entity,x,y,z,vx,vy,vz,yaw,pitch,health,flags\n"
	rows   = "10,70,1.125,2,-3.5,4,5,6,90.5,-10,100,1024\n" +
		"10,9,-1234.5,0,0,0,0,0,0,0,65535,0\n" +
		"12,70,1.25,2,-3,0.5,0,0,91,-11,75,3\n"
	clean = header + rows
)

func cleanTrace() *tracefile.Trace {
	return &tracefile.Trace{Entities: 2, Ticks: [][]tracefile.Row{
		{
			{Entity: 0, Position: [3]float64{-1234.5, 0, 0}, Health: 65535},
			{Entity: 1, Position: [3]float64{1.125, 2, -3.5}, Velocity: [3]float64{4, 5, 6}, Yaw: 90.5, Pitch: -10, Health: 100, Flags: 1024},
		},
		nil,
		{{Entity: 1, Position: [3]float64{1.25, 2, -3}, Velocity: [3]float64{0.5, 0, 0}, Yaw: 91, Pitch: -11, Health: 75, Flags: 3}},
	}}
}

// replace returns the clean file with each old string of the pairs replaced by its new one.
func replace(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

// editLines returns the clean file with edit applied to the cells of each line.
func editLines(edit func(cells []string) string) string {
	var out strings.Builder
	for line := range strings.Lines(clean) {
		out.WriteString(edit(strings.Split(strings.TrimSpace(line), ",")) + "\n")
	}
	return out.String()
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

func savedForms() map[string]string {
	backwards := slices.Collect(strings.Lines(rows))
	slices.Reverse(backwards)
	return map[string]string{
		"clean":               clean,
		"rows backwards":      header + strings.Join(backwards, ""),
		"UTF-8 mark":          "\uFEFF" + clean,
		"UTF-16LE":            inUTF16("\uFEFF"+replace("\n", "\r\n", ",", "\t"), binary.LittleEndian),
		"UTF-16BE":            inUTF16("\uFEFF"+clean, binary.BigEndian),
		"CRLF":                replace("\n", "\r\n"),
		"CR":                  replace("\n", "\r"),
		"no last line end":    strings.TrimSpace(clean),
		"blank rows":          replace("\n", "\n\n  \n,,,\n"),
		"title":               "Caf\xe9 match; \"x, y, z in metres\n\n" + clean,
		"comments":            "# tick entity x y z vx vy vz yaw pitch health flags\n" + clean + "# end\n#13,9,0,0,0,0,0,0,0,0,0,0\n",
		"commented header":    "# " + clean,
		"code fence":          "```csv\n" + clean + "```\n",
		"joined files":        replace("12,70", "\uFEFF"+header+"12,70"),
		"sep line":            "sep=;\n" + replace(",", ";"),
		"tabs":                replace(",", "\t"),
		"aligned with spaces": replace(",", "   "),
		"decimal commas":      replace(",", ";", ".", ","),
		"thousands points":    replace("1234.5", "1.234,5", "1024", "1.024", ",", ";", ".", ","),
		"thousands commas":    replace("-1234.5", `"-1,234.5"`, "1024", `"1,024"`),
		"thousands spaces":    replace("65535", "65\u00a0535"),
		"typeset minus":       replace("-", "\u2212"),
		"upper case":          strings.ToUpper(clean),
		"whole as decimal":    replace("12,70", "12.0,7e1", ",3\n", ",3.0\n"),
		"trailing delimiter":  replace("\n", ",\n"),
		"padded quotes":       editLines(func(c []string) string { return ` "` + strings.Join(c, `" , "`) + `" ` }),
		"column order":        editLines(func(c []string) string { slices.Reverse(c); return strings.Join(c, ",") }),
		"extra columns":       editLines(func(c []string) string { return "#f00," + strings.Join(c, ",") + `,5" gun` }),
		"quote in a comment":  replace("12,70", "# a,\"b\n12,70"),
		"comment in a note":   replace("flags", "flags,note", "1024", "1024,\"a\n# b\""),
		"empty cell in tabs":  editLines(func(c []string) string { return "\t" + strings.Join(c, "\t\t") }),
		"spaces and tabs":     editLines(func(c []string) string { return ` "` + strings.Join(c, "\"\t \"") + `" ` }),
		"long note":           replace("flags", "flags,note", "1024", "1024,"+strings.Repeat("a", 9000)),
		"note over two lines": replace("flags", "flags,note", "1024", "1024,\"a, \"\"b\"\"\nc\""),
	}
}

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	for name, text := range savedForms() {
		t.Run(name, func(t *testing.T) {
			got, err := tracefile.Read(strings.NewReader(text))
			require.NoError(t, err)
			assert.Equal(t, cleanTrace(), got)
		})
	}
}

type refusal struct{ name, text, message string }

func refusals() []refusal {
	return []refusal{
		{"empty", " \n", "the file is empty"},
		{"no header", rows, "no header"},
		{"no rows", header + "\n", "line 1: there are no rows"},
		{"binary", "\x1f\x8b\x08\x00\x00\x00", "line 1: binary data"},
		{"UTF-16 without mark", inUTF16(clean, binary.LittleEndian), "UTF-16 with no byte order mark"},
		{"missing columns", "title\n" + replace("vy", "v", "yaw", "dir"), "line 2: the header has no column vy, yaw"},
		{"doubled column", replace("flags", "flags,X"), "line 1: column x appears twice, as cells 3 and 13"},
		{"word", replace("90.5", "east"), `line 2, column yaw: "east" is not a number`},
		{"long word", replace("90.5", "\x1b"+strings.Repeat("é", 99)), `"\x1b` + strings.Repeat("é", 31) + `..." is not a number`},
		{"spreadsheet error", replace("12,70", "#N/A,70"), `line 4, column tick: "#N/A" is not a number`},
		{"empty cell", replace("90.5", ""), `line 2, column yaw: "" is empty`},
		{"NaN", replace("-3.5", "NaN"), `line 2, column z: "NaN" is not a finite number`},
		{"infinity", replace("-3.5", "-Inf"), `line 2, column z: "-Inf" is not a finite number`},
		{"overflow", replace("-3.5", "1e999"), `line 2, column z: "1e999" is out of range`},
		{"far position", replace("-3.5", "-1000001"), `column z: "-1000001" is out of range; it must be from -1000000 to 1000000`},
		{"high health", replace("65535", "65536"), `line 3, column health: "65536" is out of range`},
		{"fraction of a tick", replace("12,70", "12.5,70"), `line 4, column tick: "12.5" is not a whole number`},
		{"both decimal marks", replace(",", ";", "90.5", "90,5"), `line 2, column x: "1.125" is ambiguous`},
		{"unsettled comma", header + `0,0,"1,234",0,0,0,0,0,0,0,0,0`, `line 2, column x: "1,234" is ambiguous`},
		{"unquoted decimal comma", replace("90.5", "90,5"), "line 2: the row has 13 cells and the header 12"},
		{"short row", clean + "13,9,1,2", `line 5, column z: the row is short: it ends at "2"`},
		{"open quote", replace("90.5", `"90.5`), "line 2: cell 9 opens a quote"},
		{"open quote in a note", replace("flags", "flags,note", "1024", `1024,"a`, "75,3", `75,3,"b"`), "line 2: cell 13 opens a quote"},
		{"quote around many rows", replace("1024\n", "1024,\""+strings.Repeat(rows, 1000)+"\"\n"), "line 2: a quote carries the row past the limit"},
		{"line after a long cell", replace("flags", "flags,note", "1024", "1024,\"a\nb\"", "65535", "?"), "line 4, column health"},
		{"row twice", replace("12,70", "10,70"), `line 4, column entity: "70" already has a row for tick 10, on line 2`},
		{"wide span", replace("12,70", "1e12,70"), `line 4, column tick: "1000000000000" is too far from tick 10`},
	}
}

func TestRefusalNamesThePlaceAndTheCause(t *testing.T) {
	for _, c := range refusals() {
		t.Run(c.name, func(t *testing.T) {
			_, err := tracefile.Read(strings.NewReader(c.text))
			assert.ErrorContains(t, err, c.message)
		})
	}
}

func TestOpenNamesTheFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "match.csv")

	_, err := tracefile.Open(dir)
	assert.ErrorContains(t, err, dir+": this is a directory")

	_, err = tracefile.Open(path)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.Equal(t, 1, strings.Count(err.Error(), path))

	require.NoError(t, os.WriteFile(path, []byte(header), 0o600))
	_, err = tracefile.Open(path)
	assert.ErrorContains(t, err, path+": line 1")

	require.NoError(t, os.Truncate(path, tracefile.MaxFileBytes+1))
	_, err = tracefile.Open(path)
	assert.ErrorContains(t, err, path+": the file is over the limit")
}

func TestSpanMayReachItsLimit(t *testing.T) {
	got, err := tracefile.Read(strings.NewReader(replace("12,70", fmt.Sprint(9+tracefile.MaxTicks, ",70"))))
	require.NoError(t, err)
	assert.Len(t, got.Ticks, tracefile.MaxTicks)

	_, err = tracefile.Read(strings.NewReader(replace("12,70", fmt.Sprint(10+tracefile.MaxTicks, ",70"))))
	assert.ErrorContains(t, err, "too far")
}

func TestTooManyEntitiesAreRefused(t *testing.T) {
	text := []byte(header)
	for id := range tracefile.MaxEntities + 1 {
		text = fmt.Appendf(text, "0,%d,0,0,0,0,0,0,0,0,0,0\n", id)
	}
	_, err := tracefile.Read(strings.NewReader(string(text)))
	assert.ErrorContains(t, err, fmt.Sprintf("line %d, column entity", tracefile.MaxEntities+2))
}

func TestLongLineIsRefused(t *testing.T) {
	_, err := tracefile.Read(strings.NewReader(header + strings.Repeat("1", tracefile.MaxLineBytes+1)))
	assert.ErrorContains(t, err, "line 2: longer than the limit")
}

// endless is a stream that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestEndlessStreamIsRefused(t *testing.T) {
	workload.SkipUnlessFull(t, "reads up to the size limit")
	_, err := tracefile.Read(io.MultiReader(strings.NewReader(clean), endless{}))
	assert.ErrorContains(t, err, "over the limit")
}
