package cli

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/protocol/wire"
)

type benchCommand struct {
	Tick       benchTickCommand       `cmd:"" help:"Time one session's ticks against the budget."`
	Net        benchNetCommand        `cmd:"" help:"Play a match over a modelled link, and measure what its players would see."`
	Load       benchLoadCommand       `cmd:"" help:"Drive a real server process with bots over UDP, and measure what it costs."`
	LoadServer benchLoadServerCommand `cmd:"" hidden:""`
	Trace      benchTraceCommand      `cmd:"" help:"Measure the delta coder on recorded movement, and with a link flag how smoothly it is drawn."`
}

// workloadFlags size a benchmark's match.
type workloadFlags struct {
	Players int `default:"${max_players}" help:"Number of bots."`
	Props   int `help:"Replicated entities to add, a tenth of them moving."`
}

const maxProps = 500_000

// workload returns the match, and what clears its progress bar away.
func (f *workloadFlags) workload(env *environment, seed uint64) (w benchmark.Workload, done func(), err error) {
	if err := cmp.Or(inRange("--players", f.Players, 1, wire.MaxPlayers), inRange("--props", f.Props, 0, maxProps)); err != nil {
		return w, nil, err
	}
	w = benchmark.Workload{Setup: env.app.Setup, Version: env.app.Version, Bot: env.app.Bot, Players: f.Players, Props: f.Props, Seed: seed}
	w.Progress, done = env.progressBar()
	return w, done, nil
}

func inRange(flag string, value, low, high int) error {
	if value < low || value > high {
		return usagef("%s must be from %d to %d, not %d", flag, low, high, value)
	}
	return nil
}

// progressBar returns what shows a share from 0 to 1 on a terminal, and what clears that away.
func (e *environment) progressBar() (show func(done float64), erase func()) {
	terminal, ok := e.stderr.(*os.File)
	if !ok || !term.IsTerminal(int(terminal.Fd())) {
		return func(float64) {}, func() {}
	}
	const parts = 1000
	bar := progressbar.NewOptions(parts, progressbar.OptionSetWriter(terminal), progressbar.OptionThrottle(100*time.Millisecond))
	return func(done float64) { _ = bar.Set(int(done * (parts - 1))) }, func() { _ = bar.Clear() }
}

func percent(share float64) string { return fmt.Sprintf("%.3f%%", 100*share) }
