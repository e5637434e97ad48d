package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/alecthomas/kong"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
)

// defaults describes a session of the game that no flag has changed.
func (a *App) defaults() session.Config {
	var config session.Config
	config.Rate, config.MaxPlayers = history.Rate{Hz: a.TickRate, Every: a.SnapshotEvery}, a.MaxPlayers
	return config.WithDefaults()
}

// botFPS is a common display's rate, unless the game ticks faster: a client should draw at least once a tick.
func (a *App) botFPS() int { return max(60, a.TickRate) }

// defaultBots is how many the command bots joins, unless the game has fewer slots.
const defaultBots = 16

// flagDefaults are the values of the variables in the flags' tags.
func (a *App) flagDefaults() kong.Vars {
	d := a.defaults()
	return kong.Vars{
		"tick_rate": strconv.Itoa(d.Rate.Hz), "snapshot_every": strconv.Itoa(d.Rate.Every),
		"max_players": strconv.Itoa(d.MaxPlayers), "bots": strconv.Itoa(min(defaultBots, d.MaxPlayers)), "fps": strconv.Itoa(a.botFPS()),
	}
}

// validate names the field at fault, which would otherwise be reported as a flag that nobody typed.
func (a *App) validate() error {
	switch d := a.defaults(); {
	case a.Setup == nil:
		return errors.New("cli.App.Setup is nil; set it to the function that declares the game")
	case d.Rate.Hz < 1 || d.Rate.Hz > history.MaxHz:
		return fmt.Errorf("cli.App.TickRate must be from 1 to %d, not %d; leave it zero for %d", history.MaxHz, a.TickRate, session.DefaultHz)
	case !d.Rate.Valid():
		return fmt.Errorf("cli.App.SnapshotEvery must be from 1 to the tick rate, %d, not %d; leave it zero for 1", d.Rate.Hz, a.SnapshotEvery)
	case d.MaxPlayers < 1 || d.MaxPlayers > wire.MaxPlayers:
		return fmt.Errorf("cli.App.MaxPlayers must be from 1 to %d players, not %d; leave it zero for %d", wire.MaxPlayers, a.MaxPlayers, session.DefaultMaxPlayers)
	}
	return nil
}
