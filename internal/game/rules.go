package game

import (
	"cmp"
	"math"
	"reflect"
	"slices"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// Rules is what a game's set-up declares, through the methods below. None of it changes afterwards.
type Rules struct {
	Schema schema.Schema
	// Components is the store's id of each of the schema's components.
	Components []store.ComponentID
	// These are those components' indexes in the schema, or -1.
	Hitboxes, Solid, Attachment, Rider int

	Inputs       schema.Inputs
	RepeatInputs bool
	LowLatency   bool
	Steps        []PredictedStep
	Weapons      []Ballistics
	Queues       []Queue
	HasCues      bool
	Rollback     Rollback
	Lockstep     Lockstep
	sync         Sync
	// Predicted lays out all that predicted code can change. Exact is as much of that as each update holds of its player's
	// entity: all of it, or with shared prediction only the header, since the snapshot itself is exact then.
	Predicted, Exact Exact

	// Systems is in the order of declaration.
	Systems    []System
	startHooks []func()
	hooks      [changeKinds][]func(*Player)
	endHooks   []func(EndCause)
	Calls      []CallType

	Shapes       rewind.Shapes
	Distances    Distances
	Detail       Detail
	Visible      func(*Player, ecs.Entity) bool
	SnapDistance float32
	Levels       Levels

	world     *store.World
	sealed    bool
	solidID   store.ComponentID
	shootable schema.Mask
	views     []*View
	// declaredTypes is how many of the world's component types the set-up named.
	declaredTypes int
}

// A Stage is a place in the tick where a game's systems run.
type Stage uint8

// The stages, in order.
const (
	Movement Stage = iota
	Collision
	Gameplay
)

// A System is one of the game's own.
type System struct {
	Stage Stage
	Name  string
	Run   func()
	// Predicted marks one that clients run too.
	Predicted bool
}

// The names under which the engine's own systems are timed. A game's systems cannot have them.
const (
	InputSystem     = "input"
	MovementSystem  = "movement"
	RelevanceSystem = "relevance"
	HistorySystem   = "history record"
	SerializeSystem = "delta serialize"
)

// Distances say what is relevant to a player. netsys.Relevance explains the fields.
type Distances struct{ Radius, Far, FieldOfView float32 }

func (r *Rules) declaring(what string) {
	if r.sealed {
		Fail("%s was called after set-up; call it in the game's Setup function", what)
	}
}

// Find returns the index of a Go type in a list of the schema, or -1.
func Find(list []*schema.Type, t reflect.Type) int {
	return slices.IndexFunc(list, func(candidate *schema.Type) bool { return candidate.Go == t })
}

// declare adds a type to a list of the schema, once and under a name, and returns its index there.
func declare(list *[]*schema.Type, t reflect.Type, name string) int {
	return declareWith(schema.Parse, list, t, name)
}

func declareWith(parse func(reflect.Type) (*schema.Type, error), list *[]*schema.Type, t reflect.Type, name string) int {
	if i := Find(*list, t); i >= 0 {
		return i
	}
	parsed := must(parse(t))
	parsed.Name = name
	if i := slices.IndexFunc(*list, func(other *schema.Type) bool { return other.Name == name }); i >= 0 {
		Fail("%v and %v have one name, which clients know them by; rename one", (*list)[i].Go, t)
	}
	*list = append(*list, parsed)
	return len(*list) - 1
}

// Replicate declares a component that is sent to an audience.
func (r *Rules) Replicate(t reflect.Type, audience schema.Audience) {
	r.declaring("Replicate")
	i := declareWith(schema.ParseComponent, &r.Schema.Components, t, t.Name())
	component := r.Schema.Components[i]
	if i < len(r.Components) {
		if component.Audience != audience {
			Fail("%s is replicated twice, to different audiences; keep one of the calls", component.Name)
		}
		return
	}
	component.Audience = audience
	r.Components = append(r.Components, r.world.Register(t))
}

// AddEvent declares an event, and returns its index in the schema.
func (r *Rules) AddEvent(t reflect.Type) int {
	r.declaring("NewEvent")
	return r.addEvent(t, t.Name())
}

func (r *Rules) addEvent(t reflect.Type, name string) int {
	i := declare(&r.Schema.Events, t, name)
	// Nobody could take a larger one, and events are never dropped, so it would disconnect all who were to get it.
	checkSize("event", r.Schema.Events[i], headBytes, reliable.DefaultMaxMessage)
	return i
}

const (
	// headBytes is the most that an event's or a command's type and tick take.
	headBytes = 12
	// maxMessageBytes bounds a message from outside, and with it a tick of a recording.
	maxMessageBytes = 256 << 10
)

func checkSize(kind string, t *schema.Type, head, limit int) {
	if size := head + t.MaxPackedBytes(); size > limit {
		Fail("the %s %s can take %d bytes, and the limit is %d; lower the bounds of its strings and collections, or send it in parts",
			kind, t.Name, size, limit)
	}
}

// AddCommand declares a command, and returns its index in the schema.
func (r *Rules) AddCommand(t reflect.Type) int {
	r.declaring("NewCommand")
	i := declare(&r.Schema.Commands, t, t.Name())
	// Games have been free to declare a flat one that is too large only with its strings full.
	if r.Schema.Commands[i].IsBulk() {
		checkSize("command", r.Schema.Commands[i], headBytes, reliable.DefaultMaxMessage)
	}
	return i
}

// AddMessage declares a message from outside, and returns its index in the schema.
func (r *Rules) AddMessage(t reflect.Type) int {
	r.declaring("NewMessage")
	i := declare(&r.Schema.Messages, t, t.Name())
	checkSize("message", r.Schema.Messages[i], 0, maxMessageBytes)
	return i
}

// AddSystem adds a system at the end of a stage.
func (r *Rules) AddSystem(stage Stage, name string, run func()) {
	r.declaring("AddSystem")
	taken := slices.ContainsFunc(r.Systems, func(s System) bool { return s.Name == name })
	switch {
	case stage > Gameplay:
		Fail("system %q: there is no stage %d; use netsys.Movement, Collision or Gameplay", name, stage)
	case name == "" || taken || slices.Contains([]string{InputSystem, MovementSystem, RelevanceSystem, HistorySystem, SerializeSystem}, name):
		Fail("system %q: the name is empty or taken; each system is timed under a name of its own", name)
	}
	r.Systems = append(r.Systems, System{Stage: stage, Name: name, Run: run})
}

// OnStart adds a hook that runs before the first tick's joins.
func (r *Rules) OnStart(hook func()) {
	r.declaring("OnStart")
	r.startHooks = append(r.startHooks, hook)
}

// OnChange adds a hook for one kind of change in a player's life cycle.
func (r *Rules) OnChange(kind ChangeKind, hook func(*Player)) {
	r.declaring("A player hook")
	r.hooks[kind] = append(r.hooks[kind], hook)
}

// AddHitboxes declares a set of hitboxes and returns its number.
func (r *Rules) AddHitboxes(parts []rewind.Part) uint8 {
	r.declaring("NewHitboxes")
	r.Replicate(reflect.TypeFor[components.Hitboxes](), schema.Everyone)
	set := r.Shapes.Add(parts)
	if set > math.MaxUint8 {
		Fail("a game can have %d sets of hitboxes; share them among entities", math.MaxUint8)
	}
	return uint8(set)
}

// SetRelevance sets the distances; a zero field keeps its default.
func (r *Rules) SetRelevance(d Distances) {
	r.declaring("SetRelevance")
	if !(d.Radius >= 0 && d.Far >= 0 && d.FieldOfView >= 0 && d.FieldOfView <= 360) {
		Fail("relevance needs distances of zero or more and a field of view of up to 360 degrees, not %+v", d)
	}
	r.Distances = d
}

// SetVisibility sets the rule that can hide a relevant entity.
func (r *Rules) SetVisibility(visible func(*Player, ecs.Entity) bool) {
	r.declaring("SetVisibility")
	if r.Visible != nil {
		Fail("SetVisibility was called twice, and the first rule would be lost; pass one function that asks both")
	}
	r.Visible = visible
}

// SetSnapDistance sets how far an entity can move in a tick before it counts as a teleport.
func (r *Rules) SetSnapDistance(distance float32) {
	r.declaring("SetSnapDistance")
	if !(distance > 0) {
		Fail("the snap distance must be above zero, not %v", distance)
	}
	r.SnapDistance = distance
}

// RepeatLateInputs makes the server step a player whose input is late with its last one.
func (r *Rules) RepeatLateInputs() {
	r.declaring("RepeatLateInputs")
	r.RepeatInputs = true
}

// seal checks the declarations against each other and fills in the defaults.
func (r *Rules) seal(config Config) {
	r.sealed = true
	if r.world.Len() > 0 {
		Fail("Setup spawned an entity, but it also runs in every client; spawn in an OnStart hook")
	}
	for _, view := range r.views {
		view.resolve(r)
	}
	if config.Client {
		r.world.ForgetQueries() // most of Setup's are for the server alone; see UnseenView
	}
	r.Hitboxes, r.Solid = r.find(reflect.TypeFor[components.Hitboxes]()), r.find(reflect.TypeFor[components.Solid]())
	r.Attachment, r.Rider = r.find(reflect.TypeFor[components.Attachment]()), r.find(reflect.TypeFor[components.Rider]())
	r.sealSync()
	r.sealLockstep()
	r.markPredicted()
	r.sealRollback(config.Rate)
	r.sealDetail(config)
	r.planExact()
	r.sealLevels()
	for _, component := range [...]int{r.Hitboxes, r.Solid, r.Attachment, r.Rider, r.Rollback.InputIndex} {
		if component >= 0 {
			r.Schema.Components[component].Inline = true
		}
	}
	must(0, r.Schema.Seal())
	r.solidID = r.world.Register(reflect.TypeFor[components.Solid]())
	r.declaredTypes = len(r.world.Types())
	for _, component := range [...]int{r.Hitboxes, r.Solid} {
		if component >= 0 {
			r.shootable |= 1 << component
		}
	}

	d := &r.Distances
	d.Radius = cmp.Or(d.Radius, 50)
	d.Far, d.FieldOfView = cmp.Or(d.Far, 3*d.Radius), cmp.Or(d.FieldOfView, 90)
	// A player who catches up on a whole window of inputs at a run must not count as teleporting.
	r.SnapDistance = cmp.Or(r.SnapDistance, max(5, geom.Mul(12*float32(config.Rate.Redundancy()), config.Rate.Dt())))
}

func (r *Rules) find(component reflect.Type) int { return Find(r.Schema.Components, component) }

func (r *Rules) replicates(component reflect.Type) bool { return r.find(component) >= 0 }

// Shootable reports whether entities of a layout have hitboxes or are solid.
func (r *Rules) Shootable(l *schema.Layout) bool { return l.Mask&r.shootable != 0 }
