package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/netsys"
)

func arenaRules() App { return App{Version: arena.Version, Setup: arena.Setup, Bot: arena.Bot} }

func onlyRecording(t *testing.T, dir string) string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*.retick"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	return files[0]
}

func recordMatch(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	in := invoke(t, arenaRules(), "bench net --players 4 --props 30 --duration 6s --rtt 100ms --loss 5% --record "+dir)
	require.Equal(t, exitOK, in.wait(), in.stderr.String())
	return onlyRecording(t, dir)
}

// askJSON runs a command that must end with a status and print one JSON object.
func askJSON(t *testing.T, app App, line string, status int) (report map[string]any, stderr string) {
	t.Helper()
	in := invoke(t, app, line+" --json")
	require.Equal(t, status, in.wait(), in.stderr.String())
	require.NoError(t, json.Unmarshal([]byte(in.stdout.String()), &report), in.stdout.String())
	return report, in.stderr.String()
}

func TestRecordingIsReadWithoutItsGame(t *testing.T) {
	file := recordMatch(t)
	info, _ := askJSON(t, paddles(), "replay info "+file, exitOK)
	assert.Subset(t, info, map[string]any{"format_version": 1.0, "ticks": 121.0, "players": 4.0, "truncated": false})

	all, _ := askJSON(t, paddles(), "shots "+file, exitOK)
	require.NotEmpty(t, all["shots"])
	picture := filepath.Join(t.TempDir(), "shot.svg")
	one, _ := askJSON(t, paddles(), "shots "+file+" --id 2 --svg "+picture, exitOK)
	assert.Equal(t, all["shots"].([]any)[1:2], one["shots"])
	svg, err := os.ReadFile(picture)
	require.NoError(t, err)
	assert.Contains(t, string(svg), "<svg")

	none, _ := askJSON(t, paddles(), "shots "+file+" --player nobody", exitOK)
	assert.Equal(t, []any{}, none["shots"])
}

func TestVerifyTellsAgreementFromDivergenceAndAnotherGame(t *testing.T) {
	file := recordMatch(t)
	result, _ := askJSON(t, arenaRules(), "replay verify "+file, exitOK)
	assert.Subset(t, result, map[string]any{"ticks": 121.0, "first_divergence": nil})
	assert.Len(t, result["final_checksum"], 16)

	changed := arenaRules()
	changed.Setup = func(g *netsys.Game) {
		arena.Setup(g)
		g.OnJoin(func(p *netsys.Player) { g.Teleport(p.Controlled()) })
	}
	result, stderr := askJSON(t, changed, "replay verify "+file, exitFailed)
	assert.Subset(t, result["first_divergence"], map[string]any{"field": "teleports"})
	assert.Contains(t, stderr, "leaves the recording at tick")

	other := invoke(t, paddles(), "replay verify "+file)
	assert.Equal(t, exitUsage, other.wait())
	assert.Contains(t, other.stderr.String(), "it is of version \""+arena.Version)
}

func recordCars(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	in := invoke(t, cars(), "bench net --duration 10s --rtt 100ms --loss 20% --burst 3 --outage 5s+1s --param ball=near --record "+dir)
	require.Equal(t, exitOK, in.wait(), in.stderr.String())
	return onlyRecording(t, dir)
}

func TestSharedPredictionIsReplayedAndItsShotsSayWhatWasPredicted(t *testing.T) {
	file := recordCars(t)
	result, _ := askJSON(t, cars(), "replay verify "+file, exitOK)
	assert.Subset(t, result, map[string]any{"ticks": 601.0, "first_divergence": nil})

	info, _ := askJSON(t, paddles(), "replay info "+file, exitOK)
	assert.Subset(t, info, map[string]any{"format_version": 2.0, "ticks": 601.0, "players": 3.0, "damaged": false})
	assert.Positive(t, info["events"], "the cues")

	in := invoke(t, paddles(), "shots --json "+file)
	require.Equal(t, exitOK, in.wait(), in.stderr.String())
	var list shotList
	require.NoError(t, json.Unmarshal([]byte(in.stdout.String()), &list))
	seen := map[bool]bool{}
	for _, shot := range list.Shots {
		for _, ball := range shot.Targets {
			seen[ball.Predicted] = true
			assert.Equal(t, ball.Predicted, strings.Contains(shot.Reason, "by prediction"), shot.Reason)
			assert.NotEqual(t, ball.Predicted, strings.Contains(shot.Reason, "ms old"), shot.Reason)
		}
	}
	assert.Len(t, seen, 2, "the ball is predicted only nearby")
}

func TestSharedPredictionWithoutWeaponsStaysInFormatOne(t *testing.T) {
	dir, app := t.TempDir(), paddlesWith(func(g *netsys.Game) { g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction}) })
	askJSON(t, app, "bench net --record "+dir+briefly, exitOK)
	info, _ := askJSON(t, app, "replay info "+onlyRecording(t, dir), exitOK)
	assert.EqualValues(t, 1, info["format_version"])
	askJSON(t, app, "replay verify "+onlyRecording(t, dir), exitOK)
}

