package benchmark

import (
	"context"
	"fmt"

	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/benchmark/tracefile"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

// TraceLinkReport is the result of TraceOverLink. Its keys mean what they do in a NetReport.
type TraceLinkReport struct {
	ArtifactShare   float64         `json:"artifact_share"`
	UnevenStepShare float64         `json:"uneven_step_share"`
	ViewDelayMS     measure.Summary `json:"view_delay_ms"`
	DownBytesPerS   float64         `json:"down_bytes_per_s"`
}

// TraceOverLink plays recorded movement to production clients with low latency, each over a link of its own, and
// scores their frames as Net does. The first tick's poses stand through the warm-up, so that all of the trace is measured.
func TraceOverLink(ctx context.Context, t *tracefile.Trace, link netsim.Config, clients int, seed uint64) (*TraceLinkReport, error) {
	rate := session.Config{}.WithDefaults().Rate
	setup := func(g *netsys.Game) {
		g.SetSync(netsys.Sync{LowLatency: true})
		p, next := newPoser(g, t.Entities), -int(rate.Ticks(NetWarmUp))
		g.AddSystem(netsys.Movement, "trace", func(netsys.Tick) {
			p.pose(t.Ticks[min(max(next, 0), len(t.Ticks)-1)])
			next++
		})
	}
	r, err := Net(ctx, NetConfig{
		Workload: Workload{Setup: setup, Players: clients, Seed: seed},
		Link:     link, Duration: NetWarmUp + rate.Time(history.Tick(len(t.Ticks))),
	})
	switch {
	case err != nil:
		return nil, err
	case r.ConnectedAtEnd < clients:
		return nil, fmt.Errorf("only %d of %d clients were connected at the end; try a better link", r.ConnectedAtEnd, clients)
	case r.ChecksumMismatches > 0:
		return nil, fmt.Errorf("%d snapshots failed their checksum; this is a fault in the engine, which the same flags will repeat", r.ChecksumMismatches)
	}
	return &TraceLinkReport{ArtifactShare: r.ArtifactShare, UnevenStepShare: r.UnevenStepShare, ViewDelayMS: r.ViewDelayMS, DownBytesPerS: r.DownBytesPerS}, nil
}
