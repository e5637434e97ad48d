package game

import (
	"fmt"
	"reflect"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/base/workers"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/tick/relevance"
)

// Config describes one world.
type Config struct {
	wire.Terms
	// Secret drives the random source of the server's systems.
	Secret uint64
	// Start is the tick before the first.
	Start history.Tick
	// Client marks a world that mirrors a server's and runs only predicted steps.
	Client bool
	// Cores is the most that a tick spreads over. It changes nothing of the result.
	Cores int
}

// A Game is one world and all that was declared for it. Its fields are unexported because
// netsys.Game has the same ones.
type Game struct {
	config Config
	world  *store.World
	declarations

	tick    history.Tick
	started bool
	players []*Player // in order of joining
	byID    map[wire.PlayerID]*Player
	marks   marks
	tables  []*table
	level   level
	step    Step
	rand    geom.Rand
	events  []Event
	outbox  bitio.Writer
	// sent is set from the end of a tick, when the session takes its events, until they are cleared away.
	sent    bool
	records []shots.Record
	shotID  uint64
	// turn is that of the running tick, and empty between ticks.
	turn      Turn
	ending    ending
	witnesses []wire.PlayerID

	// The server's.
	scene       *relevance.Scene
	generations []uint32 // of the entity last seen at each index
	history     *history.History
	index       *rewind.Index
	priorities  snapshot.Priorities
	pinned      map[uint32][]string
	cleaned     uint64
	audit       *Audit
	teamSecrets []teamSecret
	crew        workers.Pool
	viewersJob  workers.Job // updateViewers, bound once

	// The client's.
	launches []Launch
	locals   [LocalIndexes]uint32
	fired    []Fired

	words  []int32
	rows   []uint32
	gone   bitset.Set
	bodies []rewind.Body
	movers []*Player
}

// New runs a game's set-up on an empty world. A mistake in the declarations comes back as an error.
func New(config Config, setup func(*Game)) (g *Game, err error) {
	g = &Game{
		config: config, world: store.NewWorld(), tick: config.Start,
		byID: map[wire.PlayerID]*Player{}, pinned: map[uint32][]string{},
	}
	g.world.Reserve(LocalIndexes)
	g.level.game = g
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *store.SetupError, Mistake:
			g, err = nil, fmt.Errorf("setting up the game: %w", cause.(error))
		default:
			panic(cause)
		}
	}()
	setup(g)
	g.seal()
	if !config.Client {
		g.scene, g.crew.Cores, g.viewersJob = relevance.NewScene(g.rules), config.Cores, g.updateViewers
		g.history = history.New(&g.schema, config.Rate, config.Start)
		g.index = rewind.NewIndex(g.history, g.Sampler(), &g.shapes, g.hitboxes, g.solid)
	}
	return g, nil
}

// A Mistake is an error in how a game uses the engine. It is raised as a panic, which New, or else the
// session, turns back into an error.
type Mistake struct{ error }

// Unwrap returns the cause.
func (m Mistake) Unwrap() error { return m.error }

// Fail raises a Mistake.
func Fail(format string, args ...any) { panic(Mistake{fmt.Errorf(format, args...)}) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(Mistake{err})
	}
	return v
}

// World is the entities.
func (g *Game) World() *ecs.World { return (*ecs.World)(g.world) }

// Store is the entities, untyped.
func (g *Game) Store() *store.World { return g.world }

// Terms returns what the game was set up under.
func (g *Game) Terms() *wire.Terms { return &g.config.Terms }

// Config returns what the game was made with.
func (g *Game) Config() Config { return g.config }

// Schema is all that the game sends.
func (g *Game) Schema() *schema.Schema { return &g.schema }

// History is the server's record of the world.
func (g *Game) History() *history.History { return g.history }

// Priorities sorts the newest tick's entities for packets that overflow.
func (g *Game) Priorities() snapshot.Priorities { return g.priorities }

// Now is the tick being simulated, or else the last one.
func (g *Game) Now() history.Tick { return g.tick }

// Cleaned counts the values that could not be sent as they were: not finite, too large or too long.
func (g *Game) Cleaned() uint64 { return g.cleaned }

// Sampler reads tracks by this game's rules.
func (g *Game) Sampler() history.Sampler {
	return history.Sampler{Schema: &g.schema, Rate: g.config.Rate, Snap: g.snap}
}

// Stage is what explains this game's shots.
func (g *Game) Stage() shots.Stage {
	cover, _ := g.level.fixed.(*geom.Boxes)
	return shots.Stage{Shapes: &g.shapes, Cover: cover}
}

// Find returns the index of a Go type in a list of the schema, or -1.
func Find(list []*schema.Type, t reflect.Type) int {
	for i, candidate := range list {
		if candidate.Go == t {
			return i
		}
	}
	return -1
}
