package shots

import (
	"slices"

	"github.com/retick/retick/internal/state/rewind"
)

// A Scenery is what all the records of a session share. It never changes, so any goroutine may read it.
type Scenery struct {
	Shapes *rewind.Shapes
	// Cover is the only level, or else the first of the Levels that the game changes between.
	Cover  Cover
	Levels []Level
}

// A Level is one of several.
type Level struct {
	Name  string
	Cover Cover
}

// In is the scenery with the cover of the level at a place.
func (s Scenery) In(level int) Scenery {
	if level >= 0 && level < len(s.Levels) {
		s.Cover = s.Levels[level].Cover
	}
	return s
}

// Hash covers the meshes of all levels, and is zero without any.
func (s Scenery) Hash() uint64 {
	sum := s.Cover.Hash()
	for _, level := range s.Levels[min(1, len(s.Levels)):] {
		sum = sum*0x100000001b3 + level.Cover.Hash()
	}
	return sum
}

// HasCover reports whether there is any level to see.
func (s Scenery) HasCover() bool {
	visible := func(level Level) bool {
		_, has := level.Cover.Bounds()
		return has
	}
	return visible(Level{Cover: s.Cover}) || slices.ContainsFunc(s.Levels, visible)
}
