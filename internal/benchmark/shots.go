package benchmark

import (
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// A shotMeter pairs each shot that a client fires with the server's record of it, and hands the pair to a tally.
type shotMeter struct {
	// Each waits for the other, since with input delay the server can be the first to fire.
	fired      queues[shotKey, firedShot]
	registered queues[shotKey, registeredShot]
	// count is taken at the clients, so a shot that the tally misses shows as a difference.
	count int
	tally hitTally
	// controlled is the last tick at which a player controlled an entity. It outlasts the entity, at which a client may still aim.
	controlled map[ecs.Entity]history.Tick
	bodies     []rewind.Body
}

type shotKey struct {
	player wire.PlayerID
	input  int64
	weapon string
}

// fire follows a frame's shots through the frames that they were aimed in.
func (m *shotMeter) fire(w *watcher) {
	m.count += len(w.Fired())
	for _, f := range w.Fired() {
		shot := firedShot{projectile: f.Weapon.Speed > 0}
		if bodies, found := w.scenes.at(f.RenderTime); found && !shot.projectile {
			shot.hit, shot.met = w.Game().Space().Cast(f.Path, bodies)
			until, controlled := m.controlled[shot.hit.Entity]
			shot.traced, shot.hitsPlayer = true, controlled && until >= f.RenderTime.From
		}
		key := shotKey{w.Player(), f.Input, f.Weapon.Name}
		if registered, ok := m.registered.pop(key); ok {
			m.tally.add(shot, registered)
		} else {
			m.fired.push(key, shot)
		}
	}
}

// register takes the server's records of a tick.
func (m *shotMeter) register(g *game.Game) {
	m.noteControlled(g)
	records := g.State().Shots.Records
	for i := range records {
		r := &records[i]
		if r.Launch != 0 {
			continue // a projectile's landing is no second shot
		}
		shot := registeredShot{hitResult: hitResult{r.Met, r.Hit}, outcome: r.Outcome, clamped: r.Clamp != rewind.NotClamped, live: m.castLive(g, r)}
		key := shotKey{wire.PlayerID(r.Player), r.Input, r.Weapon}
		if fired, ok := m.fired.pop(key); ok {
			m.tally.add(fired, shot)
		} else {
			m.registered.push(key, shot)
		}
	}
}

func (m *shotMeter) noteControlled(g *game.Game) {
	if m.controlled == nil {
		m.controlled = map[ecs.Entity]history.Tick{}
	}
	for _, p := range g.State().Players {
		if e := p.Controlled(); e != 0 {
			m.controlled[e] = g.Now()
		}
	}
}

// castLive is what a shot would have hit with no rewind. Its targets are taken as it found them, since it may have killed one.
func (m *shotMeter) castLive(g *game.Game, r *shots.Record) ecs.Entity {
	var own ecs.Entity
	if shooter := g.State().Player(wire.PlayerID(r.Player)); shooter != nil {
		own = shooter.Controlled()
	}
	m.bodies = g.Space().AppendBodies(m.bodies[:0], own)
	for _, target := range r.Targets[:r.TargetCount] {
		m.bodies = slices.DeleteFunc(m.bodies, func(b rewind.Body) bool { return b.Entity == target.Past.Entity })
		if target.Exists {
			m.bodies = append(m.bodies, target.Present)
		}
	}
	hit, _ := g.Space().Cast(r.Path, m.bodies)
	return hit.Entity
}

// report follows the drain, so a shot that is still waiting will never have a record.
func (m *shotMeter) report(r *NetReport, byPlayer map[wire.PlayerID]*watcher) {
	for key, waiting := range m.fired {
		for _, shot := range waiting {
			m.tally.addUnregistered(shot, byPlayer[key.player].inputs.wasApplied(key.input))
		}
	}
	r.ShotsFired = m.count
	m.tally.report(r)
}
