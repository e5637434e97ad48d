package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
)

type benchNetCommand struct {
	workloadFlags
	Duration      time.Duration `default:"60s" help:"Virtual time to play, of which the first 2 s are not measured."`
	FPS           int           `name:"fps" default:"60" help:"Frames that each client draws a second."`
	TickRate      int           `default:"20" help:"Ticks a second, from 1 to 128."`
	SnapshotEvery int           `default:"1" help:"Send a snapshot every that many ticks."`
	RewindStrict  bool          `help:"Make 200 ms the limit on a shot's whole age."`
	Record        string        `placeholder:"DIR" help:"Record the match into this folder."`
	linkFlags
	profileFlag
	JSON bool `name:"json" help:"Print one JSON object."`
}

const (
	maxBenchDuration = 24 * time.Hour
	maxFPS           = 1000
)

func (c *benchNetCommand) config() (config benchmark.NetConfig, err error) {
	if err := cmp.Or(inRange("--fps", c.FPS, 1, maxFPS), inRange("--tick-rate", c.TickRate, 1, history.MaxHz)); err != nil {
		return config, err
	}
	switch {
	case c.Duration <= benchmark.NetWarmUp || c.Duration > maxBenchDuration:
		return config, usagef("--duration must be over the warm-up of %v and up to %v, not %v", benchmark.NetWarmUp, maxBenchDuration, c.Duration)
	case c.SnapshotEvery < 1 || c.SnapshotEvery > c.TickRate:
		return config, usagef("--snapshot-every must be from 1 to the tick rate, %d, not %d", c.TickRate, c.SnapshotEvery)
	}
	config.Duration, config.FPS = c.Duration, c.FPS
	config.Session.Rate = history.Rate{Hz: c.TickRate, Every: c.SnapshotEvery}
	config.Session.Rewind = rewind.Limits{Strict: c.RewindStrict}
	config.Link, err = c.linkFlags.config()
	return config, err
}

func (c *benchNetCommand) Run(env *environment) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	var done func()
	if config.Workload, done, err = c.workload(env, c.Seed); err != nil {
		return err
	}
	if c.Record != "" {
		file, err := recording.Create(c.Record, "bench", time.Now())
		if err != nil {
			return usageError{err}
		}
		defer func() { _ = file.Close() }() // every write has been checked
		config.Record = file
		env.log.Info("recording", "file", file.Name())
	}
	stop := c.start(env)
	r, err := benchmark.Net(env.ctx, config)
	done()
	stop()
	if err != nil {
		return err
	}
	if err := env.report(c.JSON, r, netRows(r)); err != nil {
		return err
	}
	if r.ConnectedAtEnd < r.Players {
		return fmt.Errorf("only %d of %d players were connected at the end", r.ConnectedAtEnd, r.Players)
	}
	return nil
}

func netRows(r *benchmark.NetReport) []row {
	rows := []row{
		{"connected at the end", fmt.Sprintf("%d of %d, after %d reconnects", r.ConnectedAtEnd, r.Players, r.Reconnects)},
		{"bots", fmt.Sprintf("%.1f m/s, with %.1f relevant entities each", r.MeanSpeed, r.RelevantPerClient)},
		{"bytes a second", fmt.Sprintf("%.0f down, %.0f up", r.DownBytesPerS, r.UpBytesPerS)},
		{"datagram, bytes", r.DatagramBytes.String()},
		{"deferred", percent(r.DeferredShare)},
		{"inputs", fmt.Sprintf("%d sent, %d lost, %d applied twice", r.InputsSent, r.InputsLost, r.InputsAppliedTwice)},
		{"held", percent(r.HeldShare)},
		{"input queue, ms", r.InputQueueMS.String()},
		{"view delay, ms", r.ViewDelayMS.String()},
		{"corrections", fmt.Sprintf("%d, and %d unexplained", r.Corrections, r.CorrectionsUnexplained)},
		{"remote error, m", r.RemoteError.String()},
		{"artifacts", percent(r.ArtifactShare)},
		{"extrapolated", percent(r.ExtrapolatedShare)},
		{"events", fmt.Sprintf("%d sent, %d lost, %d duplicated, %d out of order", r.EventsSent, r.EventsLost, r.EventsDuplicated, r.EventsOutOfOrder)},
		{"snapshots", fmt.Sprintf("%d full, %d checksum mismatches", r.FullSnapshots, r.ChecksumMismatches)},
	}
	if r.Shots == 0 {
		return rows
	}
	return append(rows, []row{
		{"shots", fmt.Sprintf("%d, of which %d clamped", r.Shots, r.ShotsClamped)},
		{"hit agreement", percent(r.HitAgreement)},
		{"hits confirmed", fmt.Sprintf("%s, and %s without rewind", percent(r.HitsConfirmed), percent(r.HitsConfirmedWithoutRewind))},
	}...)
}
