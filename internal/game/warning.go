package game

import (
	"errors"
	"fmt"
	"slices"

	"github.com/retick/retick/ecs"
)

// A Warning is a fault of one entity that play survives.
type Warning struct {
	// Cause finishes a sentence about the entity.
	Cause  error
	Entity ecs.Entity
}

func (w Warning) String() string { return fmt.Sprintf("entity %v %v", w.Entity, w.Cause) }

// Warn keeps the first warning with each cause, which must be one of a few constants.
func (g *Game) Warn(e ecs.Entity, cause error) {
	if !slices.ContainsFunc(g.warnings, func(w Warning) bool { return errors.Is(w.Cause, cause) }) {
		g.warnings = append(g.warnings, Warning{cause, e})
	}
}

// Warnings only grows. It is for people, and no part of the State.
func (g *Game) Warnings() []Warning { return g.warnings }
