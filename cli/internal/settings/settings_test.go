package settings

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

type flags struct {
	TickRate int           `default:"20" range:"1..128"`
	Drain    time.Duration `default:"30s" range:"0s..1h"`
	Strict   bool
	Record   string
	Level    string  `default:"info" enum:"info,warn"`
	Profile  *string `enum:"cpu,mem"`
	Origins  []string
	Param    map[string]string
	TokenKey []string `secret:""`
	Config   string
}

func load(t testing.TB, file, line string, environ ...string) (*flags, *Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s.toml")
	require.NoError(t, os.WriteFile(path, []byte(file), 0o600))
	var root struct {
		Serve flags `cmd:""`
	}
	parsed, err := kong.Must(&root).Parse(strings.Fields("serve " + line))
	require.NoError(t, err)
	s, err := Load(parsed, append(environ, "RETICK_CONFIG="+path))
	root.Serve.Config = ""
	return &root.Serve, s, err
}

func TestFlagBeatsVariableBeatsFile(t *testing.T) {
	const file = "tick-rate = 30\ndrain = '1s'\nrecord = 'file'\nstrict = true\norigins = ['a', 'b']\nparam = {map = 'yard', mode = 'duel'}"
	got, s, err := load(t, file, "--tick-rate 20 --strict=false --param map=docks",
		"RETICK_TICK_RATE=40", "RETICK_DRAIN=2s", "RETICK_ORIGINS=c,d", "RETICK_RECORD=", "RETICK_PARAM=x=1", "RETICK_TOKEN_KEY=hush")
	require.NoError(t, err)
	assert.Equal(t, &flags{
		TickRate: 20, Drain: 2 * time.Second, Record: "file", Level: "info", Origins: []string{"c", "d"},
		Param: map[string]string{"map": "docks", "mode": "duel", "x": "1"}, TokenKey: []string{"hush"},
	}, got)

	var out strings.Builder
	require.NoError(t, s.Print(&out, "config"))
	for _, line := range []string{
		`tick-rate = 20 +# the command line`, `drain = "2s" +# RETICK_DRAIN`, `record = "file" +# .*s.toml, line 3`,
		`level = "info" +# default`, `token-key = "\(hidden\)" +# RETICK_TOKEN_KEY`, `# profile is not set`,
	} {
		assert.Regexp(t, "(?m)^"+line, out.String())
	}
	assert.NotContains(t, out.String(), "hush")
}

func TestFileMeansTheSameHoweverItIsSaved(t *testing.T) {
	const clean = "tick-rate = 30\ndrain = \"45s\"\nstrict = true\nlevel = \"warn\"\norigins = [\"a\"]\n[param]\nRounds = 3\n"
	want := &flags{
		TickRate: 30, Drain: 45 * time.Second, Strict: true, Level: "warn", Origins: []string{"a"}, Param: map[string]string{"Rounds": "3"},
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	files := []string{clean, "\ufeff" + clean, wide, strings.TrimSpace(clean)}
	for _, change := range [][2]string{
		{"\n", "\r\n"}, {"tick-rate", "TICK_RATE"}, {"tick-rate", "tickRate"}, {"30", `"30"`}, {"30", `" 030"`}, {"30", "30.0"},
		{"45s", "45 S"}, {"true", `"Yes"`}, {"true", `"on"`}, {"true", "1"}, {"warn", "WARN"}, {`["a"]`, `"a"`},
		{"[param]\n", "Param."}, {"[param]\nRounds = 3", `param = ["Rounds=3"]`},
	} {
		files = append(files, strings.ReplaceAll(clean, change[0], change[1]))
	}
	for _, file := range files {
		got, _, err := load(t, file, "")
		require.NoError(t, err, file)
		assert.Equal(t, want, got, file)
	}
}

func TestBadFileIsRefusedWithItsLineAndTheWayOut(t *testing.T) {
	for file, want := range map[string]string{
		"\r\n# rate\r\ntick-rat = 1":    `line 3: there is no setting "tick-rat"; the nearest is tick-rate`,
		"rate = 1":                      "the nearest is tick-rate",
		"\ntick-rate = 500":             "line 2: tick-rate must be from 1 to 128, not 500; the nearest is 128",
		"tick-rate = 20.5":              "must be a whole number",
		"tick-rate = 1.000":             "must be a whole number",
		"tick-rate = [1, 2]":            "not a list",
		"tick-rate = 1\ntick_rate = 2":  "set on line 1 already",
		"drain = 30":                    "with its unit",
		"drain = '-1s'":                 "the nearest is 0s",
		"\ndrain = 30s\nstrict = true":  "line 2: this is not TOML",
		"\nrecord = 'open\n":            "line 2: this is not TOML",
		"\norigins = [\n":               "line 2: this is not TOML",
		"level = 'warning'":             "the nearest is warn",
		"profile = 'men'":               "the nearest is mem",
		"strict = 'maybe'":              "true or false",
		`record = "C:\temp"`:            "single quotes",
		`record = "C:\matches"`:         "single quotes",
		"record = “a”":                  "curly quotes",
		"record = 'caf\xe9'":            "not UTF-8",
		"[serve]\ntick-rate = 1":        "under no heading",
		"[param]\ntoken-key = 'hush'":   "would not be secret",
		"[record]\na = 1":               "cannot hold the table",
		"origins = [['a']]":             "plain values",
		"config = 'other'":              "cannot name another",
		"token-key = []":                "is empty",
		"token-key = 1:hush":            "line 1: this is not TOML",
		strings.Repeat("#", 64<<10+1):   "over the limit of 64 KiB",
		"a=" + strings.Repeat("[", 6e4): "line 1",
	} {
		_, _, err := load(t, file, "--tick-rate 10")
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hush")
	}
}

func TestBadVariableIsNamed(t *testing.T) {
	_, _, err := load(t, "", "", "RETICK_TICK_RATE=0")
	assert.EqualError(t, err, "RETICK_TICK_RATE must be from 1 to 128, not 0; the nearest is 1")
	_, _, err = load(t, "", "", "RETICK_TOKEN_KEY=")
	assert.ErrorContains(t, err, "RETICK_TOKEN_KEY is empty")

	_, s, err := load(t, "", "", "RETICK_TICKRATE=1", "RETICK_SERVICE_HOST=a", "PATH=b")
	require.NoError(t, err)
	assert.Equal(t, []string{"RETICK_TICKRATE is not a setting, and is ignored; did you mean RETICK_TICK_RATE?"}, s.Warnings)
}

func TestFaultOfTheWholeIsTracedToItsLine(t *testing.T) {
	got, s, err := load(t, "tick-rate = 30\nrecord = 'bad'\nstrict = true", "")
	require.NoError(t, err)
	err = s.Validate(func() error {
		if got.Record == "bad" {
			return errors.New("no such folder")
		}
		return nil
	})
	assert.ErrorContains(t, err, "s.toml, line 2: no such folder")
	assert.Equal(t, 30, got.TickRate)
}

func FuzzTOML(f *testing.F) {
	for _, seed := range []string{"a = 1\n[b]\nc = ['d']", "a = {b = {c = 1}}", "a = \"\\", "[[a]]\n'' = 1979-05-27"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		entries, err := parseTOML(text)
		if err != nil {
			assert.Regexp(t, `^line \d+: [^\n]*$`, err.Error())
		}
		for _, e := range entries {
			assert.NotEmpty(t, e.key)
			assert.Positive(t, e.line)
		}
	})
}
