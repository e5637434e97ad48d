package game

import (
	"cmp"
	"math"
	"reflect"
	"slices"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/tick/relevance"
)

// declarations is what a game's set-up leaves behind. None of it changes afterwards.
type declarations struct {
	sealed bool
	schema schema.Schema
	ids    []store.ComponentID // of the schema's components
	// hitboxes and solid are those components' indexes in the schema, or -1.
	hitboxes, solid int
	solidID         store.ComponentID

	inputs     schema.Inputs
	predictors []predictor
	views      []reflect.Type // of predictors and spawners, whose components must be replicated
	predicted  []predictedPart
	exactWords int
	weapons    []*Weapon
	actions    []Queue
	repeat     bool

	systems []system
	onStart []func()
	hooks   [changeKinds][]func(*Player)

	shapes  rewind.Shapes
	rules   relevance.Rules
	visible func(*Player, ecs.Entity) bool
	snap    float32
}

// A Stage is a place in the tick where a game's systems run.
type Stage uint8

// The stages, in order.
const (
	Movement Stage = iota
	Collision
	Gameplay
)

type system struct {
	stage Stage
	name  string
	run   func()
}

// maxPredictedWords keeps the predicted state in an update within a datagram.
const maxPredictedWords = 64

// Inputs describes the game's input.
func (g *Game) Inputs() *schema.Inputs { return &g.inputs }

func (g *Game) declaring(what string) {
	if g.sealed {
		Fail("%s was called after set-up; call it in the game's Setup function", what)
	}
}

// declare adds a type to a list of the schema, once, and returns its index there.
func declare(list *[]*schema.Type, t reflect.Type) int {
	if i := Find(*list, t); i >= 0 {
		return i
	}
	parsed := must(schema.Parse(t))
	if i := slices.IndexFunc(*list, func(other *schema.Type) bool { return other.Name == parsed.Name }); i >= 0 {
		Fail("%v and %v have one name, which clients know them by; rename one", (*list)[i].Go, t)
	}
	*list = append(*list, parsed)
	return len(*list) - 1
}

// Replicate declares a component that is sent to an audience.
func (g *Game) Replicate(t reflect.Type, audience schema.Audience) {
	g.declaring("Replicate")
	i := declare(&g.schema.Components, t)
	component := g.schema.Components[i]
	if i < len(g.ids) {
		if component.Audience != audience {
			Fail("%s is replicated twice, to different audiences; keep one of the calls", component.Name)
		}
		return
	}
	if !snapshot.Fits(component.Words) {
		Fail("%s can take more than %d bytes, which no packet has room for; spread it over several entities",
			component.Name, snapshot.MaxRecordBits/8)
	}
	component.Audience = audience
	g.ids = append(g.ids, g.world.Register(t))
}

// DeclareEvent declares an event, and returns its index in the schema.
func (g *Game) DeclareEvent(t reflect.Type) int {
	g.declaring("NewEvent")
	return declare(&g.schema.Events, t)
}

// AddSystem adds a system at the end of a stage.
func (g *Game) AddSystem(stage Stage, name string, run func()) {
	g.declaring("AddSystem")
	taken := slices.ContainsFunc(g.systems, func(s system) bool { return s.name == name })
	switch {
	case stage > Gameplay:
		Fail("system %q: there is no stage %d; use netsys.Movement, Collision or Gameplay", name, stage)
	case name == "" || taken || slices.Contains([]string{InputLap, movementLap, relevanceLap, historyLap, SerializeLap}, name):
		Fail("system %q: the name is empty or taken; each system is timed under a name of its own", name)
	}
	g.systems = append(g.systems, system{stage, name, run})
}

// OnStart adds a hook that runs before the first tick's joins.
func (g *Game) OnStart(hook func()) {
	g.declaring("OnStart")
	g.onStart = append(g.onStart, hook)
}

// OnChange adds a hook for one step of a player's life cycle.
func (g *Game) OnChange(kind ChangeKind, hook func(*Player)) {
	g.declaring("A player hook")
	g.hooks[kind] = append(g.hooks[kind], hook)
}

