package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/replica/dial"
	"github.com/retick/retick/internal/transport/netsim"
)

type botsCommand struct {
	Server     string        `default:"http://127.0.0.1:8080" help:"The server's HTTP address."`
	Players    int           `default:"${bots}" help:"Bots to join; 0 for spectators alone."`
	Spectators int           `placeholder:"N" help:"Spectators to join beside them."`
	Duration   time.Duration `default:"30s" help:"How long to play, from when all have joined."`
	Session    string        `placeholder:"NAME" help:"Session to join in place of main. Naming a new one starts it, unless the server has a token key."`
	TokenKey   []string      `env:"RETICK_TOKEN_KEY" placeholder:"ID:HEX" help:"One of the server's token keys, if it has any, to issue the bots' tickets with."`
	JSON       bool          `name:"json" help:"Print the result as JSON."`
	linkFlags
}

func (c *botsCommand) Run(env *environment) error {
	bots, err := c.swarm(env.app)
	if err != nil {
		return err
	}
	t := newTrial(c.Players, c.Spectators)
	played, err := c.play(env, bots, t)
	if errors.Is(err, dial.ErrBadRequest) {
		return usageError{errors.Unwrap(err)} // which bot asked first is beside the point
	}
	if err != nil {
		return err
	}
	report := t.report(played)
	err = env.report(c.JSON, report, report.rows())
	if env.ctx.Err() != nil {
		return fmt.Errorf("interrupted after %v of %v", played.Round(100*time.Millisecond), c.Duration)
	}
	return cmp.Or(err, t.failure())
}

func (c *botsCommand) swarm(app App) (*swarm, error) {
	if c.Players == 0 && c.Spectators == 0 {
		return nil, usagef("--players 0 leaves nobody to join; add --spectators")
	}
	players, spectators := inRange("--players", c.Players, 0, wire.MaxPlayers), inRange("--spectators", c.Spectators, 0, wire.MaxPlayers)
	link, err := c.config()
	if err = cmp.Or(players, spectators, aboveZero("--duration", c.Duration), err); err != nil {
		return nil, err
	}
	bots := newSwarm(app, c.Server, c.Seed)
	bots.config.Session = c.Session
	if impairs(link) {
		bots.config.Link = &link
	}
	return bots, bots.useKeys(c.TokenKey)
}

// impairs is false for a link that the bots can do without, and without its goroutine.
func impairs(link netsim.Config) bool {
	return link.RTT+link.Jitter > 0 || link.Loss+link.Duplicate+link.Reorder > 0 || len(link.Outages) > 0 ||
		link.DownRate > 0 || link.UpRate > 0 || link.MTU > 0
}

// play returns how long the bots played together, once all have left. It fails if one cannot join.
func (c *botsCommand) play(env *environment, bots *swarm, t *trial) (time.Duration, error) {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, end := context.WithCancelCause(env.ctx)
	defer end(nil)
	for number, meter := range t.meters {
		running.Go(func() {
			meter.err = bots.play(ctx, number, meter)
			if !meter.joined {
				end(fmt.Errorf("bot %d of %d could not join: %w", number+1, len(t.meters), cmp.Or(meter.err, context.Canceled)))
			} else if t.gone.Add(1) == int64(len(t.meters)) {
				end(nil)
			}
		})
	}
	select {
	case <-t.begun:
	case <-ctx.Done():
		if env.ctx.Err() != nil {
			return 0, errors.New("interrupted before all the bots had joined")
		}
		if !t.hasBegun() {
			return 0, context.Cause(ctx)
		}
	}
	env.log.Info("all the bots have joined", "players", c.Players, "spectators", c.Spectators, "duration", c.Duration)
	select {
	case <-time.After(c.Duration - time.Since(t.start)):
	case <-ctx.Done():
	}
	return time.Since(t.start), nil
}
