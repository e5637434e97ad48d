package game

import (
	"hash/fnv"
	"reflect"
	"slices"
	"time"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/state/shots"
)

// Levels is the fixed geometry that a game has declared: one level with no name, or several that it changes between.
type Levels struct {
	// Named describes those that have names, for the tools.
	Named []shots.Level
	// LoadedCommand is the index of Loaded among the schema's commands, if there are any.
	LoadedCommand int

	geometry []geom.Level
	first    shots.Cover
	hooks    []func(name string)
}

// Loaded is the engine's own command, with which a client says that it is ready for the level that an update announced.
// Being a command, it is checked and recorded like any other.
type Loaded struct {
	Next     uint16
	Switches uint8
}

// maxLevelName is in bytes.
const maxLevelName = 128

// SetLevel sets the geometry of a game that has only one level.
func (r *Rules) SetLevel(fixed geom.Level) {
	r.declaring("SetLevel")
	if len(r.Levels.Named) > 0 {
		failMixedLevels()
	}
	r.Levels.geometry, r.Levels.first = []geom.Level{fixed}, shots.CoverOf(fixed)
}

func failMixedLevels() {
	Fail("SetLevel is for a game with one level, and AddLevel for one with several; use only one of them")
}

// AddLevel declares one of several levels.
func (r *Rules) AddLevel(name string, fixed geom.Level) {
	r.declaring("AddLevel")
	l := &r.Levels
	switch {
	case len(l.geometry) > len(l.Named):
		failMixedLevels()
	case name == "" || len(name) > maxLevelName || l.find(name) >= 0:
		Fail("AddLevel: the name %.200q is empty, taken, or longer than %d bytes", name, maxLevelName)
	case len(l.Named) == wire.MaxLevels:
		Fail("AddLevel: a game can have %d levels", wire.MaxLevels)
	}
	l.geometry, l.Named = append(l.geometry, fixed), append(l.Named, shots.Level{Name: name, Cover: shots.CoverOf(fixed)})
	l.first = l.Named[0].Cover
}

// OnLevel adds a hook that runs as a level begins.
func (r *Rules) OnLevel(hook func(name string)) {
	r.declaring("OnLevel")
	r.Levels.hooks = append(r.Levels.hooks, hook)
}

func (r *Rules) sealLevels() {
	if len(r.Levels.Named) > 0 {
		r.Levels.LoadedCommand = declare(&r.Schema.Commands, reflect.TypeFor[Loaded](), "(loaded)")
	} else if len(r.Levels.hooks) > 0 {
		Fail("OnLevel would never run, since the game declares no level by name; call AddLevel in place of SetLevel")
	}
}

func (l *Levels) find(name string) int {
	return slices.IndexFunc(l.Named, func(level shots.Level) bool { return level.Name == name })
}

// Name is that of the level at a place, or empty if there is none.
func (l *Levels) Name(place int) string {
	if place < 0 || place >= len(l.Named) {
		return ""
	}
	return l.Named[place].Name
}

// hash covers the names in order, and is zero without any.
func (l *Levels) hash() (sum uint64) {
	for _, level := range l.Named {
		h := fnv.New64a()
		_, _ = h.Write([]byte(level.Name)) // a hash cannot fail
		sum = sum*0x100000001b3 + h.Sum64()
	}
	return sum
}

// A LevelState is the level that is being played, and any change that is under way.
type LevelState struct {
	wire.Level
	// Deadline is the tick in which the change is made, whoever is still loading.
	Deadline history.Tick
}

// LevelName is that of the level that is being played.
func (g *Game) LevelName() string { return g.rules.Levels.Name(g.state.Level.Current) }

// ChangeLevel announces a level. It begins once every connected player has loaded it, or after a wait.
func (g *Game) ChangeLevel(name string, wait time.Duration) {
	place := g.rules.Levels.find(name)
	switch {
	case !g.rules.sealed || g.step != nil || g.predicting:
		Fail("ChangeLevel is for a hook or an ordinary system; to choose the first level, call it in OnStart")
	case place < 0:
		Fail("ChangeLevel: there is no level %.200q; declare it with AddLevel", name)
	}
	deadline := g.openTick() + g.config.Rate.Ticks(max(wait, 0))
	// A system may well ask in every tick until the change comes.
	if l := &g.state.Level; l.Next != place+1 || deadline < l.Deadline {
		l.Next, l.Deadline = place+1, deadline
	}
}

// advanceLevel comes before a tick's joins, so that those find their level ready.
func (g *Game) advanceLevel(starting bool) {
	l := &g.state.Level
	if len(g.rules.Levels.Named) == 0 {
		return
	}
	g.noteLoaded()
	loading := slices.ContainsFunc(g.state.Players, func(p *Player) bool { return p.connected && p.loaded != l.Next })
	switch {
	case l.Next != 0 && (!loading || g.Now() >= l.Deadline) && !g.state.ending.called:
		*l = LevelState{Level: l.Switched()}
		for _, p := range g.state.Players {
			p.loaded, p.urgent = 0, true
			g.state.Teleport(p.Controlled())
		}
	case !starting:
		return
	}
	for _, hook := range g.rules.Levels.hooks {
		hook(g.LevelName())
	}
}

func (g *Game) noteLoaded() {
	for _, m := range g.turn.Commands {
		if p := g.state.Player(m.Player); p != nil && m.Type == g.rules.Levels.LoadedCommand {
			var loaded Loaded
			if g.rules.Schema.Commands[m.Type].Unpack(schema.ValueOf(&loaded), m.Words); loaded.Switches == g.state.Level.Switches {
				p.loaded = int(loaded.Next)
			}
		}
	}
}

// Scenery is what explains this game's shots. It never changes, so any goroutine may ask.
func (g *Game) Scenery() shots.Scenery {
	return shots.Scenery{Shapes: &g.rules.Shapes, Cover: g.rules.Levels.first, Levels: g.rules.Levels.Named}
}

// Cover is the level that is being played, as the tools see it.
func (g *Game) Cover() shots.Cover { return g.Scenery().In(g.state.Level.Current).Cover }
