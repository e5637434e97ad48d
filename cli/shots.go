package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/recording/replay"
	"github.com/retick/retick/internal/recording/shotreport"
	"github.com/retick/retick/internal/state/shots"
)

type shotsCommand struct {
	recordingFlags
	ID     *uint64        `name:"id" placeholder:"N" help:"Explain this shot alone."`
	SVG    string         `name:"svg" placeholder:"OUT" help:"Draw the shot that --id names into this file."`
	Player string         `placeholder:"WHO" help:"Only the shots of this player: an id, an account or a name."`
	From   time.Duration  `placeholder:"DURATION" help:"Only shots from this time in the session on, as in 1m30s."`
	To     *time.Duration `placeholder:"DURATION" help:"Only shots up to this time."`
}

func (c *shotsCommand) Run(env *environment) error {
	filter := replay.Filter{Player: c.Player, From: c.From, To: c.To}
	switch {
	case c.From < 0 || c.To != nil && *c.To < c.From:
		return usagef("--from and --to count from the session's start, and --to cannot come first")
	case c.ID == nil && c.SVG != "":
		return usagef("--svg draws one shot; name it with --id")
	case c.ID != nil && *c.ID == 0:
		return usagef("--id counts from 1")
	}
	return c.read(env, func(r *recording.Reader) error {
		if c.ID != nil {
			filter.ID = *c.ID
			return c.explain(env, r, filter)
		}
		return c.list(env, r, filter)
	})
}

// list prints each shot as it is read, since a long recording has more than memory should hold.
func (c *shotsCommand) list(env *environment, r *recording.Reader, filter replay.Filter) error {
	// A buffered writer keeps its first error for Flush.
	out, scenery := bufio.NewWriter(env.stdout), r.Scenery()
	open, separator, end := fmt.Sprintf("%7s %9s %6s  %-9s %-8s %6s %5s  %s", "id", "time, s", "player", "weapon", "verdict", "RTT", "loss", "reason"), "\n", "\n"
	if c.JSON {
		open, end = `{"shots": [`, "\n]}\n"
	}
	_, _ = out.WriteString(open)
	for record := range replay.Shots(r, filter) {
		if env.ctx.Err() != nil {
			return env.ctx.Err()
		}
		s := shotreport.New(scenery, record)
		if _, _ = out.WriteString(separator); c.JSON {
			text, _ := json.Marshal(s) // a report holds only what JSON can
			_, _ = out.Write(text)
			separator = ",\n"
			continue
		}
		_, _ = fmt.Fprintf(out, "%7d %9.2f %6d  %-9.20q %-8s %3.0f ms %4.1f%%  %s",
			s.ID, s.AppliedMS/1000, s.Player, s.Weapon, s.Result, s.RTTMS, 100*s.Loss, s.Reason)
	}
	_, _ = out.WriteString(end)
	return out.Flush()
}

func (c *shotsCommand) explain(env *environment, r *recording.Reader, filter replay.Filter) error {
	for record := range replay.Shots(r, filter) {
		scenery := r.Scenery()
		if c.SVG != "" {
			if err := c.draw(scenery, record); err != nil {
				return err
			}
		}
		s := shotreport.New(scenery, record)
		return env.report(c.JSON, map[string][]shotreport.Report{"shots": {s}}, []row{
			{"shot", fmt.Sprintf("%d, a %q at %.2f s, in tick %d", s.ID, s.Weapon, s.AppliedMS/1000, s.Tick)},
			{"player", fmt.Sprintf("%d, account %q", s.Player, s.Account)},
			{"link then", fmt.Sprintf("RTT %.0f ms, loss %.1f%%", s.RTTMS, 100*s.Loss)},
			{"times, ms", fmt.Sprintf("requested %.1f, used %.1f, arrived %.1f, applied %.1f", s.RequestedMS, s.UsedMS, s.ArrivalMS, s.AppliedMS)},
			{"verdict", s.Result},
			{"reason", s.Reason},
		})
	}
	return usagef("%s has no shot %d among those asked for; leave --id out to list them", c.File, filter.ID)
}

func (c *shotsCommand) draw(scenery shots.Scenery, record *shots.Record) error {
	if _, file, err := recording.Open(c.SVG); err == nil {
		_ = file.Close()
		return usagef("--svg %s is a recording, and is not overwritten; name another file", c.SVG)
	}
	var picture bytes.Buffer
	if err := shotreport.SVG(&picture, scenery, record); err != nil {
		return err
	}
	if err := os.WriteFile(c.SVG, picture.Bytes(), 0o666); err != nil {
		return usageError{err}
	}
	return nil
}
