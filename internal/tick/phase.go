package tick

import (
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/tick/attach"
	"github.com/retick/retick/internal/tick/fence"
)

// A phase is a list of systems that run in order.
type phase []system

type system struct {
	// name is what it is timed under. Neighbours with one name are timed as one.
	name string
	run  func()
	// source numbers the systems that run a game's own code, from one, and is zero in the others.
	source uint64
}

func (ph *phase) add(name string, run func()) { *ph = append(*ph, system{name, run, 0}) }

// addIf adds a system that only some games need. It is timed with the one before it.
func (ph *phase) addIf(needed bool, run func()) {
	if needed {
		ph.add((*ph)[len(*ph)-1].name, run)
	}
}

// addGameCode adds a system that runs a game's own code, with a random source and under the audit. Recordings depend on
// the numbers of the sources, so a new one must come after all the others.
func (ph *phase) addGameCode(name string, run func()) {
	var last uint64
	for _, s := range *ph {
		last = max(last, s.source)
	}
	*ph = append(*ph, system{name, run, last + 1})
}

// A stager adds a game's own systems to a phase.
type stager struct {
	game *game.Game
	// predictedOnly leaves out those that run on the server alone.
	predictedOnly bool
	fence         *fence.Fence
}

// addStages adds them stage by stage. Attached entities are put in place for the rules to see, and again in case those
// have moved or attached one.
func (st *stager) addStages(ph *phase) {
	place := func() { attach.Place(st.game) }
	st.addStage(ph, game.Movement)
	st.addStage(ph, game.Collision)
	ph.addIf(st.game.Rules().Attachment >= 0, place)
	st.addStage(ph, game.Gameplay)
	ph.addIf(st.game.Rules().Attachment >= 0, place)
}

func (st *stager) addStage(ph *phase, stage game.Stage) {
	var predicted uint64
	for _, s := range st.game.Rules().Systems {
		if s.Predicted {
			predicted++
		}
		switch number := predicted; {
		case s.Stage != stage:
		case s.Predicted:
			ph.addGameCode(s.Name, func() { st.runPredicted(&s, number) })
		case !st.predictedOnly:
			// These rest once the game has ended, so that what the players last see agrees with the result.
			ph.addGameCode(s.Name, func() {
				if _, last, ended := st.game.Ended(); !ended || last == st.game.Now() {
					s.Run()
				}
			})
		}
	}
}

// runPredicted gives a system a random source that clients know, and holds it to the predicted views.
func (st *stager) runPredicted(s *game.System, number uint64) {
	g, world := st.game, st.game.State().World
	// No player has the id zero, so no step has this source.
	*g.Rand() = geom.NewRand(g.Terms().Seed, 0, uint64(g.Now()), number)
	world.Lock()
	st.fence.Raise()
	if s.Run(); world.Waiting() > 0 {
		game.Fail("the predicted system %q spawned or despawned an entity, or added or removed a component, and it may only "+
			"change the values in a PredictedView; set a field there, and let an ordinary system act on it", s.Name)
	}
	st.fence.CheckSystem(s.Name)
	world.Unlock()
}

func (p *Pipeline) run(ph phase) {
	for _, s := range ph {
		p.Watch.enter(s.name)
		if s.source == 0 || p.audit == nil {
			s.runIn(p.game)
		} else {
			p.audit.run(s)
		}
	}
}

// runIn gives each system of the game's own a random source of its own. The State so holds no random state, and one
// system's draws never shift another's.
func (s system) runIn(g *game.Game) {
	if s.source != 0 {
		*g.Rand() = geom.NewRand(g.Config().Secret, uint64(g.Now()), s.source-1)
		g.Level().Refresh()
	}
	s.run()
}
