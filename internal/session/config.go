package session

import (
	"cmp"
	"fmt"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/internal/tick/congestion"
)

// Config describes a session. Zero fields mean the defaults below.
type Config struct {
	game.Config
	Setup func(*game.Game)
	// Version is the game's. A client with another is refused.
	Version string
	Rewind  rewind.Limits
	// Freeze is how long a disconnected player's slot waits.
	Freeze time.Duration
	// MaxSpectators is how many may watch. A negative number means none.
	MaxSpectators int
	// SpectatorDelay is how late they get each tick.
	SpectatorDelay time.Duration
	// MaxRate is the most bits a second that one client is sent, with IP and UDP headers. Zero means no ceiling.
	MaxRate int
	// KeptShots is how many shot records stay in memory.
	KeptShots int
	// Saved says that another process may resume the session, so clients are to try for longer.
	Saved bool
	// Clock times the systems. Without one they are not timed.
	Clock func() time.Duration
	// Virtual says that time passes only between ticks, so that what is done beside them must be done by the next.
	Virtual bool

	// mirrors is set for a Mirror, which has only snapshots to send.
	mirrors bool
}

// The defaults.
const (
	DefaultHz         = 20
	DefaultMaxPlayers = 64
	DefaultFreeze     = 10 * time.Second

	DefaultMaxSpectators  = 256
	DefaultSpectatorDelay = 2 * time.Second
)

// MaxCores bounds those of one session, each of which keeps coded records of its own.
const MaxCores = 64

// maxSpectatorDelay bounds the frames that wait in memory.
const maxSpectatorDelay = 5 * time.Minute

// WithDefaults fills in the zero fields.
func (c Config) WithDefaults() Config {
	c.Rate = history.Rate{Hz: cmp.Or(c.Rate.Hz, DefaultHz), Every: cmp.Or(c.Rate.Every, 1)}
	c.MaxPlayers = cmp.Or(c.MaxPlayers, DefaultMaxPlayers)
	c.Freeze = cmp.Or(c.Freeze, DefaultFreeze)
	c.MaxSpectators, c.SpectatorDelay = cmp.Or(c.MaxSpectators, DefaultMaxSpectators), cmp.Or(c.SpectatorDelay, DefaultSpectatorDelay)
	c.KeptShots = cmp.Or(c.KeptShots, shots.DefaultKept)
	return c
}

// Validate names the first setting that is out of range.
func (c Config) Validate() error {
	switch c = c.WithDefaults(); {
	case c.Rate.Hz < 1 || c.Rate.Hz > history.MaxHz:
		return fmt.Errorf("the tick rate must be from 1 to %d, not %d", history.MaxHz, c.Rate.Hz)
	case !c.Rate.Valid():
		return fmt.Errorf("a snapshot every %d ticks is out of range; at %d Hz it can be every 1 to %d", c.Rate.Every, c.Rate.Hz, c.Rate.Hz)
	case c.MaxPlayers < 1 || c.MaxPlayers > wire.MaxPlayers:
		return fmt.Errorf("a session can have from 1 to %d players, not %d", wire.MaxPlayers, c.MaxPlayers)
	case c.Rewind.Cap < 0 || c.Rewind.Cap > rewind.MaxCap:
		return fmt.Errorf("the rewind cap can be up to %v, not %v", rewind.MaxCap, c.Rewind.Cap)
	case c.Freeze < 0 || c.Freeze > time.Minute:
		return fmt.Errorf("a disconnected player can be kept for up to a minute, not %v", c.Freeze)
	case c.MaxSpectators > wire.MaxPlayers:
		return fmt.Errorf("a session can have up to %d spectators, not %d", wire.MaxPlayers, c.MaxSpectators)
	case c.SpectatorDelay < 0 || c.SpectatorDelay > maxSpectatorDelay:
		return fmt.Errorf("the spectators' delay can be up to %v, not %v", maxSpectatorDelay, c.SpectatorDelay)
	case c.Cores < 0 || c.Cores > MaxCores:
		return fmt.Errorf("a session can use from 1 to %d cores, not %d", MaxCores, c.Cores)
	case c.MaxRate != 0 && c.MaxRate < congestion.MinRate:
		return fmt.Errorf("the most that a player is sent must be at least %d bits a second, or 0 for no ceiling, not %d", congestion.MinRate, c.MaxRate)
	case c.KeptShots < 0:
		return fmt.Errorf("the number of shots to keep cannot be %d", c.KeptShots)
	case len(c.Version) > wire.MaxVersion:
		return fmt.Errorf("the game's version is %d bytes long, and the limit is %d", len(c.Version), wire.MaxVersion)
	}
	return nil
}
