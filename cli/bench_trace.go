package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/benchmark/tracefile"
)

type benchTraceCommand struct {
	File    string `arg:"" help:"A CSV file with the columns tick, entity, x, y, z, vx, vy, vz, yaw, pitch, health and flags."`
	Age     int    `default:"3" help:"How many ticks old the baselines are."`
	Clients int    `default:"64" help:"Number of clients, each of which sees every entity. With a link flag, each also plays over such a link."`
	linkFlags
	profileFlag
	JSON bool `name:"json" help:"Print one JSON object."`
}

const maxTraceClients = 4096

func (c *benchTraceCommand) Run(env *environment, parsed *kong.Context) error {
	if err := cmp.Or(inRange("--age", c.Age, 1, benchmark.MaxTraceAge), inRange("--clients", c.Clients, 1, maxTraceClients)); err != nil {
		return err
	}
	link, err := c.config()
	if err != nil {
		return err
	}
	t, err := tracefile.Open(c.File)
	if err != nil {
		return usageError{err}
	}
	if t.Entities*c.Clients > benchmark.MaxTracePairs {
		return usagef("%d entities for each of %d clients are too many to decode; use --clients %d or fewer",
			t.Entities, c.Clients, benchmark.MaxTracePairs/t.Entities)
	}
	stop := c.start(env)
	r, err := benchmark.Trace(env.ctx, t, c.Age, c.Clients)
	if err == nil && slices.ContainsFunc(parsed.Path, isLinkFlag) {
		r.TraceLinkReport, err = benchmark.TraceOverLink(env.ctx, t, link, c.Clients, c.Seed)
	}
	stop()
	if err != nil {
		return err
	}
	return env.report(c.JSON, r, traceRows(r))
}

func isLinkFlag(p *kong.Path) bool {
	return p.Flag != nil && p.Flag.Group != nil && p.Flag.Group.Key == "Link flags"
}

func traceRows(r *benchmark.TraceReport) []row {
	rows := []row{
		{"trace", fmt.Sprintf("%d ticks, %d entities", r.Ticks, r.Entities)},
		{"payload, bytes", r.PayloadBytes.String()},
		{"encoding a tick, ms", r.EncodeMS.String()},
		{"largest position error", fmt.Sprintf("%.6f m", r.MaxPositionError)},
		{"deferred", percent(r.DeferredShare)},
	}
	if r.TraceLinkReport == nil {
		return rows
	}
	return append(rows, []row{
		{"bytes a second", fmt.Sprintf("%.0f down", r.DownBytesPerS)},
		{"view delay, ms", r.ViewDelayMS.String()},
		{"artifacts", percent(r.ArtifactShare)},
		{"uneven steps", percent(r.UnevenStepShare)},
	}...)
}
