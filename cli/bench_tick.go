package cli

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/session"
)

type benchTickCommand struct {
	workloadFlags
	sessionFlags
	Spectators int           `help:"Spectators to add, every second one following a player."`
	Cores      int           `default:"1" help:"Cores that relevance and serializing may spread over."`
	Ticks      int           `default:"1200" help:"Ticks to time, after 10 s of warm-up."`
	Budget     time.Duration `default:"8ms" help:"Fail if the 99th percentile is over this."`
	Seed       uint64        `default:"1" help:"Seed of the match."`
	SaveInputs string        `placeholder:"FILE" xor:"inputs" help:"Save what the bots send, for --inputs."`
	Inputs     string        `placeholder:"FILE" xor:"inputs" help:"Replay what --save-inputs saved, in place of the bots. It is many times quicker."`
	profileFlag
	JSON bool `name:"json" help:"Print one JSON object."`
}

func (c *benchTickCommand) Run(env *environment, parsed *kong.Context) error {
	if err := cmp.Or(
		c.settleTyped(&env.app, parsed), aboveZero("--ticks", c.Ticks), aboveZero("--budget", c.Budget),
		inRange("--spectators", c.Spectators, 0, wire.MaxPlayers), inRange("--cores", c.Cores, 1, session.MaxCores),
	); err != nil {
		return err
	}
	capture, file, err := c.openCapture()
	if err != nil {
		return usageError{err}
	}
	defer func() { _ = file.Close() }() // nothing is buffered
	workload, done, err := c.workload(env, c.Seed)
	if err != nil {
		return err
	}
	workload.Spectators, workload.Cores, workload.Capture = c.Spectators, c.Cores, capture
	stop := c.start(env)
	r, err := benchmark.Tick(env.ctx, workload, c.sessionConfig(), c.Ticks)
	done()
	stop()
	if err != nil {
		return err
	}
	if err := env.report(c.JSON, r, tickRows(r)); err != nil {
		return err
	}
	if p99 := time.Duration(r.TickMS.P99 * float64(time.Millisecond)); p99 > c.Budget {
		return fmt.Errorf("the 99th percentile of a tick is %v, over the budget of %v", p99, c.Budget)
	}
	return nil
}

// openCapture returns a nil file if neither flag is given.
func (c *benchTickCommand) openCapture() (capture benchmark.Capture, file *os.File, err error) {
	switch {
	case c.SaveInputs != "":
		file, err = os.Create(c.SaveInputs)
		capture.Save = file
	case c.Inputs != "":
		file, err = os.Open(c.Inputs)
		capture.Replay = file
	}
	return capture, file, err
}

func tickRows(r *benchmark.TickReport) []row {
	rows := []row{
		{"players", fmt.Sprintf("%d, among %d entities", r.Players, r.Entities)},
		{"relevant per client", fmt.Sprintf("%.1f", r.RelevantPerClient)},
		{"tick, ms", r.TickMS.String()},
	}
	for _, system := range r.Systems {
		rows = append(rows, row{"  " + system.Name, fmt.Sprintf("mean %.3f   p99 %.3f", system.MeanMS, system.P99MS)})
	}
	return append(rows,
		row{"each relevant pair", fmt.Sprintf("%.0f ns", r.PairNS)},
		row{"memory a player", fmt.Sprintf("%.0f KB", r.BytesPerPlayer/1000)},
		row{"allocations a tick", fmt.Sprintf("%.2f", r.AllocsPerTick)},
		row{"datagram, bytes", r.DatagramBytes.String()},
		row{"deferred", percent(r.DeferredShare)},
	)
}
