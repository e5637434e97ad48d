package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/cluster/leaderboard"
	"github.com/retick/retick/internal/recording/replay"
	"github.com/retick/retick/internal/recording/shotreport"
	"github.com/retick/retick/internal/testkit/compat"
	"github.com/retick/retick/netsys"
)

type shotList struct {
	Shots []shotreport.Report `json:"shots"`
}

// reports is what each command prints with --json.
var reports = map[string]reflect.Type{
	"bots":          reflect.TypeFor[botsReport](),
	"bench tick":    reflect.TypeFor[benchmark.TickReport](),
	"bench net":     reflect.TypeFor[benchmark.NetReport](),
	"bench load":    reflect.TypeFor[loadReport](),
	"bench trace":   reflect.TypeFor[benchmark.TraceReport](),
	"replay info":   reflect.TypeFor[replay.Info](),
	"replay verify": reflect.TypeFor[verifyReport](),
	"shots":         reflect.TypeFor[shotList](),
	"schema":        reflect.TypeFor[schemaReport](),
	"level":         reflect.TypeFor[levelReport](),
}

func TestTheCommandLineKeepsItsPromises(t *testing.T) {
	parser, err := (&environment{app: App{Name: engineName}, stdout: io.Discard, stderr: io.Discard}).parser(func(int) {})
	require.NoError(t, err)
	var offered []string
	for _, command := range append(parser.Model.Leaves(true), parser.Model.Node) {
		name := command.FullPath()
		offered = append(offered, name)
		for _, argument := range command.Positional {
			offered = append(offered, fmt.Sprintf("%s takes %s as argument %d", name, argument.Summary(), argument.Position+1))
		}
		for _, flag := range command.Flags {
			offered = append(offered, describeFlag(name, flag)...)
			if flag.Name == "json" {
				require.Contains(t, reports, command.Path(), "add the type of its report")
				offered = append(offered, compat.JSONKeys(name+" prints ", reports[command.Path()])...)
			}
		}
	}
	compat.Check(t, "../api/commands.txt", offered)
}

func describeFlag(command string, flag *kong.Flag) []string {
	name := command + " --" + flag.Name
	lines := []string{name + " VALUE"}
	switch {
	case flag.Hidden:
		return nil
	case flag.IsBool():
		lines[0] = name
	case flag.IsCumulative():
		lines = append(lines, name+" repeats")
	}
	if flag.Enum != "" {
		for _, choice := range flag.EnumSlice() {
			lines = append(lines, name+" "+choice)
		}
	}
	for _, variable := range flag.Envs {
		lines = append(lines, name+" is also $"+variable)
	}
	return lines
}

func TestTheRoutesKeepTheirPromises(t *testing.T) {
	_, url := startServe(t, paddles(), "")
	player, err := client.Dial(t.Context(), url, client.Config{Setup: paddles().Setup})
	require.NoError(t, err)
	defer func() { _ = player.Close() }()

	offered := routesInSource(t)
	for _, request := range []string{
		`GET /sessions`, `GET /sessions/main`, `GET /sessions/main/players`, `GET /sessions/unknown`, `GET /address`,
		`POST /join {"session":"main","name":"Ada","role":"spectator"}`,
		`POST /sessions {"name":"other","params":{"map":"yard"}}`,
		`DELETE /sessions/other {"reason":"text"}`,
		`POST /sessions/main/kick {"account":"unknown"}`,
		`POST /sessions/main/kick {"player":1,"reason":"text"}`,
	} {
		offered = append(offered, exchange(t, url, request)...)
	}
	// These lists are empty in a game without scores or weapons.
	offered = append(offered, compat.JSONKeys("GET /leaderboard gives ", reflect.TypeFor[[]leaderboard.Row]())...)
	offered = append(offered, compat.JSONKeys("GET /sessions/main/shots gives ", reports["shots"])...)
	compat.Check(t, "../api/http.txt", offered)
}

func TestTheMetricsKeepTheirPromises(t *testing.T) {
	type lookUp struct{ Account string }
	_, url := startServe(t, paddlesWith(func(g *netsys.Game) { netsys.NewCall[lookUp, int](g) }), "")
	compat.Check(t, "../api/metrics.txt", compat.Metrics(t, url+"/metrics"))
}

// routesInSource leaves out what lies below /retick/, through which a server talks to its own retick.js.
func routesInSource(t *testing.T) (routes []string) {
	files, err := filepath.Glob("../server/*.go")
	require.NoError(t, err)
	route, wildcard := regexp.MustCompile(`mux\.Handle(?:Func)?\("([A-Z]+ /[^"]*)"`), regexp.MustCompile(`\{\w+`)
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range route.FindAllStringSubmatch(string(source), -1) {
			if _, below, _ := strings.Cut(match[1], " /retick/"); below == "" && !strings.HasSuffix(file, "_test.go") {
				routes = append(routes, "route "+wildcard.ReplaceAllString(match[1], "{_"))
			}
		}
	}
	return routes
}

// exchange makes a request, given as "METHOD PATH [BODY]", and describes the answer.
func exchange(t *testing.T, url, line string) []string {
	parts := append(strings.Fields(line), "")
	request, err := http.NewRequestWithContext(t.Context(), parts[0], url+parts[1], strings.NewReader(parts[2]))
	require.NoError(t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	lines := []string{fmt.Sprintf("%s answers %d", line, response.StatusCode)}
	if response.StatusCode == http.StatusNoContent {
		return lines
	}
	var answer any
	require.NoError(t, json.NewDecoder(response.Body).Decode(&answer), line)
	return append(lines, keysOf(parts[0]+" "+parts[1]+" gives ", answer)...)
}

func keysOf(path string, value any) (lines []string) {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			lines = append(lines, keysOf(path+"."+key, item)...)
		}
	case []any:
		for _, item := range value {
			lines = append(lines, keysOf(path+"[]", item)...)
		}
	case nil:
	default:
		return compat.JSONKeys(path, reflect.TypeOf(value))
	}
	return lines
}
