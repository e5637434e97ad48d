package manual

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
	"github.com/retick/retick/systems"
)

func TestOnlyWhatIsNearOrOwnedIsSent(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		Setup(g)
		g.SetRelevance(netsys.Relevance{Radius: 20})
	}})
	ann := s.Join(servertest.ClientConfig{})
	place := func(y float32) ecs.Entity {
		e, v := ecs.NewView[victim](s.World()).Spawn()
		v.Body.At.Y = y
		return e
	}
	near, far, owned := place(19), place(-21), place(500)
	s.Game().SetOwner(owned, s.Player(ann))
	s.Run(time.Second)

	assert.True(t, ann.World().Alive(near))
	assert.False(t, ann.World().Alive(far), "with no yaw there is no view beyond the radius")
	assert.True(t, ann.World().Alive(owned))
}

func TestFarEntitiesAreCoarseAndSlowOnesLate(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		Setup(g)
		g.SetDetail(netsys.Detail{Beyond: 25, Step: 0.08})
		netsys.SendEvery[Body](g, 250*time.Millisecond)
	}})
	ann := s.Join(servertest.ClientConfig{})
	e, _ := ecs.NewView[victim](s.World()).Spawn()
	for y := range 30 {
		get[Body](s.World(), e).At = geom.Vec2{X: 0.07, Y: float32(y + 3)}
		s.RunTicks(1)
	}
	s.Run(2 * time.Second)
	assert.Equal(t, geom.Vec2{X: 0.08, Y: 32}, get[Body](ann.World(), e).At)
}

func TestAPlayerWithNoPlaceIsSentEverything(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: declareComponents})
	far, v := ecs.NewView[victim](s.World()).Spawn()
	v.Body.At.X = 5000
	ann := s.Join(servertest.ClientConfig{})
	s.Run(time.Second)
	assert.True(t, ann.World().Alive(far))
}

func TestATeamGetsAFarMarkerButNotAFarTeammate(t *testing.T) {
	type Marker struct{ At geom.Vec2 }
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		Setup(g)
		netsys.ReplicateToTeam[Marker](g)
		g.OnJoin(func(p *netsys.Player) { p.SetTeam(netsys.Team(1 + p.ID()%2)) })
	}})
	scout, foe, friend := s.Join(servertest.ClientConfig{}), s.Join(servertest.ClientConfig{}), s.Join(servertest.ClientConfig{})
	e := s.Player(scout).Controlled()
	get[Body](s.World(), e).At.X = 300
	marker, _ := ecs.NewView[struct{ Marker *Marker }](s.World()).Spawn()
	s.Game().SetOwner(marker, s.Player(scout))
	s.Run(time.Second)

	assert.False(t, friend.World().Alive(e))
	assert.True(t, friend.World().Alive(marker))
	assert.False(t, foe.World().Alive(marker))
}

type Cloak struct{}

func hideTheCloaked(g *netsys.Game) {
	cloaks := ecs.NewComponent[Cloak](g.World())
	g.SetVisibility(func(p *netsys.Player, e ecs.Entity) bool {
		return cloaks.Get(e) == nil || p.Team() != 0 && p.Team() == g.TeamOf(e)
	})
}

func TestACloakHidesFromAllButTheTeam(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		Setup(g)
		hideTheCloaked(g)
		g.OnJoin(func(p *netsys.Player) { p.SetTeam(netsys.Team(1 + p.ID()%2)) })
	}})
	spy, foe, friend := s.Join(servertest.ClientConfig{}), s.Join(servertest.ClientConfig{}), s.Join(servertest.ClientConfig{})
	e := s.Player(spy).Controlled()
	s.RunUntil(time.Second, func() bool { return foe.World().Alive(e) })

	ecs.NewComponent[Cloak](s.World()).Set(e, Cloak{})
	s.Run(time.Second)
	assert.False(t, foe.World().Alive(e))
	assert.True(t, friend.World().Alive(e))
}

func TestAWallHidesAnEnemy(t *testing.T) {
	walls := geom.NewBoxes(geom.BoxAround(geom.Vec3{X: 10}, geom.Vec3{X: 1, Y: 20, Z: 40}))
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		walkers(g)
		g.SetVisibility(systems.LineOfSight(g, systems.Sight{Level: walls}))
	}})
	ann, bob := s.Join(servertest.ClientConfig{}), s.Join(servertest.ClientConfig{})
	e := s.Player(bob).Controlled()
	s.RunUntil(time.Second, func() bool { return ann.World().Alive(e) })

	get[components.Transform](s.World(), e).Position.X = 20
	s.Run(time.Second)
	assert.False(t, ann.World().Alive(e))
}
