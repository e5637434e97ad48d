//go:build linux

package main

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/workload"
)

func TestMain(m *testing.M) {
	if os.Getenv(serveVariable) != "" {
		main()
		return
	}
	m.Run()
}

func TestBothServersPlayTheGame(t *testing.T) {
	workload.SkipUnlessFull(t, "it plays in real time")
	t.Chdir("..")
	if _, err := peerVersions(); err != nil {
		require.NotEqual(t, "true", os.Getenv("CI"), "CI must have the peer: %v", err)
		t.Skip(err)
	}
	const players = 8
	// Half of the updates will do, since other tests share the machine.
	results, err := (&options{Rounds: 1, WarmUp: time.Second, Duration: 2 * time.Second}).compare(players, 0.5)
	require.NoError(t, err)
	ours, theirs := results[0], results[1]

	headers := func(r rate) float64 { return (r.Bytes - r.Payload) / r.Packets }
	assert.InDelta(t, 28, headers(ours.Down), 0.01)
	assert.InDelta(t, 28, headers(ours.Up), 0.01)
	assert.InDelta(t, 52, headers(theirs.Down), 0.01)
	assert.InDelta(t, 52, headers(theirs.Up), 0.01)

	// A patch has 8 bytes for each player that moved, and an input has 4, each behind WebSocket's header.
	assert.InDelta(t, 8*players+10, theirs.Down.Payload/theirs.UpdatesPerS, 20)
	assert.InDelta(t, 10, theirs.Up.Payload/tickRate, 3)
	// Those of retick are mostly the link's header and authentication tag.
	assert.InDelta(t, 54, ours.Down.Payload/ours.Down.Packets, 15)
	assert.InDelta(t, 38, ours.Up.Payload/ours.Up.Packets, 10)
	assert.Zero(t, ours.DeferredShare)

	// The check must be able to fail.
	for _, spoil := range []func(*result){
		func(r *result) { r.Connected-- },
		func(r *result) { r.SeenMoving-- },
		func(r *result) { r.UpdatesPerS = 9 },
		func(r *result) { r.SeenSpeed = 2 },
	} {
		spoilt := ours
		spoil(&spoilt)
		assert.Error(t, spoilt.check(0.5), "%+v", spoilt)
	}
}
