package benchmark

import (
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/store"
)

// truth is where the server's entities really were, not quantized. It follows those that have ever moved
// or been controlled or predicted; counting the rest would only thin the shares out.
type truth struct {
	paths   []*path
	byIndex map[uint32]*path
	now     history.Tick
	changed bitset.Set
	speeds  measure.Series
}

type path struct {
	entity ecs.Entity
	number int // in truth.paths
	// controlled is the last tick at which a player controlled the entity.
	controlled history.Tick
	points     []point // a ring, by tick
}

type point struct {
	position geom.Vec3
	// life changes at a teleport, and is negative while the entity does not exist.
	life int32
}

func (p *path) at(tick history.Tick) *point { return &p.points[uint64(tick)%uint64(len(p.points))] }

func (t *truth) record(g *game.Game, measuring bool) {
	h := g.History()
	t.now = h.Now()
	t.changed.Reset(len(h.Alive()))
	h.AddChanged(t.changed, t.now-1, t.now)
	for index := range t.changed.All() {
		now, before := h.Track(index).Newest(), h.Track(index).At(t.now-1)
		if before.Continues(now) && position(h, before) != position(h, now) {
			t.follow(h, ecs.Entity(store.MakeEntity(index, now.Generation())))
		}
	}
	for _, p := range g.State().Players {
		if _, placed := g.Space().Pose(p.Controlled()); placed {
			t.follow(h, p.Controlled()).controlled = t.now
		}
	}
	for _, p := range t.paths {
		pose, placed := g.Space().Pose(p.entity)
		now, before := p.at(t.now), p.at(t.now-1)
		if *now = (point{life: -1}); placed {
			*now = point{pose.Position, int32(uint16(h.Track(p.entity.Index()).Newest().Life()))}
		}
		if move := now.position.Sub(before.position); measuring && p.controlled == t.now && now.life == before.life {
			t.speeds.Add(float64(geom.Vec2{X: move.X, Y: move.Z}.Length()) * float64(h.Rate.Hz))
		}
	}
}

func position(h *history.History, s history.State) geom.Vec3 {
	return h.Schema.Layout(s.LayoutID()).Position.Vector(s.Words())
}

// follow starts a path, whose past is the history's since the entity was at rest.
func (t *truth) follow(h *history.History, e ecs.Entity) *path {
	p := t.byIndex[e.Index()]
	if p == nil {
		if t.byIndex == nil {
			t.byIndex = map[uint32]*path{}
		}
		p = &path{number: len(t.paths), points: make([]point, h.Now()-h.Oldest())}
		t.paths, t.byIndex[e.Index()] = append(t.paths, p), p
	}
	if p.entity == e {
		return p
	}
	p.entity, p.controlled = e, 0
	for tick := h.Oldest() + 1; tick <= h.Now(); tick++ {
		*p.at(tick) = point{life: -1}
		if s := h.Track(e.Index()).At(tick); s.Exists() && s.Generation() == e.Generation() {
			*p.at(tick) = point{position(h, s), int32(uint16(s.Life()))}
		}
	}
	return p
}

// position is the truth at a render time. It fails where a teleport or an end lies within the snapshots
// that are drawn from.
func (t *truth) position(p *path, v *history.RenderTime) (point, bool) {
	oldest, tick := t.now-history.Tick(len(p.points))+1, v.At.Tick()
	if tick < oldest || tick >= t.now {
		return point{}, false
	}
	a, b := p.at(tick), p.at(tick+1)
	if a.life < 0 || a.life != b.life || a.life != p.at(max(v.From, oldest)).life || a.life != p.at(max(v.To, oldest)).life {
		return point{}, false
	}
	return point{a.position.Lerp(b.position, float32(v.At-tick.Instant())/float32(history.PerTick)), a.life}, true
}

// sightings is what one client's last frame showed of each path.
type sightings struct {
	frame int
	last  []sighting
}

