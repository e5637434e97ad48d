package servertest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// A beacon is for a team alone.
type beacon struct {
	At geom.Vec3 `net:"position"`
}

// A tactic is too.
type tactic struct{ Plan uint16 }

// newTeams puts two players on team 1, one on team 2, one on none, and a spectator.
func newTeams(t *testing.T) (*meadow, []*servertest.Client) {
	m := newMeadow(t, servertest.Config{SpectatorDelay: 100 * ms, Setup: func(g *netsys.Game) {
		netsys.ReplicateToTeam[beacon](g)
		netsys.ReplicateToTeam[tactic](g)
		g.OnJoin(func(p *netsys.Player) { p.SetTeam([]netsys.Team{1, 1, 2, 0}[p.ID()-1]) })
	}})
	var clients []*servertest.Client
	for i := range 5 {
		clients = append(clients, m.Join(servertest.ClientConfig{Spectate: i == 4, Link: servertest.Link{RTT: 80 * ms, Loss: 0.1}}))
	}
	m.Run(time.Second)
	return m, clients
}

func whoOf(clients []*servertest.Client, holds func(*servertest.Client) bool) (found []int) {
	for i, c := range clients {
		if holds(c) {
			found = append(found, i)
		}
	}
	return found
}

func TestTeamComponentFollowsTheTeamsOfPlayerAndEntity(t *testing.T) {
	m, clients := newTeams(t)
	body := clients[0].Controlled()
	knowers := func(plan uint16) []int {
		m.Run(time.Second)
		return whoOf(clients, func(c *servertest.Client) bool {
			require.True(t, c.World().Alive(body))
			require.Equal(t, m.Game().TeamOf(body), c.TeamOf(body))
			known := part[tactic](c.World(), body)
			require.True(t, known == nil || known.Plan == plan)
			return known != nil
		})
	}
	give(m.World(), body, tactic{1})
	assert.Equal(t, []int{0, 1}, knowers(1))

	m.Player(clients[1]).SetTeam(2)
	m.Player(clients[3]).SetTeam(1)
	assert.Equal(t, []int{0, 3}, knowers(1))
	assert.Equal(t, []int{1, 2}, whoOf(clients, func(c *servertest.Client) bool { return c.Team() == 2 }))

	m.Player(clients[0]).SetTeam(2)
	give(m.World(), body, tactic{2})
	assert.Equal(t, []int{0, 1, 2}, knowers(2))

	m.Player(clients[0]).SetTeam(0)
	m.Player(clients[3]).SetTeam(0)
	assert.Equal(t, []int{0}, knowers(2), "no team is not a team")
}

func TestEntityWithOnlyTeamComponentsReachesItsTeamAlone(t *testing.T) {
	m, clients := newTeams(t)
	e, _ := ecs.NewView[struct{ Beacon *beacon }](m.World()).Spawn()
	part[beacon](m.World(), e).At.X = 300
	holders := func() []int {
		m.Run(time.Second)
		return whoOf(clients, func(c *servertest.Client) bool { return c.Sim().Newest(e) != nil })
	}
	assert.Empty(t, holders())

	m.Game().SetTeam(e, 1)
	m.Player(clients[2]).SetViewpoint(e)
	assert.Equal(t, []int{0, 1}, holders(), "not even to one who views it")
	assert.Equal(t, clients[2].Controlled(), clients[2].Viewpoint())

	m.Game().SetTeam(e, 2)
	assert.Equal(t, []int{2}, holders())
	m.Player(clients[2]).SetTeam(1)
	assert.Empty(t, holders())
}

func TestEventsGoToATeamOrToChosenPlayers(t *testing.T) {
	m, clients := newTeams(t)
	var heard []*[]uint32
	for _, c := range clients {
		heard = append(heard, readNotices(c))
	}
	m.Do(func(netsys.Tick) {
		m.notices.SendTeam(0, notice{Serial: 0})
		m.notices.SendTeam(1, notice{Serial: 1})
		m.notices.SendIf(func(p *netsys.Player) bool { return p.ID()%2 == 0 }, notice{Serial: 2})
		e, _ := ecs.NewView[struct{ Tactic *tactic }](m.World()).Spawn()
		m.Game().SetTeam(e, 2)
		m.notices.SendAbout(e, notice{Serial: 3})
		m.notices.Broadcast(notice{Serial: 4})
	})
	m.Run(time.Second)
	for i, want := range [][]uint32{{1, 4}, {1, 2, 4}, {3, 4}, {2, 4}, {4}} {
		assert.Equal(t, want, *heard[i], "client %d", i)
	}
}

func TestPlayerWhoControlsNothingViewsAnotherEntity(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.enter(servertest.Link{RTT: 80 * ms})
	body, near := c.Controlled(), m.place(geom.Vec3{X: 5}, 1)
	camera, far := m.place(geom.Vec3{X: 300}, 2), m.place(geom.Vec3{X: 305}, 3)
	assert.Equal(t, body, c.Viewpoint())

	m.Player(c).Control(0)
	m.Player(c).SetViewpoint(camera)
	m.Run(time.Second)
	assert.Equal(t, []ecs.Entity{0, camera}, []ecs.Entity{c.Controlled(), c.Viewpoint()})
	assert.NotNil(t, part[components.Transform](c.World(), far))
	assert.False(t, c.World().Alive(near))

	m.World().Despawn(camera)
	m.Run(time.Second)
	assert.Zero(t, c.Viewpoint())
}
