package components

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
)

// Attachment fixes an entity to another, as a passenger to a seat or a flag to its carrier. In every tick the engine puts
// the entity in its place and gives it the parent's velocity. Clients draw it on the parent, whichever of the two they
// predict. Its steps still run, so a passenger can look around and shoot. A game that uses it must replicate it.
type Attachment struct {
	// Parent is what the entity is fixed to. With zero it is free, and the engine sets that once the parent is despawned.
	Parent ecs.Entity
	// Offset is the entity's place in the parent's own space, which turns with its rotation, or else with its yaw.
	Offset geom.Vec3 `net:"snap"`
	// Turns makes the entity turn with the parent, at Rotation to it. Otherwise it faces where it likes.
	Turns    bool
	Rotation geom.Quat `net:"snap"`
}

// Platform marks a solid that carries its riders. See systems.AddPlatforms.
type Platform struct{}

// Rider lets a walker ride platforms.
type Rider struct {
	// Platform is the one that it stands on or has jumped up from, or zero. Clients draw the rider on it.
	Platform ecs.Entity
}
