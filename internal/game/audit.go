package game

import (
	"fmt"
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/store"
)

// An Audit runs each part of each tick twice, with the world restored in between, to find game code whose
// result depends on more than the world. It is far too slow for anything but a test.
type Audit struct {
	// Exempt names a system that is run only once.
	Exempt string
	// Found is called for the first difference, after which the audit ends.
	Found func(error)

	world store.Snapshot
}

// SetAudit starts an audit.
func (g *Game) SetAudit(a *Audit) { g.audit = a }

// checkpoint is all that a game's code can change in the engine, beside the world.
type checkpoint struct {
	started         bool
	players         []*Player
	values          []Player
	marks           marks
	events, records int
	outbox          bitio.Writer
	shotID, cleaned uint64
	shots           [][]Shot
	ending          ending
	witnesses       int
}

func (g *Game) checkpoint() checkpoint {
	c := checkpoint{
		started: g.started, players: slices.Clone(g.players), marks: g.marks,
		events: len(g.events), records: len(g.records), outbox: g.outbox, shotID: g.shotID, cleaned: g.cleaned,
	}
	c.marks.byIndex = slices.Clone(g.marks.byIndex)
	c.ending, c.witnesses = g.ending, len(g.witnesses)
	for _, p := range g.players {
		value := *p
		value.owned = slices.Clone(p.owned)
		c.values = append(c.values, value)
	}
	for _, w := range g.weapons {
		c.shots = append(c.shots, slices.Clone(w.shots))
	}
	return c
}

func (g *Game) rollBack(c *checkpoint) {
	g.started, g.players, g.marks, g.shotID, g.cleaned = c.started, c.players, c.marks, c.shotID, c.cleaned
	g.events, g.records = g.events[:c.events], g.records[:c.records]
	g.ending, g.witnesses = c.ending, g.witnesses[:c.witnesses]
	g.outbox.Rewind(c.outbox)
	clear(g.byID)
	for i, p := range g.players {
		*p, g.byID[p.id] = c.values[i], p
	}
	for i, w := range g.weapons {
		w.shots = c.shots[i]
	}
}

// outcome is a summary of what a part of a tick has left behind.
type outcome struct {
	world  []store.Digest
	marks  []mark
	events string
	// seats is the players' teams, views and kicks, and the result.
	seats string
}

func (g *Game) outcome() outcome {
	events := string(g.outbox.Bytes())
	for _, e := range g.events {
		events += fmt.Sprint(" ", e.To, e.About, g.witnesses[e.from:e.to])
	}
	seats := fmt.Sprint(g.ending)
	for _, p := range g.players {
		seats += fmt.Sprint(" ", p.team, p.viewpoint, p.kicked, p.kickReason)
	}
	return outcome{g.world.Digest(), slices.Clone(g.marks.byIndex), events, seats}
}

func (g *Game) runAudited(part int, turn *Turn) {
	a, name := g.audit, "the hooks"
	switch {
	case part == stepsPart:
		name = "the predicted steps"
	case part >= firstSystemPart && g.systems[part-firstSystemPart].name == a.Exempt:
		g.runPart(part, turn)
		return
	case part >= firstSystemPart:
		name = fmt.Sprintf("the system %q", g.systems[part-firstSystemPart].name)
	}
	before := g.checkpoint()
	g.world.Save(&a.world)
	g.runPart(part, turn)
	first := g.outcome()
	g.world.Restore(&a.world)
	g.rollBack(&before)
	g.runPart(part, turn)
	if what := first.difference(g.outcome()); what != "" {
		g.audit = nil
		a.Found(fmt.Errorf("%s ran twice from the same world in tick %d, and %s came out differently; "+
			"keep all state in components, take random numbers from Rand, and do not range over a map or read the clock", name, g.tick, what))
	}
}

func (o outcome) difference(other outcome) string {
	for i := range min(len(o.world), len(other.world)) {
		if a, b := o.world[i], other.world[i]; a.Entity != b.Entity || a.Component != b.Component {
			return "the entities, or their order,"
		} else if a.Sum != b.Sum {
			return fmt.Sprintf("the %s of entity %dv%d", a.Component.Name(), a.Entity.Index(), a.Entity.Generation())
		}
	}
	switch {
	case len(o.world) != len(other.world):
		return "the number of entities"
	case !slices.Equal(o.marks, other.marks):
		return "an owner, a priority or a teleport"
	case o.events != other.events:
		return "the events"
	case o.seats != other.seats:
		return "a player's team or view, a kick or the result"
	}
	return ""
}
