package shotreport

import "github.com/retick/retick/ecs"

// Names says who is in a shot, since a record has only numbers. The zero value names nobody.
type Names struct {
	Shooter string
	Owners  map[ecs.Entity]Owner
}

// An Owner is the player that an entity belonged to.
type Owner struct {
	Name string
	// Itself says that the entity was the player's own body, and not a thing of the player's, such as a turret.
	Itself bool
}

// of is what a sentence calls an entity. The noun is used unless the entity is a player's body.
func (n Names) of(noun string, e ecs.Entity) string {
	switch owner, owned := n.Owners[e]; {
	case !owned:
		return noun + " " + e.String()
	case owner.Itself:
		return named(owner.Name)
	default:
		return named(owner.Name) + "'s " + noun + " " + e.String()
	}
}
