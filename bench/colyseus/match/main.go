//go:build linux

// Match plays one game on a retick server and on a Colyseus server, with real clients over loopback, and
// compares what the servers spend. Run it in bench/colyseus. docs/benchmarks.md has the method.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"
)

// leastShare is how much of the game's updates and movement a round must have to count.
const leastShare = 0.9

type options struct {
	Players  []int         `default:"64,256" help:"The sizes of match to play, from 1 to 1,000."`
	Rounds   int           `default:"3" help:"How often each server plays each size."`
	WarmUp   time.Duration `default:"15s" help:"How long all play before the measurement, at least 1s."`
	Duration time.Duration `default:"10s" help:"How long each round is measured, at least 1s."`
	JSON     bool          `help:"Print one JSON object."`
}

// Validate is called by kong.
func (o *options) Validate() error {
	if o.Rounds < 1 || min(o.WarmUp, o.Duration) < time.Second || slices.ContainsFunc(o.Players, func(n int) bool { return n < 1 || n > 1000 }) {
		return errors.New("give 1 to 1,000 players, a round or more, and times of 1s or more")
	}
	return nil
}

type report struct {
	Peer    string   `json:"peer"`
	Go      string   `json:"go"`
	Rounds  int      `json:"rounds"`
	Results []result `json:"results"`
}

func main() {
	if err := run(); err != nil {
		_, _ = fmt.Fprintln(os.Stderr, "match:", err)
		os.Exit(1)
	}
}

func run() error {
	if players, err := strconv.Atoi(os.Getenv(serveVariable)); err == nil {
		return serve(players)
	}
	var o options
	kong.Parse(&o, kong.Description("Plays one game on retick and on Colyseus, and compares the servers."))
	peer, err := peerVersions()
	if err != nil {
		return err
	}
	r := report{Peer: peer, Go: runtime.Version(), Rounds: o.Rounds}
	for _, players := range o.Players {
		results, err := o.compare(players, leastShare)
		if err != nil {
			return err
		}
		r.Results = append(r.Results, results...)
	}
	if o.JSON {
		return json.NewEncoder(os.Stdout).Encode(r)
	}
	return r.print()
}

// compare returns the round with the median CPU time, of retick and then of Colyseus. They take turns, so that
// a slow minute of the machine's falls on both.
func (o *options) compare(players int, share float64) ([]result, error) {
	sides := []side{retick, colyseus}
	rounds, medians := make([][]result, len(sides)), make([]result, len(sides))
	for range o.Rounds {
		for i, s := range sides {
			r, err := s.play(players, o.WarmUp, o.Duration)
			if err = cmp.Or(err, r.check(share)); err != nil {
				return nil, fmt.Errorf("%s with %d players: %w", s.name, players, err)
			}
			rounds[i] = append(rounds[i], r)
		}
	}
	for i, played := range rounds {
		slices.SortFunc(played, func(a, b result) int { return cmp.Compare(a.CPUShare, b.CPUShare) })
		medians[i] = played[len(played)/2]
		for _, r := range played {
			medians[i].CPUShares = append(medians[i].CPUShares, r.CPUShare)
		}
	}
	for i := range medians {
		medians[i].CPURatio = medians[i].CPUShare / medians[1].CPUShare
	}
	return medians, nil
}

func (r *report) print() error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintln(table, "\tplayers\tCPU\tof all rounds\tratio\tresident MB\tdown B/s\tup B/s\tconnected\tseen moving\tupdates/s\tdeferred\t")
	for _, s := range r.Results {
		_, _ = fmt.Fprintf(table, "%s\t%d\t%.1f%%\t%.1f to %.1f%%\t%.2f\t%.0f\t%.0f\t%.0f\t%d\t%d\t%.1f\t%.1f%%\t\n",
			s.Server, s.Players, 100*s.CPUShare, 100*slices.Min(s.CPUShares), 100*slices.Max(s.CPUShares), s.CPURatio,
			float64(s.RSSBytes)/1e6, s.Down.Bytes, s.Up.Bytes, s.Connected, s.SeenMoving, s.UpdatesPerS, 100*s.DeferredShare)
	}
	_, _ = fmt.Fprintf(table, `
Each row is the median round, of %d, by its share of one core. Bytes are for a player, with IP and UDP or TCP headers.
retick, built with %s, encrypts, and defers the entities that do not fit one datagram.
%s has its default WebSocket transport, with no TLS and no compression. It asks for Node 22 or later.
`, r.Rounds, r.Go, r.Peer)
	return table.Flush()
}
