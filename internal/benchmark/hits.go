package benchmark

import (
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// scenes keeps the hitboxes of the frames in which a client aimed, oldest first, for as long as an input may fire from them.
// They are read from its world, which is what it would draw, and owe nothing to the server's history.
type scenes []scene

type scene struct {
	when history.RenderTime
	// input is the last one that was made before the frame.
	input  int64
	bodies []rewind.Body
}

// aimedScenes is how many of the latest scenes an input can name when it is made. Input delay has it fire later.
const aimedScenes = 4

func (s *scenes) capture(c *replica.Client) {
	if c.Status() != replica.Playing || !c.Aiming() {
		return
	}
	var spare []rewind.Body
	for len(*s) > aimedScenes && (*s)[aimedScenes].input <= confirmedInput(c) {
		spare, *s = (*s)[0].bodies[:0], (*s)[1:]
	}
	*s = append(*s, scene{c.RenderTime(), c.Inputs(), c.Game().Space().AppendBodies(spare, c.Controlled())})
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

// A registeredShot is what the server made of one.
type registeredShot struct {
	hitResult
	// refused is set if the game's rules refused it, as of a player who was already dead. It has no ray then.
	refused, clamped bool
	// live is what it would have hit with no rewind.
	live ecs.Entity
}

type hitMeter struct {
	// expected holds what shots met in their shooters' frames, and registered what they met on the server. Each waits for
	// the other, since with input delay the server can be the first to fire.
	expected   queues[shotKey, hitResult]
	registered queues[shotKey, registeredShot]

	shots, clamped, agreed int
	// hits counts the shots that hit a player in the drawn frame.
	hits, confirmed, confirmedLive int
}

// predict follows this frame's shots through the frames that they were aimed in. A projectile has no
// result at its launch, and is left out.
func (m *hitMeter) predict(server *game.Game, w *watcher) {
	for _, fired := range w.Fired() {
		i := slices.IndexFunc(w.scenes, func(s scene) bool { return s.when == fired.RenderTime })
		if i < 0 || fired.Weapon.Speed > 0 {
			continue
		}
		hit, met := w.Game().Space().Cast(fired.Path, w.scenes[i].bodies)
		key := shotKey{uint32(w.Player()), fired.Input, fired.Weapon.Name}
		if shot, ok := m.registered.pop(key); ok {
			m.compare(server, shot, hitResult{met, hit})
		} else {
			m.expected.push(key, hitResult{met, hit})
		}
	}
}

// check takes the server's results of this tick.
func (m *hitMeter) check(g *game.Game) {
	records := g.State().Shots.Records
	for i := range records {
		r := &records[i]
		if r.Projectile {
			continue
		}
		shot := registeredShot{hitResult: hitResult{r.Met, r.Hit}, refused: r.Outcome == shots.RefusedByGame, clamped: r.Clamp != rewind.NotClamped}
		if shooter := g.State().Player(wire.PlayerID(r.Player)); shooter != nil {
			live, _ := g.Space().CastLive(r.Path, shooter.Controlled())
			shot.live = live.Entity
		}
		key := shotKey{r.Player, r.Input, r.Weapon}
		if drawn, ok := m.expected.pop(key); ok {
			m.compare(g, shot, drawn)
		} else {
			m.registered.push(key, shot)
		}
	}
}

func (m *hitMeter) compare(g *game.Game, shot registeredShot, drawn hitResult) {
	if shot.refused {
		return
	}
	if m.shots++; shot.clamped {
		m.clamped++
	}
	if drawn.same(shot.hitResult) {
		m.agreed++
	}
	if owner := g.State().Owner(drawn.hit.Entity); owner == nil || owner.Controlled() != drawn.hit.Entity {
		return
	}
	if m.hits++; shot.hit.Entity == drawn.hit.Entity {
		m.confirmed++
	}
	if shot.live == drawn.hit.Entity {
		m.confirmedLive++
	}
}

func (m *hitMeter) report(r *NetReport) {
	r.Shots, r.ShotsClamped, r.HitAgreement = m.shots, m.clamped, measure.Share(m.agreed, m.shots)
	r.HitsConfirmed, r.HitsConfirmedWithoutRewind = measure.Share(m.confirmed, m.hits), measure.Share(m.confirmedLive, m.hits)
}
