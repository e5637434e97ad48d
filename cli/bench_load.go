package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/retick/retick/internal/benchmark/load"
	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/server"
)

// loadFlags are shared by the command and its server process.
type loadFlags struct {
	Sessions int `default:"1" help:"Sessions on the server."`
	Players  int `default:"${max_players}" help:"Bots in each session."`
	sessionFlags
	profileFlag
}

type benchLoadCommand struct {
	loadFlags
	Duration time.Duration `default:"20s" help:"How long to measure, after all have joined and played for 2 s."`
	JSON     bool          `name:"json" help:"Print one JSON object."`
}

// loadReport's rates are means for a player. The bots' own show whether they kept up.
type loadReport struct {
	Sessions       int `json:"sessions"`
	Players        int `json:"players"`
	ConnectedAtEnd int `json:"connected_at_end"`
	load.Costs
	UpBytesPerS   float64 `json:"up_bytes_per_s"`
	UpPacketsPerS float64 `json:"up_packets_per_s"`
	UpdatesPerS   float64 `json:"updates_per_s"`
	BotsCPUShare  float64 `json:"bots_cpu_share"`
}

const (
	// maxLoadBots leaves each a port of its own, and the floor's sockets theirs.
	maxLoadBots     = 8192
	maxLoadSessions = 1024
	// A run needs enough time, and enough snapshots and so rounds of the floor, for a mean.
	shortestLoad    = 500 * time.Millisecond
	fewestSnapshots = 10
	// loadWarmUp lets the histories fill and the clients' clocks settle. A shorter run gets its own length.
	loadWarmUp = 2 * time.Second
)

