package tick

import (
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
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

// addGameCode adds a system that runs a game's own code, with a random source and under the audit. Recordings depend on
// the numbers of the sources, so a new one must come after all the others.
func (ph *phase) addGameCode(name string, run func()) {
	var last uint64
	for _, s := range *ph {
		last = max(last, s.source)
	}
	*ph = append(*ph, system{name, run, last + 1})
}

// addStage adds the game's systems of a stage. They rest once the game has ended, so that what the players last see
// agrees with the result.
func (ph *phase) addStage(g *game.Game, stage game.Stage) {
	for _, s := range g.Rules().Systems {
		if s.Stage != stage {
			continue
		}
		ph.addGameCode(s.Name, func() {
			if _, last, ended := g.Ended(); !ended || last == g.Now() {
				s.Run()
			}
		})
	}
}

func (p *Pipeline) run(ph phase) {
	for _, s := range ph {
		p.Watch.enter(s.name)
		switch {
		case s.source == 0:
			s.run()
		case p.Audit == nil:
			s.runGameCode(p.game)
		default:
			p.Audit.run(p.game, s)
		}
	}
}

// runGameCode gives each system a random source of its own. The State so holds no random state, and one system's
// draws never shift another's.
func (s system) runGameCode(g *game.Game) {
	*g.Rand() = geom.NewRand(g.Config().Secret, uint64(g.Now()), s.source-1)
	g.Level().Refresh()
	s.run()
}
