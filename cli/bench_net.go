package cli

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/state/rewind"
)

type benchNetCommand struct {
	workloadFlags
	sessionFlags
	Duration     time.Duration `default:"60s" help:"Virtual time to play, of which the first 2 s are not measured."`
	FPS          int           `name:"fps" default:"${fps}" help:"Frames that each client draws a second."`
	RewindStrict bool          `help:"Make 200 ms the limit on a shot's whole age."`
	Record       string        `placeholder:"DIR" help:"Record the match into this folder."`
	linkFlags
	profileFlag
	JSON bool `name:"json" help:"Print one JSON object."`
}

const (
	maxBenchDuration = 24 * time.Hour
	maxFPS           = 1000
)

func (c *benchNetCommand) config() (config benchmark.NetConfig, err error) {
	if err := inRange("--fps", c.FPS, 1, maxFPS); err != nil {
		return config, err
	}
	if c.Duration <= benchmark.NetWarmUp || c.Duration > maxBenchDuration {
		return config, usagef("--duration must be over the warm-up of %v and up to %v, not %v", benchmark.NetWarmUp, maxBenchDuration, c.Duration)
	}
	config.Duration, config.FPS, config.Session = c.Duration, c.FPS, c.sessionConfig()
	config.Session.Rewind = rewind.Limits{Strict: c.RewindStrict}
	config.Link, err = c.linkFlags.config()
	return config, err
}

func (c *benchNetCommand) Run(env *environment, parsed *kong.Context) error {
	if err := c.settleTyped(&env.app, parsed); err != nil {
		return err
	}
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
		defer closeRecording(file)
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
	if r.Ended {
		env.log.Warn("the game ended during the run, so the figures include time in which nothing was played; shorten --duration")
	}
	if r.Desyncs > 0 {
		return fmt.Errorf("there were %d desyncs, so the game is not deterministic; %s", r.Desyncs,
			append(r.Findings, "run it for longer to learn what differed")[0])
	}
	if r.ConnectedAtEnd < r.Players {
		return fmt.Errorf("only %d of %d players were connected at the end", r.ConnectedAtEnd, r.Players)
	}
	if r.ChecksumMismatches > 0 {
		return fmt.Errorf("%d snapshots failed their checksum, so a client's state differed from the server's; "+
			"this is a fault in the engine, which the same flags will repeat", r.ChecksumMismatches)
	}
	return nil
}

// closeRecording leaves no empty file behind a game that could not be set up.
func closeRecording(file *os.File) {
	info, err := file.Stat()
	_ = file.Close() // every write has been checked
	if err == nil && info.Size() == 0 {
		_ = os.Remove(file.Name())
	}
}

// queueRows has none for a link on which nothing waited.
func queueRows(r benchmark.QueueReport) []row {
	if r == (benchmark.QueueReport{}) {
		return nil
	}
	return []row{{"link's queue, ms", r.LinkQueueMS.String()}, {"dropped by it", percent(r.LinkDroppedShare)}}
}

func netRows(r *benchmark.NetReport) []row {
	corrections, predictedError := fmt.Sprint(r.Corrections), r.PredictedError.String()
	if r.CorrectionsUnexplained != nil {
		corrections += fmt.Sprintf(", of which %d unexplained", *r.CorrectionsUnexplained)
		predictedError = "measured only with shared prediction"
	}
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
		{"input delay, ms", r.InputDelayMS.String()},
		{"client frame, ms", r.ClientFrameMS.String()},
		{"stalled frames", fmt.Sprintf("%s, and %d desyncs", percent(r.StalledShare), r.Desyncs)},
		{"predicted entities", fmt.Sprintf("%.1f a client", r.PredictedPerClient)},
		{"mispredicted", percent(r.MispredictedShare)},
		{"rollback, ticks", r.RollbackTicks.String()},
		{"corrections", corrections},
		{"correction, m", r.Correction.String()},
		{"drawn jump, m", r.DrawnJump.String()},
		{"predicted error, m", predictedError},
		{"remote error, m", r.RemoteError.String()},
		{"artifacts", percent(r.ArtifactShare)},
		{"uneven steps", percent(r.UnevenStepShare)},
		{"extrapolated", percent(r.ExtrapolatedShare)},
		{"missing", percent(r.MissingShare)},
		{"events", fmt.Sprintf("%d sent, %d lost, %d duplicated, %d out of order", r.EventsSent, r.EventsLost, r.EventsDuplicated, r.EventsOutOfOrder)},
		{"snapshots", fmt.Sprintf("%d full, %d checksum mismatches", r.FullSnapshots, r.ChecksumMismatches)},
	}
	return slices.Concat(rows, queueRows(r.QueueReport), shotRows(r))
}

// shotRows has none for a match without shots.
func shotRows(r *benchmark.NetReport) []row {
	if r.ShotsFired == 0 {
		return nil
	}
	u := r.ShotsUnscored
	return []row{
		{"shots", fmt.Sprintf("%d fired, %d scored, of which %d clamped", r.ShotsFired, r.ShotsScored, r.ShotsClamped)},
		{"shots not scored", fmt.Sprintf("%d lost, %d not fired by the server, %d refused, %d projectiles, %d from an unknown frame",
			u.InputLost, u.NotFired, u.RefusedByGame, u.Projectile, u.FrameUnknown)},
		{"hit agreement", percent(r.HitAgreement)},
		{"hits confirmed", fmt.Sprintf("%s, and %s without rewind", percent(r.HitsConfirmed), percent(r.HitsConfirmedWithoutRewind))},
		{"hits applied", percent(r.HitsApplied)},
	}
}
