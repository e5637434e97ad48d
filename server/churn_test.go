package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/testkit/workload"
)

func TestRoundsLeakNothing(t *testing.T) { testChurn(t, 40) }

func TestRoundsLeakNothingAtFullSize(t *testing.T) {
	workload.SkipUnlessFull(t, "it takes 10 s or more")
	testChurn(t, 1000)
}

func testChurn(t *testing.T, rounds int) {
	checkLeaks(t)
	s, err := Start(local(Config{RecordDir: t.TempDir(), Logger: slog.New(slog.DiscardHandler)}))
	require.NoError(t, err)
	defer func() { assert.NoError(t, s.Close()) }()
	r := &rig{Server: s, t: t}
	r.churn("warm", churners)
	heap, descriptors, goroutines, before := liveHeap(), openDescriptors(), runtime.NumGoroutine(), goleak.IgnoreCurrent()

	r.churn("round", rounds)
	r.until("the descriptors are closed", func() bool { return openDescriptors() <= descriptors })
	goleak.VerifyNone(t, before)
	grown := liveHeap() - heap
	t.Logf("%d rounds: goroutines %d → %d, descriptors %d → %d, heap grew %d KiB",
		rounds, goroutines, runtime.NumGoroutine(), descriptors, openDescriptors(), grown>>10)
	// The gate keeps the last 5 s of handshakes. One session that stayed would be over 100 KiB.
	assert.Less(t, grown, int64(1<<20))
	assert.Zero(t, s.sockets.gate.Len())
	assert.Len(t, s.sessions.all(), 1)
	assert.Equal(t, 1, s.metrics.census.count().sessions)
}

// openDescriptors is zero where the system does not list them.
func openDescriptors() int {
	open, _ := os.ReadDir("/dev/fd")
	return len(open)
}

const churners = 8

func (r *rig) churn(prefix string, rounds int) {
	var working sync.WaitGroup
	for first := range churners {
		working.Go(func() {
			for n := first; n < rounds && !r.t.Failed(); n += churners {
				assert.NoError(r.t, r.round(fmt.Sprint(prefix, n)))
			}
		})
	}
	working.Wait()
}

// round joins a new session, plays until the server has answered, leaves, and closes the session.
func (r *rig) round(session string) error {
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	c, err := client.Dial(ctx, r.URL(), client.Config{Setup: walkers, Session: session})
	if err != nil {
		return err
	}
	core, frames := r.sessions.find(session).core, time.Tick(5*glance)
	client.SetInput(c, stick{DX: 1, Fire: true})
	for core.Status().Shots == 0 && ctx.Err() == nil {
		<-frames
		c.Update()
	}
	err = c.Close()
	for core.Status().Players > 0 && ctx.Err() == nil {
		<-frames
	}
	return errors.Join(err, ctx.Err(), r.EndSession(ctx, session, ""))
}
