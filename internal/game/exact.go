package game

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// Exact is the layout of an exact state: an entity's predicted components bit for bit, which a client replays from.
type Exact struct {
	// Words is the length of an exact state.
	Words int
	// Bulk lists the components that have a bulk, which is no part of the words. Their blobs are kept in this order.
	Bulk             []int
	parts, bulkParts []exactPart
}

type exactPart struct {
	*schema.Type
	id               store.ComponentID
	component, start int
}

// The exact state is these words, and then every predicted component; one that the entity lacks is zeros.
const (
	exactIndex = iota
	exactGeneration
	// ExactJumps counts the entity's teleports.
	ExactJumps
	// ExactDisturbances counts the ticks in which something happened to the entity that its client
	// could not have predicted. A correction while it stands still is a fault in the game's steps.
	ExactDisturbances
	exactTeam
	// These name the player's viewpoint, if that is not the controlled entity.
	exactViewedIndex
	exactViewedGeneration
	// ExactHeader is where the components begin.
	ExactHeader = wire.ExactHeader
	// This compiles only while the words above fill the header exactly.
	_ = uint(ExactHeader-1-exactViewedGeneration) + uint(exactViewedGeneration+1-ExactHeader)
)

// maxPredictedWords keeps the exact state in an update within a datagram.
const maxPredictedWords = 64

// ExactEntity is the entity of an exact state.
func ExactEntity(exact []int32) ecs.Entity {
	return ecs.Entity(store.MakeEntity(uint32(exact[exactIndex]), uint32(exact[exactGeneration])))
}

// SetExactEntity is the reverse of ExactEntity.
func SetExactEntity(exact []int32, e ecs.Entity) {
	exact[exactIndex], exact[exactGeneration] = int32(e.Index()), int32(e.Generation())
}

// ExactTeam is the team of an exact state's player.
func ExactTeam(exact []int32) Team { return Team(exact[exactTeam]) }

// ExactViewed is the entity that an exact state's player looks from in place of the controlled one, or zero.
func ExactViewed(exact []int32) ecs.Entity {
	return ecs.Entity(store.MakeEntity(uint32(exact[exactViewedIndex]), uint32(exact[exactViewedGeneration])))
}

// SetExactPlayer is the reverse of ExactTeam and ExactViewed.
func SetExactPlayer(exact []int32, team Team, viewed ecs.Entity) {
	exact[exactTeam], exact[exactViewedIndex], exact[exactViewedGeneration] = int32(team), int32(viewed.Index()), int32(viewed.Generation())
}

// markPredicted marks the components that predicted code can change, or with shared prediction collides with.
func (r *Rules) markPredicted() {
	var predicted schema.Mask
	for _, step := range r.Steps {
		predicted |= step.View.Writes
	}
	for _, view := range r.Rollback.Views {
		predicted |= view.Writes
	}
	for i, t := range r.Schema.Components {
		t.Predicted = predicted.Has(i) || i == r.Attachment || i == r.Solid && r.Rollback.On
		if t.Predicted && t.Skipped != "" {
			Fail(`%s.%s: a predicted component must be sent whole, or a client could not replay from it; `+
				`move the field that is tagged net:"-" to another component`, t.Name, t.Skipped)
		}
	}
}

func (r *Rules) planExact() {
	x := &r.Predicted
	x.Words = ExactHeader
	for i, t := range r.Schema.Components {
		if !t.Predicted {
			continue
		}
		if x.parts = append(x.parts, exactPart{t, r.Components[i], i, x.Words}); t.IsBulk() {
			x.Bulk, x.bulkParts = append(x.Bulk, i), append(x.bulkParts, x.parts[len(x.parts)-1])
		}
		if x.Words += t.ExactWords; x.Words > ExactHeader+maxPredictedWords && !r.Rollback.On {
			Fail("%s: the predicted components can hold %d values in all; leave out of the predicted views what steps do not change",
				t.Name, maxPredictedWords)
		}
	}
	if r.Exact = *x; r.Rollback.On {
		r.Exact = Exact{Words: ExactHeader}
	}
}

// Save fills the components of an exact state from an entity.
func (x *Exact) Save(world *store.World, e ecs.Entity, exact []int32) {
	t, row, alive := world.Locate(store.Entity(e))
	for _, part := range x.parts {
		if alive && t.Has(part.id) {
			part.Save(t.Pointer(part.id, row), exact[part.start:])
		} else {
			clear(exact[part.start : part.start+part.ExactWords])
		}
	}
}

// Load sets those of an entity's predicted components that it has.
func (x *Exact) Load(world *store.World, e ecs.Entity, exact []int32) {
	t, row, alive := world.Locate(store.Entity(e))
	for _, part := range x.parts {
		if alive && t.Has(part.id) {
			part.Load(t.Pointer(part.id, row), exact[part.start:])
		}
	}
}

// SaveBlobs sets the blobs from an entity. It keeps those that are still true.
func (x *Exact) SaveBlobs(world *store.World, e ecs.Entity, blobs []*schema.Blob) {
	for place, part := range x.bulkParts {
		if value := world.Pointer(store.Entity(e), part.id); value != nil {
			blobs[place] = part.Encode(value, blobs[place])
		} else {
			blobs[place] = nil
		}
	}
}

// LoadBlobs is the reverse of SaveBlobs.
func (x *Exact) LoadBlobs(world *store.World, e ecs.Entity, blobs []*schema.Blob) {
	for place, part := range x.bulkParts {
		if value := world.Pointer(store.Entity(e), part.id); value != nil && blobs[place] != nil {
			part.Decode(value, blobs[place])
		}
	}
}

// AddDifference adds a share of a minus b to all that interpolates in an exact state.
func (x *Exact) AddDifference(sum, a, b []int32, share float32) {
	for _, part := range x.parts {
		part.AddDifference(sum[part.start:], a[part.start:], b[part.start:], share)
	}
}

// Blend sets an exact state to a later one, but with all that interpolates a fraction of the way there from an earlier one.
func (x *Exact) Blend(into, from, to []int32, fraction float32) {
	copy(into, to)
	x.AddDifference(into, from, to, 1-fraction)
}

// Copy sets some components of an exact state from another.
func (x *Exact) Copy(into, from []int32, components schema.Mask) {
	for _, part := range x.parts {
		if components.Has(part.component) {
			copy(into[part.start:][:part.ExactWords], from[part.start:])
		}
	}
}