// AddHitboxes declares a set of hitboxes and returns its number.
func (g *Game) AddHitboxes(parts []rewind.Part) uint8 {
	g.declaring("NewHitboxes")
	g.Replicate(reflect.TypeFor[components.Hitboxes](), schema.Everyone)
	set := g.shapes.Add(parts)
	if set > math.MaxUint8 {
		Fail("a game can have %d sets of hitboxes; share them among entities", math.MaxUint8)
	}
	return uint8(set)
}

// SetLevel sets the geometry that never changes.
func (g *Game) SetLevel(fixed geom.Level) {
	g.declaring("SetLevel")
	g.level.fixed = fixed
}

// SetRelevance sets the distances; a zero field keeps its default.
func (g *Game) SetRelevance(rules relevance.Rules) {
	g.declaring("SetRelevance")
	if !(rules.Radius >= 0 && rules.Far >= 0 && rules.FieldOfView >= 0 && rules.FieldOfView <= 360) {
		Fail("relevance needs distances of zero or more and a field of view of up to 360 degrees, not %+v", rules)
	}
	g.rules = rules
}

// SetVisibility sets the rule that can hide a relevant entity.
func (g *Game) SetVisibility(visible func(*Player, ecs.Entity) bool) {
	g.declaring("SetVisibility")
	if g.visible != nil {
		Fail("SetVisibility was called twice, and the first rule would be lost; pass one function that asks both")
	}
	g.visible = visible
}

// SetSnapDistance sets how far an entity can move in a tick before it counts as a teleport.
func (g *Game) SetSnapDistance(distance float32) {
	g.declaring("SetSnapDistance")
	if !(distance > 0) {
		Fail("the snap distance must be above zero, not %v", distance)
	}
	g.snap = distance
}

// RepeatLateInputs makes the server step a player whose input is late with its last one.
func (g *Game) RepeatLateInputs() {
	g.declaring("RepeatLateInputs")
	g.repeat = true
}

// RepeatsLateInputs reports whether the game asked for that.
func (g *Game) RepeatsLateInputs() bool { return g.repeat }

// seal checks the declarations against each other and fills in the defaults.
func (g *Game) seal() {
	g.sealed = true
	if g.world.Len() > 0 {
		Fail("Setup spawned an entity, but it also runs in every client; spawn in an OnStart hook")
	}
	g.checkViews()
	if g.config.Client {
		g.world.ForgetQueries() // most of Setup's are for the server alone; see UnseenView
	}
	g.planPrediction()
	g.inputs = must(schema.PlanInputs(g.schema.Inputs))
	must(0, g.schema.Seal())
	slices.SortStableFunc(g.systems, func(a, b system) int { return int(a.stage) - int(b.stage) })
	g.hitboxes = Find(g.schema.Components, reflect.TypeFor[components.Hitboxes]())
	g.solid = Find(g.schema.Components, reflect.TypeFor[components.Solid]())
	g.solidID = g.world.Register(reflect.TypeFor[components.Solid]())

	fill := func(v *float32, otherwise float32) {
		if *v == 0 {
			*v = otherwise
		}
	}
	fill(&g.rules.Radius, 50)
	fill(&g.rules.Far, 3*g.rules.Radius)
	fill(&g.rules.FieldOfView, 90)
	// A player who catches up on a whole window of inputs at a run must not count as teleporting.
	fill(&g.snap, max(5, geom.Mul(12*float32(g.config.Rate.Redundancy()), g.config.Rate.Dt())))
	words := g.schema.Words()
	for _, event := range g.schema.Events {
		words = max(words, len(event.Words))
	}
	g.words = make([]int32, words)
}

func (g *Game) checkViews() {
	for _, view := range g.views {
		for _, field := range must(store.ParseView(view)) {
			if !g.replicates(field.Type) {
				Fail("%s.%s: clients predict this view, but %s", cmp.Or(view.Name(), view.String()), field.Name, notReplicated(field.Type))
			}
		}
	}
}
