package benchmark

import (
	"slices"

	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// scenes keeps the hitboxes of the last few frames in which a client aimed. They are read from its world,
// which is what it would draw, and owe nothing to the server's history.
type scenes struct {
	ring [4]scene
	next int
}

type scene struct {
	when   history.RenderTime
	bodies []rewind.Body
}

func (s *scenes) capture(c *replica.Client) {
	if c.Status() != replica.Playing || !c.Aiming() {
		return
	}
	into := &s.ring[s.next]
	s.next = (s.next + 1) % len(s.ring)
	into.when, into.bodies = c.RenderTime(), c.Game().Space().AppendBodies(into.bodies[:0], c.Controlled())
}

type shotKey struct {
	player uint32
	input  int64
	weapon string
}

// A hitResult is what a ray met.
type hitResult struct {
	met bool
	hit rewind.Hit
}

func (v hitResult) same(other hitResult) bool {
	return v.met == other.met && v.hit.Entity == other.hit.Entity && v.hit.Part == other.hit.Part
}

type hitMeter struct {
	// expected holds what the shots on their way met in their shooters' frames.
	expected queues[shotKey, hitResult]

	shots, clamped, agreed int
	// hits counts the shots that hit a player in the drawn frame.
	hits, confirmed, confirmedLive int
}

// predict follows this frame's shots through the frames that they were aimed in. A projectile has no
// result at its launch, and is left out.
func (m *hitMeter) predict(w *watcher) {
	for _, fired := range w.Fired() {
		i := slices.IndexFunc(w.scenes.ring[:], func(s scene) bool { return s.when == fired.RenderTime })
		if i < 0 || fired.Weapon.Speed > 0 {
			continue
		}
		hit, met := w.Game().Space().Cast(fired.Path, w.scenes.ring[i].bodies)
		m.expected.push(shotKey{uint32(w.Player()), fired.Input, fired.Weapon.Name}, hitResult{met, hit})
	}
}

// check compares the server's results of this tick with those. A shot that the game's rules refuse, as of
// a player who was already dead, has no ray.
func (m *hitMeter) check(g *game.Game) {
	records := g.State().Shots.Records
	for i := range records {
		r := &records[i]
		if r.Launch != 0 {
			continue
		}
		if drawn, ok := m.expected.pop(shotKey{r.Player, r.Input, r.Weapon}); ok && r.Outcome != shots.RefusedByGame {
			m.compare(g, r, drawn)
		}
	}
}

func (m *hitMeter) compare(g *game.Game, r *shots.Record, drawn hitResult) {
	m.shots++
	if r.Clamp != rewind.NotClamped {
		m.clamped++
	}
	if drawn.same(hitResult{r.Met, r.Hit}) {
		m.agreed++
	}
	if owner := g.State().Owner(drawn.hit.Entity); owner == nil || owner.Controlled() != drawn.hit.Entity {
		return
	}
	m.hits++
	if r.Hit.Entity == drawn.hit.Entity {
		m.confirmed++
	}
	if shooter := g.State().Player(wire.PlayerID(r.Player)); shooter != nil {
		if live, _ := g.Space().CastLive(r.Path, shooter.Controlled()); live.Entity == drawn.hit.Entity {
			m.confirmedLive++
		}
	}
}

func (m *hitMeter) report(r *NetReport) {
	r.Shots, r.ShotsClamped, r.HitAgreement = m.shots, m.clamped, measure.Share(m.agreed, m.shots)
	r.HitsConfirmed, r.HitsConfirmedWithoutRewind = measure.Share(m.confirmed, m.hits), measure.Share(m.confirmedLive, m.hits)
}
