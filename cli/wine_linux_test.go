package cli

import (
	"encoding/json"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	coins "github.com/retick/retick/examples/coins/game"
	"github.com/retick/retick/internal/testkit/logtest"
	"github.com/retick/retick/internal/testkit/winetest"
)

func TestWindowsServerPlaysUnderWine(t *testing.T) {
	w := winetest.New(t)
	program := w.Build("build", "../examples/coins")
	var log logtest.Buffer
	serve := w.Command(program, serveLocally)
	serve.Stdout, serve.Stderr = &log, &log
	require.NoError(t, serve.Start())
	t.Cleanup(func() {
		_ = serve.Wait() // the end of the test has killed it
		t.Log(log.String())
	})
	listening := regexp.MustCompile(`Listening on (http://\S+) `)
	require.Eventually(t, func() bool { return listening.MatchString(log.String()) }, winetest.Patience, 10*time.Millisecond)
	bots := "bots --players 3 --duration 2s --json --server " + listening.FindStringSubmatch(log.String())[1]

	fromLinux := invoke(t, App{Name: "coins", Version: coins.Version, Setup: coins.Setup, Bot: coins.Bot}, bots)
	require.Equal(t, exitOK, fromLinux.wait(), fromLinux.stderr.String())
	for platform, text := range map[string][]byte{"Linux": []byte(fromLinux.stdout.String()), "Windows": w.Output(w.Command(program, bots))} {
		var report botsReport
		require.NoError(t, json.Unmarshal(text, &report), platform)
		assert.Equal(t, 3, report.ConnectedAtEnd, platform)
		assert.Positive(t, report.Snapshots, platform)
		assert.Zero(t, report.ChecksumMismatches, platform)
		t.Logf("bots on %s: %.1f updates a second", platform, report.UpdatesPerS)
	}

	assert.Contains(t, string(w.Output(w.Command(w.Build("test -c", "../internal/transport/udp"), ""))), "PASS")
}
