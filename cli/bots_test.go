package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoMoreBotsJoinByDefaultThanTheGameHasSlots(t *testing.T) {
	for slots, want := range map[int]string{0: "--players=16 ", 6: "--players=6 ", 100: "--players=16 "} {
		app := paddles()
		app.MaxPlayers = slots
		in := invoke(t, app, "bots --help")
		assert.Equal(t, exitOK, in.wait())
		assert.Contains(t, in.stdout.String(), want)
	}
}

func TestSpectatorsJoinAloneAndClaimNoDelay(t *testing.T) {
	_, url := startServe(t, paddles(), "--spectator-delay 100ms")
	line := "bots --players 0 --spectators 2 --duration 1s --server " + url
	text := invoke(t, paddles(), line)
	report, _ := askJSON(t, paddles(), line, exitOK)
	assert.Subset(t, report, map[string]any{"players": 0.0, "spectators": 2.0, "spectators_connected_at_end": 2.0})
	assert.Positive(t, report["spectator_snapshots"])
	assert.NotContains(t, report, "spectator_delay_ms")

	assert.Equal(t, exitOK, text.wait())
	assert.Contains(t, text.stdout.String(), "2 of 2 connected")
	assert.NotContains(t, text.stdout.String(), "delay")
}
