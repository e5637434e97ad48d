package arena

import (
	"fmt"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/systems"
)

// Version changes with the rules, since a client predicts by them.
const Version = "arena 2"

// arena is the handles that Setup makes. All that changes during a match is in components.
type arena struct {
	game     *netsys.Game
	layout   layout
	schedule schedule

	standing, crouched components.Hitboxes
	rifle, knife       *netsys.Weapon
	rockets            *systems.Launcher
	contacts           *systems.Contacts

	killed   *netsys.Event[Killed]
	wounded  *netsys.Event[Wounded]
	pickedUp *netsys.Event[PickedUp]
	exploded *netsys.Event[Exploded]
	said     *netsys.Event[Said]
	say      *netsys.Command[Say]

	avatars  *ecs.View[avatar]
	profiles *ecs.View[profile]
	boards   *ecs.View[board]
	pickups  *ecs.View[pickup]
	crates   *ecs.View[crate]
	doors    *ecs.View[door]
	rounds   *ecs.View[round]

	// hits is room for overlap queries.
	hits []netsys.Hit
}

// Setup declares the game.
func Setup(g *netsys.Game) {
	netsys.Replicate[components.Transform](g)
	netsys.Replicate[components.Velocity](g)
	netsys.Replicate[components.Flags](g)
	netsys.Replicate[components.Solid](g)
	netsys.Replicate[Profile](g)
	netsys.Replicate[Leaders](g)
	netsys.Replicate[Pickup](g)
	netsys.Replicate[Crate](g)
	netsys.Replicate[Round](g)
	netsys.ReplicateToOwner[components.Health](g)
	netsys.ReplicateToOwner[Gear](g)
	netsys.ReplicateToOwner[Score](g)

	w := g.World()
	a := &arena{
		game: g, layout: newLayout(g.MaxPlayers()), schedule: readSchedule(g),
		killed: netsys.NewEvent[Killed](g), wounded: netsys.NewEvent[Wounded](g),
		pickedUp: netsys.NewEvent[PickedUp](g), exploded: netsys.NewEvent[Exploded](g),
		said: netsys.NewEvent[Said](g), say: netsys.NewCommand[Say](g), rounds: ecs.NewView[round](w),
		avatars: ecs.NewView[avatar](w), profiles: ecs.NewView[profile](w), boards: ecs.NewView[board](w),
		pickups: ecs.NewView[pickup](w), crates: ecs.NewView[crate](w), doors: ecs.NewView[door](w),
	}
	g.SetLevel(a.layout.level)
	g.SetRelevance(netsys.Relevance{Radius: 50, Far: 150, FieldOfView: 90})
	switch detail := g.Param("detail"); detail {
	case "", "distance":
		g.SetDetail(netsys.Detail{})
	case "full":
	default:
		g.Fail(fmt.Errorf("the parameter detail is %q; give a value of distance or full", detail))
	}
	g.SetSync(netsys.Sync{LowLatency: true})
	a.declareHitboxes()
	a.declareWeapons()
	netsys.Predict(g, a.step)

	g.OnStart(a.furnish)
	g.OnStart(a.startRounds)
	g.OnJoin(a.join)
	g.OnLeave(a.leave)
	g.AddSystem(netsys.Movement, "doors", a.slideDoors)
	a.contacts = systems.AddCollision(g)
	g.AddSystem(netsys.Gameplay, "combat", a.resolveShots)
	g.AddSystem(netsys.Gameplay, "pickups", a.collectPickups)
	g.AddSystem(netsys.Gameplay, "respawn", a.respawn)
	g.AddSystem(netsys.Gameplay, "rounds", a.keepTime)
	g.AddSystem(netsys.Gameplay, "chat", a.chat)
}

func (a *arena) furnish(netsys.Tick) {
	a.boards.Spawn()
	a.placeDoors()
	a.placeCrates()
	a.placePickups()
}