type sighting struct {
	frame  int
	entity ecs.Entity
	drawn  geom.Vec3
	truth  point
	// ahead is the time until which prediction may have a part in where the entity is drawn.
	ahead time.Duration
}

type frameMeter struct {
	errors, delays                         measure.Series
	pairs, artifacts, uneven, extrapolated int
}

const (
	// jerk is the difference between a drawn and a true move that counts as an artifact.
	jerk = 0.1
	// stirring is the true move at which standing still counts as one: the precision of a position.
	stirring = 0.01
	// A drawn move is uneven if it is off by more than this share of the true one, and by more than stirring.
	unevenShare = 0.25
	// longestBlend is the most that a client takes to bring an entity back from prediction to the render time.
	longestBlend = 2 * time.Second
)

// noteAhead marks what a frame does not draw at the render time. It also sees the frames of the warm-up, since a blend
// can outlast that.
func (s *sightings) noteAhead(c *replica.Client, t *truth, now time.Duration) {
	s.last = append(s.last, make([]sighting, len(t.paths)-len(s.last))...)
	for _, p := range t.paths {
		if followsPrediction(c, p.entity) {
			s.last[p.number].ahead = now + longestBlend
		}
	}
}

// followsPrediction reports whether an entity is predicted, or is attached to one that is, or rides it.
func followsPrediction(c *replica.Client, e ecs.Entity) bool {
	g := c.Game()
	for links := 0; e != 0 && links <= game.MaxLinks; links++ {
		if predicted := c.Predicted(e); predicted || !g.Rules().Links() {
			return predicted
		}
		link := g.Space().Link(e)
		if newest := c.Newest(e); link.Parent == 0 && newest != nil {
			// The way to a seat starts as soon as the client hears of it.
			link = g.Space().LinkIn(g.Schema().Layout(newest.LayoutID()), newest.Words())
		}
		e = link.Parent
	}
	return false
}

// measure follows noteAhead, and compares the rest of a client's world, as it would be drawn, with the truth.
func (m *frameMeter) measure(w *watcher, t *truth, now time.Duration) {
	if w.Status() == replica.Connecting {
		return
	}
	s, when, g := &w.sighted, w.RenderTime(), w.Game()
	s.frame++
	m.delays.Add(milliseconds(w.Stats().ViewDelay))
	for _, p := range t.paths {
		pose, shown := g.Space().Pose(p.entity)
		if !shown || w.Owner(p.entity) == w.Player() || now < s.last[p.number].ahead {
			continue
		}
		actual, ok := t.position(p, &when)
		if !ok {
			continue
		}
		last := &s.last[p.number]
		follows := last.frame == s.frame-1 && last.entity == p.entity && last.truth.life == actual.life
		drawnMove, trueMove := pose.Position.Sub(last.drawn), actual.position.Sub(last.truth.position)
		*last = sighting{frame: s.frame, entity: p.entity, drawn: pose.Position, truth: actual}
		if p.controlled != t.now && (!follows || trueMove == geom.Vec3{}) {
			continue
		}
		m.pairs++
		m.errors.Add(float64(pose.Position.Distance(actual.position)))
		if w.Extrapolated(p.entity) {
			m.extrapolated++
		}
		if follows {
			m.scoreMove(drawnMove, trueMove)
		}
	}
}

func (m *frameMeter) scoreMove(drawn, actual geom.Vec3) {
	off := drawn.Distance(actual)
	if off > jerk || drawn == (geom.Vec3{}) && actual.Length() > stirring {
		m.artifacts++
	}
	if off > max(unevenShare*actual.Length(), stirring) {
		m.uneven++
	}
}

func (m *frameMeter) report(r *NetReport) {
	r.RemoteError, r.ViewDelayMS = m.errors.Summary(), m.delays.Summary()
	r.ArtifactShare, r.ExtrapolatedShare = measure.Share(m.artifacts, m.pairs), measure.Share(m.extrapolated, m.pairs)
	r.UnevenStepShare = measure.Share(m.uneven, m.pairs)
}
