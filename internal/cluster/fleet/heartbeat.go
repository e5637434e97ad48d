package fleet

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
)

// keepListed beats five times in a lease, and sooner when the load has changed or Redis has failed.
func (f *Fleet) keepListed() {
	var last extension.Load
	var beaten time.Time
	for pause(f.running, f.config.lease/50) {
		load := f.host.Load(f.redis.ownHost())
		select {
		case <-f.news:
		default:
			if f.up.Load() && sameButForTicks(load, last) && f.names.ended(load) == nil && time.Since(beaten) < f.config.lease/5 {
				continue
			}
		}
		last, beaten = load, time.Now()
		f.note(f.beat(load, false))
	}
}

func sameButForTicks(a, b extension.Load) bool {
	return a.Open == b.Open && slices.EqualFunc(a.Sessions, b.Sessions, func(a, b extension.Session) bool {
		return a.Name == b.Name && a.Players == b.Players && a.Spectators == b.Spectators
	})
}

// note logs the start and the end of an outage, and nothing between.
func (f *Fleet) note(err error) {
	if f.running.Err() != nil {
		return
	}
	if err != nil {
		f.metrics.errors.Inc()
	}
	switch was := f.up.Swap(err == nil); {
	case was && err != nil:
		f.log.Warn("Redis does not answer; matches and local joins go on", "error", f.redis.describe(err))
	case !was && err == nil:
		f.log.Info("Redis answers again")
	}
}

// beat publishes the load, renews the names of its sessions and releases those of sessions that have ended.
func (f *Fleet) beat(load extension.Load, first bool) error {
	n := &f.names
	// Most beats release nothing, and need hold up no session's start.
	ended := n.ended(load)
	if len(ended) > 0 {
		n.turn.Lock()
		defer n.turn.Unlock()
		load = f.host.Load(f.redis.ownHost())
		ended = n.ended(load)
	}
	entry, _ := json.Marshal(load) // it holds nothing that can fail
	hosted := hostedNames(load)
	args := []any{entry, weigh(load), first, len(hosted)}
	for _, name := range slices.Concat(hosted, ended) {
		args = append(args, name)
	}
	lost, err := f.run(f.running, beatScript, args...).StringSlice()
	if err == nil {
		f.afterBeat(hosted, ended, lost)
	}
	return err
}

func (f *Fleet) afterBeat(hosted, ended, lost []string) {
	n, disputed := &f.names, map[string]bool{}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, name := range hosted {
		n.held[name] = true
	}
	for _, name := range ended {
		delete(n.held, name)
	}
	for _, name := range lost {
		if disputed[name] = true; !n.disputed[name] {
			f.metrics.disputes.Inc()
			f.log.Warn("another server owns this session's name; its players play on, and new ones go there", "session", name)
		}
	}
	n.disputed = disputed
}

// hostedNames is sorted.
func hostedNames(load extension.Load) (hosted []string) {
	for _, s := range load.Sessions {
		if !s.Relayed && s.Name != extension.Main {
			hosted = append(hosted, s.Name)
		}
	}
	slices.Sort(hosted)
	return hosted
}

// weigh counts a session, a player and a spectator as one each. It is -1 for a server that takes no new session.
func weigh(load extension.Load) (weight int) {
	if !load.Open {
		return -1
	}
	for _, s := range load.Sessions {
		weight += 1 + s.Players + s.Spectators
	}
	return weight
}