func (c *benchLoadCommand) Run(env *environment, parsed *kong.Context) error {
	if err := cmp.Or(c.settleTyped(&env.app, parsed), aboveZero("--sessions", c.Sessions), aboveZero("--players", c.Players)); err != nil {
		return err
	}
	if shortest := max(shortestLoad, fewestSnapshots*c.rate().Interval()).Round(time.Millisecond); c.Duration < shortest {
		return usagef("--duration must be at least %v, not %v", shortest, c.Duration)
	}
	if c.Sessions > maxLoadSessions {
		return usagef("--sessions must be at most %d, not %d", maxLoadSessions, c.Sessions)
	}
	if c.Players > maxLoadBots/c.Sessions {
		return usagef("%d sessions of %d players are too many; --sessions times --players must be at most %d", c.Sessions, c.Players, maxLoadBots)
	}
	err := c.measure(env)
	if env.ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

func (c *benchLoadCommand) measure(env *environment) error {
	flags, _ := json.Marshal(c.loadFlags) // numbers and strings cannot fail
	host, err := load.Start(env.ctx, env.stderr, "bench", "load-server", string(flags))
	if err != nil {
		return err
	}
	bots := startCrowd(env, host.URL, c.Sessions, c.Players, c.rate().Period())
	costs, err := c.play(env, host, bots)
	bots.leave()
	if err = cmp.Or(err, host.Close()); err != nil {
		return err
	}
	r := loadReport{Sessions: c.Sessions, Players: c.Players, Costs: costs}
	missing := bots.report(&r)
	if missing == nil && !r.keptUp(c.TickRate) {
		env.log.Warn("the bots could not keep up, so the server had less to receive than real players would send it; use fewer, or a quieter machine",
			"packets_per_s", math.Round(r.UpPacketsPerS), "wanted", c.TickRate)
	}
	return cmp.Or(env.report(c.JSON, r, r.rows()), missing)
}

// play has the bots join and warm up, and then measures.
func (c *benchLoadCommand) play(env *environment, host *load.Process, bots *crowd) (load.Costs, error) {
	show, erase := env.progressBar()
	defer erase()
	// The first fifth of the bar is for joining, and the next tenth for warming up.
	wait := func(from, to float64, done func() float64) error {
		return watch(bots.ctx, host, func() bool {
			share := min(done(), 1)
			show(from + share*(to-from))
			return share == 1
		})
	}
	if err := wait(0, 0.2, bots.joinedShare); err != nil {
		return load.Costs{}, err
	}
	if err := wait(0.2, 0.3, elapsing(min(loadWarmUp, c.Duration))); err != nil {
		return load.Costs{}, err
	}
	host.Begin()
	bots.begin()
	if err := wait(0.3, 1, elapsing(c.Duration)); err != nil {
		return load.Costs{}, err
	}
	bots.end()
	return host.End(env.ctx)
}

// elapsing returns what tells the share of a length of time that has gone by since now.
func elapsing(length time.Duration) func() float64 {
	began := time.Now()
	return func() float64 { return time.Since(began).Seconds() / length.Seconds() }
}

// watch asks until it is done, unless the run fails first.
func watch(ctx context.Context, host *load.Process, done func() bool) error {
	poll := time.NewTicker(20 * time.Millisecond)
	defer poll.Stop()
	for !done() {
		select {
		case <-poll.C:
		case <-host.Exited():
			return host.Err()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// keptUp reports whether the bots sent a packet for nearly every tick. One may fall just outside the measured time.
func (r *loadReport) keptUp(tickRate int) bool {
	return r.UpPacketsPerS+1/r.Seconds >= 0.9*float64(tickRate)
}

func (r *loadReport) rows() []row {
	return []row{
		{"connected at the end", fmt.Sprintf("%d of %d, after %.1f s", r.ConnectedAtEnd, r.Sessions*r.Players, r.Seconds)},
		{"tick, ms", r.TickMS.String()},
		{"missed ticks", fmt.Sprintf("%s of %d", percent(r.MissedTickShare), r.Ticks)},
		{"server", fmt.Sprintf("%.1f%% of a core, at most %.0f MB resident", 100*r.CPUShare, float64(r.RSSBytes)/1e6)},
		{"CPU a tick, ms", fmt.Sprintf("%.3f, and %.3f to send; the floor, which only seals and sends, %.3f", r.TickCPUMS, r.SendCPUMS, r.FloorCPUMS)},
		{"cost over the floor", fmt.Sprintf("%.2f; the whole process, with receiving, %.2f", r.CostOverFloor, r.ProcessOverFloor)},
		{"down, a player", fmt.Sprintf("%.0f B/s with headers, %.1f updates a second", r.DownBytesPerS, r.UpdatesPerS)},
		{"up, a player", fmt.Sprintf("%.0f B/s with headers, %.1f packets a second", r.UpBytesPerS, r.UpPacketsPerS)},
		{"bots", fmt.Sprintf("%.1f%% of a core", 100*r.BotsCPUShare)},
	}
}

// benchLoadServerCommand is the process that bench load starts.
type benchLoadServerCommand struct {
	// Flags is a loadFlags in JSON, in which a parameter needs no quoting to be parsed a second time.
	Flags string `arg:""`
}

func (c *benchLoadServerCommand) Run(env *environment) error {
	var flags loadFlags
	if err := json.Unmarshal([]byte(c.Flags), &flags); err != nil {
		return usagef("only bench load starts this command: %w", err)
	}
	config := flags.serverConfig(&env.app)
	config.Listen, config.HTTP, config.MaxPlayers, config.MaxSessions = "127.0.0.1:0", "127.0.0.1:0", flags.Players, flags.Sessions
	config.Logger = slog.New(slog.NewTextHandler(env.stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	meter := load.NewMeter(flags.Players, flags.rate().Interval())
	meter.Attach(extension.Of(&config))
	host, err := server.Start(config)
	if err != nil {
		return err
	}
	measure := func(ctx context.Context) (load.Costs, error) {
		defer flags.start(env)()
		return meter.Measure(ctx)
	}
	return cmp.Or(load.Attend(env.ctx, host.URL(), measure, os.Stdin, env.stdout), host.Close())
}
