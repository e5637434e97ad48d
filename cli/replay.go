package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/recording/replay"
)

type replayCommand struct {
	Info   replayInfoCommand   `cmd:"" help:"Say what is in a recording."`
	Verify replayVerifyCommand `cmd:"" help:"Simulate a recording again, and compare every tick."`
}

// recordingFlags are what every command that reads a recording has.
type recordingFlags struct {
	File string `arg:"" help:"A recording, as --record writes."`
	JSON bool   `name:"json" help:"Print one JSON object."`
}

// read runs a command on the recording. Damage is reported after the command has shown what is intact.
func (f *recordingFlags) read(env *environment, command func(*recording.Reader) error) error {
	r, file, err := recording.Open(f.File)
	if err != nil {
		return usageError{err}
	}
	defer func() { _ = file.Close() }() // it was only read
	err = command(r)
	if damage := r.Damage(); damage != nil {
		return usagef("%s: %w; the result covers what could be read", f.File, errors.Join(damage, err))
	}
	if r.Truncated {
		env.log.Warn("the recording is truncated: its server was killed, or is still writing it", "last_tick", r.Last())
	}
	return err
}

type replayInfoCommand struct{ recordingFlags }

// rosterRows is how many players the table lists. The JSON has all.
const rosterRows = 100

func (c *replayInfoCommand) Run(env *environment) error {
	return c.read(env, func(r *recording.Reader) error {
		info := replay.Describe(r)
		rows := []row{
			{"format version", strconv.Itoa(info.FormatVersion)},
			{"session", fmt.Sprintf("%q, of version %q of the game", info.Session, info.GameVersion)},
			{"ticks", fmt.Sprintf("%d at %d Hz: %v", info.Ticks, info.TickRate, time.Duration(info.Seconds*float64(time.Second)).Round(time.Millisecond))},
			{"truncated", strconv.FormatBool(info.Truncated)},
			{"events and shots", fmt.Sprintf("%d and %d", info.Events, info.Shots)},
			{"players", strconv.Itoa(info.Players)},
		}
		if m := info.Mesh; m != nil {
			rows = slices.Insert(rows, 2, row{"level", strings.TrimSpace(fmt.Sprintf("The mesh %.16q of %d triangles. %s", m.Hash, m.Triangles, m.LeftOut))})
		}
		if !info.Started.IsZero() {
			rows = append([]row{{"started", info.Started.Format(time.RFC3339)}}, rows...)
		}
		if info.Previous != "" {
			rows = append([]row{{"continues", strconv.Quote(info.Previous)}}, rows...)
		}
		if info.Failure != "" {
			rows = append([]row{{"the game failed", strconv.Quote(info.Failure)}}, rows...)
		}
		for _, s := range info.Roster[:min(len(info.Roster), rosterRows)] {
			rows = append(rows, row{fmt.Sprint("  ", s.Player), fmt.Sprintf("%q from tick %d, RTT %.0f ms, loss %.1f%%", cmp.Or(s.Data, s.Account), s.Joined, s.RTTMS, 100*s.Loss)})
		}
		return env.report(c.JSON, info, rows)
	})
}

type replayVerifyCommand struct{ recordingFlags }

type verifyReport struct {
	replay.Result
	Speed float64 `json:"times_real_time"`
}

func (c *replayVerifyCommand) Run(env *environment) error {
	return c.read(env, func(r *recording.Reader) error {
		if beginsResumed(r) {
			return usagef("%s: %w", c.File, errResumed)
		}
		start := time.Now()
		result, err := replay.Verify(env.ctx, r, benchmark.WithProps(env.app.Setup, r.Props), env.app.Version)
		if errors.Is(err, replay.ErrOtherGame) || errors.Is(err, replay.ErrIncomplete) {
			return usagef("%s: %w; replay info and shots can still read it", c.File, err)
		}
		if err != nil {
			return err
		}
		speed := float64(result.Ticks) / float64(r.TickRate) / max(time.Since(start).Seconds(), 1e-9)
		err = env.report(c.JSON, verifyReport{result, speed}, []row{
			{"ticks", fmt.Sprintf("%d, at %.0f times real time", result.Ticks, speed)},
			{"first divergence", describeDivergence(result.FirstDivergence)},
			{"final checksum", result.FinalChecksum},
		})
		if d := result.FirstDivergence; d != nil {
			return errors.New("the simulation leaves the recording at " + describeDivergence(d))
		}
		return err
	})
}

func describeDivergence(d *replay.Divergence) string {
	if d == nil {
		return "none"
	}
	where := fmt.Sprint("tick ", d.Tick)
	if d.Entity != "" {
		where += ", entity " + d.Entity
	}
	if d.Component != "" {
		where += ", " + d.Component
	}
	if d.Field != "" {
		where += "." + d.Field
	}
	return fmt.Sprintf("%s: recorded %s, simulated %s", where, d.Recorded, d.Simulated)
}