func TestDamagedRecordingShowsWhatIsIntactAndExitsWithTwo(t *testing.T) {
	file := recordMatch(t)
	whole, err := os.ReadFile(file)
	require.NoError(t, err)
	rewrite := func(contents []byte) { require.NoError(t, os.WriteFile(file, contents, 0o600)) }

	rewrite(whole[:len(whole)*3/4])
	info, stderr := askJSON(t, arenaRules(), "replay info "+file, exitOK)
	assert.Equal(t, true, info["truncated"])
	assert.Contains(t, stderr, "truncated")

	damaged := slices.Clone(whole)
	damaged[len(whole)*3/4] ^= 1
	rewrite(damaged)
	for _, command := range []string{"replay info ", "replay verify ", "shots "} {
		report, stderr := askJSON(t, arenaRules(), command+file, exitUsage)
		assert.NotEmpty(t, report)
		assert.Contains(t, stderr, "the recording is damaged")
	}

	rewrite([]byte("no recording at all"))
	foreign := invoke(t, arenaRules(), "replay info "+file)
	assert.Equal(t, exitUsage, foreign.wait())
	assert.Contains(t, foreign.stderr.String(), "not a retick recording")
}

func TestShotsRefusesWhatItCannotDo(t *testing.T) {
	file := recordMatch(t)
	for flags, says := range map[string]string{
		"--svg out.svg": "name it with --id", "--id 99999": "has no shot 99999", "--from 5s --to 2s": "cannot come first",
		"--id 1 --svg " + file: "is not overwritten",
	} {
		in := invoke(t, paddles(), "shots "+file+" "+flags)
		assert.Equal(t, exitUsage, in.wait(), flags)
		assert.Contains(t, in.stderr.String(), says)
	}
}

func TestServeRecordsAndLetsSpectatorsIn(t *testing.T) {
	dir := t.TempDir()
	serve, url := startServe(t, paddles(), "--spectator-delay 300ms --record "+dir)
	report, _ := askJSON(t, paddles(), "bots --players 2 --spectators 3 --duration 1s --server "+url, exitOK)
	assert.Subset(t, report, map[string]any{"players": 2.0, "spectators_connected_at_end": 3.0, "checksum_mismatches": 0.0})
	assert.Positive(t, report["spectator_snapshots"])
	serve.interrupt()
	require.Equal(t, exitOK, serve.wait())

	info, _ := askJSON(t, paddles(), "replay info "+onlyRecording(t, dir), exitOK)
	assert.Subset(t, info, map[string]any{"players": 2.0, "truncated": false, "session": "main"})
	result, _ := askJSON(t, paddles(), "replay verify "+onlyRecording(t, dir), exitOK)
	assert.Equal(t, info["ticks"], result["ticks"])
}

func TestServeFailsIfItCannotRecord(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	in := invoke(t, paddles(), serveLocally+"--record "+file)
	assert.NotEqual(t, exitOK, in.wait())
	assert.Contains(t, in.stderr.String(), "the folder for recordings")
}

func TestSchemaListsTypesFieldsAndPrecisions(t *testing.T) {
	report, _ := askJSON(t, paddles(), "schema", exitOK)
	assert.Len(t, report["hash"], 16)
	assert.Equal(t, []any{}, report["events"])
	transform := report["components"].([]any)[0].(map[string]any)
	assert.Equal(t, "Transform", transform["name"])
	assert.Subset(t, transform["fields"].([]any)[0], map[string]any{"name": "Position.X", "step": 0.01})
}

func TestRecordingKeepsTheTickInWhichTheGamePanicked(t *testing.T) {
	dir, fragile := t.TempDir(), paddlesWith(func(g *netsys.Game) {
		g.OnJoin(func(p *netsys.Player) { panic("no room for " + p.Data()) })
	})
	serve, _ := startServe(t, fragile, "--bots 1 --record "+dir)
	awaitText(t, serve.stderr.String, "no room for Bot 1")
	serve.interrupt()
	serve.wait()
	files, err := filepath.Glob(filepath.Join(dir, "*.retick"))
	require.NoError(t, err)
	file := slices.MinFunc(files, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })

	info, _ := askJSON(t, paddles(), "replay info "+file, exitOK)
	assert.Equal(t, fmt.Sprintf("in tick %v: panic: no room for Bot 1", info["ticks"].(float64)+1), info["failure"])
	again := invoke(t, fragile, "replay verify "+file)
	assert.Equal(t, exitFailed, again.wait())
	assert.Contains(t, again.stderr.String(), fmt.Sprintf("failed after %v ticks: no room for Bot 1", info["ticks"]))
	mended, _ := askJSON(t, paddles(), "replay verify "+file, exitFailed)
	assert.Subset(t, mended["first_divergence"], map[string]any{"component": "(failure)", "simulated": "none"})
}

func TestNoShotIsBeforeTheStart(t *testing.T) {
	none, _ := askJSON(t, paddles(), "shots "+recordMatch(t)+" --to 0s", exitOK)
	assert.Empty(t, none["shots"])
}

func TestRecordLimitIsASizeWithItsUnit(t *testing.T) {
	for text, want := range map[string]size{"500MB": 500e6, "1.5 gb": 1.5e9, "2GiB": 2 << 30, "0": 0} {
		var got size
		require.NoError(t, got.UnmarshalText([]byte(text)), text)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"20", "1,5GB", "-1GB", "lots", "99EB", ""} {
		assert.ErrorContains(t, new(size).UnmarshalText([]byte(text)), "is not a size", text)
	}
}
