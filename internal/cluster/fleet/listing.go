package fleet

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/transport/link"
)

// The bounds of a listing: its servers, and the bytes of one and of all.
const (
	maxServers = 4096
	maxEntry   = 2 << 20
	maxListing = 16 << 20
)

// cached keeps what anyone may ask for from costing Redis more than a few reads a second.
type cached[T any] struct {
	mu    sync.Mutex
	tried time.Time
	value T
	err   error
}

const cacheLife = 200 * time.Millisecond

// get returns the last value that could be read, with the error of the last try.
func (c *cached[T]) get(read func() (T, error)) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.tried) >= cacheLife {
		value, err := read()
		if c.tried, c.err = time.Now(), err; err == nil {
			c.value = value
		}
	}
	return c.value, c.err
}

// Others returns none in an outage, since any of them may have died.
func (f *Fleet) Others() []extension.Load {
	loads, err := f.listing.get(f.readOthers)
	if err != nil {
		return nil
	}
	return loads
}

func (f *Fleet) readOthers() (loads []extension.Load, err error) {
	if !f.up.Load() {
		return nil, errOutage
	}
	entries, err := f.run(context.Background(), listScript, maxServers, maxEntry, maxListing).StringSlice()
	if err != nil {
		f.failed(err)
		return nil, err
	}
	for _, entry := range entries {
		var load extension.Load
		if json.Unmarshal([]byte(entry), &load) != nil || len(load.Addr) > maxAddress || slices.ContainsFunc(load.Sessions, impossible) {
			f.metrics.malformed.Inc()
			continue
		}
		loads = append(loads, load)
	}
	return loads, nil
}

func impossible(s extension.Session) bool {
	return s.Name == "" || len(s.Name) > link.MaxSession || min(s.Players, s.Spectators) < 0 || max(s.Players, s.Spectators) > wire.MaxPlayers
}
