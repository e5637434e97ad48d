package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/transport/netsim"
)

func TestBadUsageGetsOneLineAndStatusTwo(t *testing.T) {
	// No URL has this scheme, so a check that failed would send nothing anywhere.
	const bots = "bots --server none://nowhere "
	for line, want := range map[string]string{
		"":                                    "serve",
		"srve":                                "serve",
		serveLocally + "--tickrate 20":        "--tick-rate",
		serveLocally + "--tick-rate 0":        "--tick-rate must be from 1 to 128, not 0",
		serveLocally + "--tick-rate -1":       "the nearest is 1",
		serveLocally + "--tick-rate 500":      "from 1 to 128",
		serveLocally + "--snapshot-every 0":   "--snapshot-every",
		serveLocally + "--max-players 0":      "--max-players",
		serveLocally + "--rewind-cap 0s":      "--rewind-cap",
		serveLocally + "--bots 65":            "--bots",
		serveLocally + "--public-addr a.host": "HOST:PORT",
		serveLocally + "--profile disk":       "--profile",
		bots:                                  "http://HOST:PORT",
		bots + "--players 0":                  "--players",
		bots + "--duration 0s":                "--duration",
		bots + "--rtt 100":                    "--rtt",
		bots + "--rtt -1s":                    "rtt is -1s",
		bots + "--loss 5":                     "5% or 0.05",
		bots + "--loss -5%":                   "5% or 0.05",
		bots + "--loss NaN":                   "5% or 0.05",
		bots + "--outage 20s":                 "20s+3s",
		bots + "--down-rate 64":               "64kbit",
		bots + "--up-rate NaNkbit":            "64kbit",
		bots + "--down-rate 10bit":            "at least 1000",
		bots + "--queue=-1s":                  "queue is -1s",
		bots + "--mtu=-1":                     "mtu is -1",
		serveLocally + "--max-rate 8kbit":     "at least 16000",
		serveLocally + "--max-datagram 599":   "from 600 to 1399",
		bots + "--burst 0.5":                  "burst",
	} {
		in := invoke(t, paddles(), line)
		assert.Equal(t, exitUsage, in.wait(), line)
		assert.Contains(t, in.stderr.String(), want, line)
		assert.Equal(t, 1, strings.Count(in.stderr.String(), "\n"), line)
		assert.Empty(t, in.stdout.String(), line)
	}
}

func TestHelpRunsNothing(t *testing.T) {
	for line, want := range map[string]string{"--help": "Usage: paddles", serveLocally + "--help": "--tick-rate", "bench --help": "bench"} {
		in := invoke(t, paddles(), line)
		assert.Equal(t, exitOK, in.wait(), line)
		assert.Contains(t, in.stdout.String(), want)
		assert.Empty(t, in.stderr.String())
	}
}

func TestLinkFlagsDescribeALink(t *testing.T) {
	parse := func(line string) netsim.Config {
		var flags linkFlags
		_, err := kong.Must(&flags).Parse(strings.Fields(line))
		require.NoError(t, err)
		config, err := flags.config()
		require.NoError(t, err)
		return config
	}
	assert.False(t, impairs(parse("")))
	assert.Equal(t, netsim.Config{
		RTT: time.Second, Jitter: time.Millisecond, Loss: 0.05, Duplicate: 0.02, Reorder: 1, Burst: 3, UpShare: 0.5,
		Outages: []netsim.Outage{{Start: 20 * time.Second, Length: 3 * time.Second}, {Length: time.Minute}},
	}, parse("--rtt 1s --jitter 1ms --loss 5% --duplicate 0.02 --reorder 100% --burst 3 --outage 20s+3s --outage 0s+1m"))

	assert.Equal(t, netsim.Config{UpShare: 0.5, DownRate: 64_000, UpRate: 1_500_000, Queue: time.Second, MTU: 1000},
		parse("--down-rate 64kbit --up-rate 1.5Mbit --queue 1s --mtu 1000"))
	for _, narrow := range []string{"--down-rate 64kbit", "--up-rate 64kbit", "--mtu 1000"} {
		assert.True(t, impairs(parse(narrow)), narrow)
	}

	up := netsim.NewLink(parse("--rtt 1s --up-share 0%"), 1).Up
	up.Send(0, []byte{0})
	arrival, _ := up.Next()
	assert.Zero(t, arrival, "0% is none, and not the default")
}
