package cli

import (
	"math"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/server"
)

// sessionFlags say how the game is played, in serve and in the benchmarks alike.
type sessionFlags struct {
	TickRate      int               `default:"${tick_rate}" range:"1..128" help:"Ticks in a second, from 1 to 128."`
	SnapshotEvery int               `default:"${snapshot_every}" range:"1..128" help:"Ticks between snapshots. The default shrinks with a lower --tick-rate."`
	Param         map[string]string `placeholder:"KEY=VALUE" help:"A public parameter of every session, such as the map. May be repeated."`
}

const snapshotEveryFlag = "snapshot-every"

// fitSnapshots is for when the user has not set SnapshotEvery. The game counted that in its own ticks, so with
// slower ones the same count would make snapshots rarer than the game was designed for.
func (f *sessionFlags) fitSnapshots(app *App) {
	if own := app.defaults().Rate; f.TickRate < own.Hz {
		f.SnapshotEvery = max(1, int(math.Round(float64(own.Every*f.TickRate)/float64(own.Hz))))
	}
}

// settleTyped completes and checks the flags of a benchmark, which unlike serve reads no file and no variable.
func (f *sessionFlags) settleTyped(app *App, parsed *kong.Context) error {
	if err := inRange("--tick-rate", f.TickRate, 1, history.MaxHz); err != nil {
		return err
	}
	if !slices.ContainsFunc(parsed.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == snapshotEveryFlag }) {
		f.fitSnapshots(app)
	}
	if !f.rate().Valid() {
		return usagef("--snapshot-every must be from 1 to the tick rate, %d, not %d", f.TickRate, f.SnapshotEvery)
	}
	if err := f.serverConfig(app).Validate(); err != nil {
		return usageError{err}
	}
	return nil
}

func (f *sessionFlags) rate() history.Rate {
	return history.Rate{Hz: f.TickRate, Every: f.SnapshotEvery}
}

func (f *sessionFlags) sessionConfig() (config session.Config) {
	config.Rate, config.Params = f.rate(), f.Param
	config.Name = "bench" // as its recording says
	return config
}

func (f *sessionFlags) serverConfig(app *App) server.Config {
	return server.Config{Setup: app.Setup, Version: app.Version, TickRate: f.TickRate, SnapshotEvery: f.SnapshotEvery, Params: f.Param}
}
