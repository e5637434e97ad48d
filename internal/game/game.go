package game

import (
	"fmt"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// Config describes one world.
type Config struct {
	wire.Terms
	// Name is the session's. A client does not have it.
	Name string
	// Secret drives the random source of the server's systems.
	Secret uint64
	// Start is the tick before the first.
	Start history.Tick
	// Client marks a world that mirrors a server's and runs only predicted steps.
	Client bool
	// FullDetail overrules SetDetail, to simulate a recording from before the game had called it.
	FullDetail bool
	// Cores is the most that a tick spreads over. It changes nothing of the result.
	Cores int
}

// A Game is one world and all that was declared for it. Its fields are unexported because
// netsys.Game has the same ones.
type Game struct {
	config Config
	rules  *Rules
	state  State
	space  Space
	level  Level
	// replicated is empty on a client and during set-up.
	replicated Replicated

	// These last for one tick.
	turn    Turn
	rand    geom.Rand
	step    *Step
	stepped []stepped
	// predicting is set while a predicted system runs.
	predicting bool

	warnings []Warning
	onCue    func(event int, words []int32)
	words    []int32        // room for an event
	inputs   []schema.Value // room for a value of each input type
}

// Replicated is what a server has made of the earlier ticks. It is no part of the State, and game code only reads it.
type Replicated struct {
	History *history.History
	// Rewind finds the bodies of the past.
	Rewind    *rewind.Index
	Relevance Relevance
}

// Relevance tells game code who is sent what.
type Relevance interface {
	// Saw reports whether a player was being sent the shootable entity at an index in a recent tick.
	Saw(p *Player, index uint32, tick history.Tick) bool
	// Witness knows at which precision that was.
	Witness(p *Player) rewind.Witness
	// AppendWitnesses appends the players who see an entity, in order of joining, and returns the entity's
	// layout. That is nil if the entity is not replicated.
	AppendWitnesses(list []wire.PlayerID, e ecs.Entity) ([]wire.PlayerID, *schema.Layout)
}

// New runs a game's set-up on an empty world. A mistake in the declarations comes back as an error.
func New(config Config, setup func(*Game)) (g *Game, err error) {
	world := store.NewWorld()
	g = newGame(config, &Rules{world: world}, world)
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
	g.rules.seal(config)
	g.state.Shots.Pending = make([][]Shot, len(g.rules.Weapons))
	return g, nil
}

func newGame(config Config, rules *Rules, world *store.World) *Game {
	world.Reserve(LocalIndexes)
	g := &Game{config: config, rules: rules}
	g.state = State{World: world, Tick: config.Start, byID: map[wire.PlayerID]*Player{}, client: config.Client}
	g.space = Space{rules: rules, world: world, level: &g.state.Level}
	g.level.space = &g.space
	if !config.Client {
		world.OnUndo(g.state.forget)
	}
	return g
}

// NewPicture returns a game with the same rules and an empty world of its own, in which a client draws what it simulates
// in this one. The game's code never runs there.
func (g *Game) NewPicture() *Game {
	world := store.NewWorld()
	for _, t := range g.state.World.Types() {
		world.Register(t) // so that a component has one id in both
	}
	return newGame(g.config, g.rules, world)
}

// Config returns what the game was made with.
func (g *Game) Config() *Config { return &g.config }

// Terms returns what the game was set up under.
func (g *Game) Terms() *wire.Terms { return &g.config.Terms }

// Rules is what the game declared.
func (g *Game) Rules() *Rules { return g.rules }

// State is all that the game's ticks change.
func (g *Game) State() *State { return &g.state }

// Space tells where the entities are.
func (g *Game) Space() *Space { return &g.space }

// Level is the fixed geometry and the solids.
func (g *Game) Level() *Level { return &g.level }

// Replicated is filled in by the server's systems when they are made.
func (g *Game) Replicated() *Replicated { return &g.replicated }

// World is the entities.
func (g *Game) World() *ecs.World { return (*ecs.World)(g.state.World) }

// Schema is all that the game sends.
func (g *Game) Schema() *schema.Schema { return &g.rules.Schema }

// Inputs describes the words of one tick's input.
func (g *Game) Inputs() *schema.Inputs { return &g.rules.Inputs }

// History is the server's record of the world.
func (g *Game) History() *history.History { return g.replicated.History }

// Now is the tick being simulated, or else the last one.
func (g *Game) Now() history.Tick { return g.state.Tick }

// Sampler reads tracks by this game's rules.
func (g *Game) Sampler() history.Sampler {
	return history.Sampler{Schema: g.Schema(), Rate: g.config.Rate, Snap: g.rules.SnapDistance, Shootable: g.rules.shootable}
}

// BeginTick moves on to the next tick, which a turn enters.
func (g *Game) BeginTick(turn *Turn) {
	g.state.running, g.turn, g.stepped = true, *turn, g.stepped[:0]
	g.state.Tick++
	g.state.Events.begin(g.state.Tick)
	g.state.Shots.Records = g.state.Shots.Records[:0]
}

// BeginPrediction makes a client's game simulate a tick, which may be an earlier one again.
func (g *Game) BeginPrediction(tick history.Tick) {
	g.state.running, g.state.Tick, g.stepped = true, tick, g.stepped[:0]
}

// EndTick closes the tick. What is sent or ended from now on belongs to the next.
func (g *Game) EndTick() { g.state.running = false }

// Running reports whether a tick has begun and not ended, as after a panic in it.
func (g *Game) Running() bool { return g.state.running }

// openTick is the tick that an event or an ending belongs to. A test can cause one between two ticks.
func (g *Game) openTick() history.Tick {
	if g.state.running {
		return g.state.Tick
	}
	return g.state.Tick + 1
}

// Turn is what entered the running tick. It is empty between ticks.
func (g *Game) Turn() Turn {
	if !g.state.running {
		return Turn{}
	}
	return g.turn
}

// Rand is the random source of the running system or hook.
func (g *Game) Rand() *geom.Rand { return &g.rand }
