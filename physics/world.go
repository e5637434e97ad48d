package physics

import (
	"cmp"
	"iter"
	"slices"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/netsys"
)

// Config describes a game's physics. The zero value is the default.
type Config struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	// Gravity pulls downward, in m/s². Zero means 9.81, unless Weightless is set.
	Gravity    float32
	Weightless bool
	// Substeps is how many a tick is solved in, up to 64. More of them hold taller stacks and greater ratios of mass, and cost in
	// proportion. Zero means 480 a second, and at least 4 a tick.
	Substeps int
}

const (
	defaultGravity  = 9.81
	substepsASecond = 480
	minSubsteps     = 4
	maxSubsteps     = 64
)

// A World is a game's physics. It holds nothing from one tick to the next.
type World struct {
	game    *game.Game
	config  Config
	members *netsys.PredictedView[member]

	bodies     []body
	broadPhase broadPhase
	islands    islands
	island     island
	floors     floors
	contacts   []Contact
}

// member is a rigid body or a walker, if it is either.
type member struct {
	Transform *components.Transform
	Velocity  *components.Velocity
	Rotation  *components.Rotation `ecs:"optional"`
	Spin      *components.Spin     `ecs:"optional"`
	Body      *Body                `ecs:"optional"`
	Walker    *Walker              `ecs:"optional"`
	Rider     *components.Rider    `ecs:"optional"`
}

// Add adds the predicted system "physics" at the end of the Collision stage, and replicates the components of a [Rigid] and
// the component [Walker]. That turns shared prediction on; see netsys.SharedPrediction.
//
// Bodies collide with solids, and with a level that is a geom.Boxes or a geom.Surface, such as a mesh.
func Add(g *netsys.Game, config Config) *World {
	if !(config.Gravity >= -maxCoefficient && config.Gravity <= maxCoefficient) || config.Substeps < 0 || config.Substeps > maxSubsteps {
		game.Fail("physics: Gravity can be up to %d either way, and Substeps up to %d, not %v and %d", maxCoefficient, maxSubsteps, config.Gravity, config.Substeps)
	}
	if config.Gravity = cmp.Or(config.Gravity, defaultGravity); config.Weightless {
		config.Gravity = 0
	}
	config.Substeps = cmp.Or(config.Substeps, min(max(substepsASecond/g.TickRate(), minSubsteps), maxSubsteps))
	netsys.Replicate[components.Transform](g)
	netsys.Replicate[components.Rotation](g)
	netsys.Replicate[components.Velocity](g)
	netsys.Replicate[components.Spin](g)
	netsys.Replicate[components.Rider](g)
	netsys.Replicate[Body](g)
	netsys.Replicate[Walker](g)
	w := &World{game: (*game.Game)(g), config: config, members: netsys.NewPredictedView[member](g), floors: floors{bodies: ecs.NewView[Rigid](g.World())}}
	w.island.world, w.island.solver.Up, w.floors.Level = w, float32(cmp.Compare(config.Gravity, 0)), w.game.Level()
	w.game.Rules().Rollback.Solved = w.solves
	g.AddPredictedSystem(netsys.Collision, "physics", w.run)
	return w
}

func (w *World) solves(e ecs.Entity) bool {
	m, ok := w.members.Get(e)
	return ok && (m.Walker != nil || m.Body != nil && m.Body.dynamic())
}

// run is the order of a tick of physics.
func (w *World) run(t netsys.Tick) {
	w.gather(t.Dt)
	pairs := w.broadPhase.pairs(w.bodies)
	wakeDisturbed(w.bodies, pairs, w.game.Level())
	w.contacts = w.contacts[:0]
	w.reportTriggers(pairs)
	for group := range w.islands.awake(w.bodies, pairs) {
		w.island.simulate(t.Dt, group)
	}
	for i := range w.bodies {
		if b := &w.bodies[i]; b.role == kinematic || b.role == trigger {
			b.advance(b.move, b.Spin.Angular.Scale(t.Dt))
		}
	}
}

func (w *World) gather(dt float32) {
	w.bodies = w.bodies[:0]
	for e, m := range w.members.All() {
		if m.Body == nil && m.Walker == nil {
			continue
		}
		if m.Rider != nil {
			w.dismount(m.Rider)
		}
		w.bodies = slices.Grow(w.bodies, 1)[:len(w.bodies)+1]
		if err := w.bodies[len(w.bodies)-1].set(e, m, dt, w.config.Gravity); err != nil {
			w.bodies = w.bodies[:len(w.bodies)-1]
			w.game.Warn(e, err)
		}
	}
}

// A Contact is two things that pushed on each other in a tick, or a trigger and what overlapped it.
type Contact struct {
	// A is a body or a walker, and B another, or zero for the level and its solids. A trigger or a kinematic body is always B.
	// Of two other bodies either can come first, so test both.
	A, B    ecs.Entity
	Trigger bool
	// Point is on B, and Normal points out of it. Of several points they are the one that pushed most.
	Point, Normal geom.Vec3
	// Speed is how fast they met. It is near zero for two that rest, slide or roll on each other, so a sound can wait for 1 m/s or so.
	Speed float32
	// Impulse is all that they pushed with along the normals, in newton seconds.
	Impulse float32
}

// Contacts yields this tick's, for the systems that follow physics, predicted ones too. Sleeping bodies have none but with triggers.
func (w *World) Contacts() iter.Seq[Contact] {
	return func(yield func(Contact) bool) { slices.Values(w.contacts)(yield) }
}

func (w *World) reportTriggers(pairs []pair) {
	m := &w.island.manifold
	for _, p := range pairs {
		a, b := &w.bodies[p.first()], &w.bodies[p.second()]
		if a.role == trigger {
			a, b = b, a
		}
		if move := a.move.Sub(b.move); b.role == trigger && m.Approach(&a.shape, &b.shape, move, 0, 0) {
			w.contacts = append(w.contacts, Contact{A: a.entity, B: b.entity, Trigger: true, Point: m.Points[0].At, Normal: m.Nearest.Normal})
		}
	}
}
