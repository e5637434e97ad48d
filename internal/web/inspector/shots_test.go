package inspector

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/stream"
	"github.com/retick/retick/netsys"
)

type asker func(route string) *httptest.ResponseRecorder

// liveAndRecorded plays a match, and then checks both the session and its recording.
func liveAndRecorded(t *testing.T, setup func(*game.Game), play func(*rig), check func(*testing.T, asker)) {
	r := newRig(t, setup)
	finish := r.record()
	play(r)
	h := offering(t, finish())
	t.Run("Live", func(t *testing.T) {
		check(t, func(route string) *httptest.ResponseRecorder {
			return get(r.handler, "/inspect/api/sessions/main"+route)
		})
	})
	t.Run("Recorded", func(t *testing.T) {
		check(t, func(route string) *httptest.ResponseRecorder { return get(h, match+route) })
	})
}

// adaFiresAndLeaves has her fire in every tick for ten seconds. Bob fires too, and goes on after she has left.
func adaFiresAndLeaves(r *rig) {
	ada, bob := r.join("Ada"), r.join("Bob")
	press(ada, stick{Fire: true})
	press(bob, stick{Fire: true})
	r.Run(10 * time.Second)
	require.NoError(r.t, ada.Close())
	r.Run(15 * time.Second)
}

func TestAShotIsFoundByPlayerAndTimeAfterThePlayerHasLeft(t *testing.T) {
	liveAndRecorded(t, setUpFlatland, adaFiresAndLeaves, func(t *testing.T, ask asker) {
		stays := decode[stayList](t, ask("/players?name=aDA")).Stays
		require.Len(t, stays, 1)
		assert.InDelta(t, 5, int(stays[0].Joined), 5)
		assert.InDelta(t, 243, int(stays[0].Left), 5)

		list := decode[shotList](t, ask(fmt.Sprint("/shots?tick=100&newer=20&player=", stays[0].ID)))
		require.Len(t, list.Shots, maxShots)
		assert.True(t, list.Older && list.Newer)
		assert.Equal(t, &stays[0], list.Player)
		shot := list.Shots[20]
		assert.EqualValues(t, 100, shot.Tick)
		assert.Equal(t, "Ada", shot.Shooter)
		assert.Contains(t, ask(fmt.Sprintf("/shot.svg?shot=%d&tick=%d", shot.ID, shot.Tick)).Body.String(), "Player 1, Ada")
	})
}

func TestTurningPagesMeetsEachShotOnce(t *testing.T) {
	liveAndRecorded(t, setUpFlatland, adaFiresAndLeaves, func(t *testing.T, ask asker) {
		list := decode[shotList](t, ask("/shots"))
		require.False(t, list.Newer)
		newest := list.Shots[0].ID
		for next := newest; ; {
			for _, shot := range list.Shots {
				require.Equal(t, next, shot.ID)
				next--
			}
			if !list.Older {
				require.Zero(t, next)
				break
			}
			list = decode[shotList](t, ask(fmt.Sprintf("/shots?shot=%d&tick=%d", next, list.Shots[len(list.Shots)-1].Tick)))
		}
		for list.Newer {
			from := list.Shots[0]
			list = decode[shotList](t, ask(fmt.Sprintf("/shots?shot=%d&tick=%d&newer=%d", from.ID, from.Tick, maxShots)))
			require.Equal(t, min(from.ID+maxShots, newest), list.Shots[0].ID)
		}
		assert.Equal(t, newest, list.Shots[0].ID)
	})
}

func TestASessionSaysFromWhenItKeepsShots(t *testing.T) {
	inFlatland(t, func(t *testing.T, r *rig) {
		press(r.join("Ada"), stick{Fire: true})
		r.Run(time.Second)
		assert.Zero(t, decode[shotList](t, r.get("/shots")).KeptFrom)
		r.Run(time.Minute)
		assert.Equal(t, r.Session.Game().Now()-1023, decode[shotList](t, r.get("/shots?tick=30")).KeptFrom)
	})
}

// duel is the arena with its second player right in front of its first.
func duel(g *game.Game) {
	n := (*netsys.Game)(g)
	arena.Setup(n)
	bodies := ecs.NewView[struct{ Transform *components.Transform }](n.World())
	n.OnJoin(func(p *netsys.Player) {
		b, _ := bodies.Get(p.Controlled())
		*b.Transform = components.Transform{Position: geom.Vec3{X: 8, Y: 0.001, Z: 1 - 2*float32(p.ID())}}
	})
}

func TestReasonsNameTheTargetAfterItHasLeft(t *testing.T) {
	liveAndRecorded(t, duel, func(r *rig) {
		ada, bob := r.join("Ada"), r.join("Bob")
		client.SetInput((*client.Client)(ada.Client), components.Input{Buttons: components.Fire})
		r.Run(2 * time.Second)
		require.NoError(t, ada.Close())
		require.NoError(t, bob.Close())
		r.Run(5 * time.Second)
	}, func(t *testing.T, ask asker) {
		list := decode[shotList](t, ask("/shots"))
		require.NotEmpty(t, list.Shots)
		first := list.Shots[len(list.Shots)-1]
		assert.Regexp(t, `^It hit the \w+ of Bob at`, first.Reason)
		assert.Contains(t, ask(fmt.Sprintf("/shot.svg?shot=%d&tick=%d", first.ID, first.Tick)).Body.String(), " of Bob at")
	})
}

func TestNotingWhoIsShotAtAllocatesNothing(t *testing.T) {
	r := newRig(t, duel)
	ada := r.join("Ada")
	r.join("Bob")
	client.SetInput((*client.Client)(ada.Client), components.Input{Buttons: components.Fire})
	for range 100 {
		if r.RunTicks(1); len(r.Session.Game().State().Shots.Records) > 0 {
			break
		}
	}
	require.NotEmpty(t, r.Session.Game().State().Shots.Records)
	assert.Zero(t, testing.AllocsPerRun(10, r.tap.AfterTick))
}

func TestATargetThatTheShotDespawnedIsStillNamed(t *testing.T) {
	liveAndRecorded(t, func(g *game.Game) {
		duel(g)
		(*netsys.Game)(g).AddSystem(netsys.Gameplay, "vanish", func(netsys.Tick) {
			if len(g.State().Shots.Records) > 0 {
				(*netsys.Game)(g).World().Despawn(g.State().Player(2).Controlled())
			}
		})
	}, func(r *rig) {
		ada := r.join("Ada")
		r.join("Bob")
		client.SetInput((*client.Client)(ada.Client), components.Input{Buttons: components.Fire})
		r.Run(time.Second)
	}, func(t *testing.T, ask asker) {
		list := decode[shotList](t, ask("/shots"))
		require.NotEmpty(t, list.Shots)
		assert.Contains(t, list.Shots[len(list.Shots)-1].Reason, " of Bob at")
	})
}

func TestAFullRosterForgetsOnlyTheFirstWhoLeft(t *testing.T) {
	var r roster
	r.note(1, []game.Change{{Kind: game.Join, Player: 1, Data: "Ada"}})
	const last = 3 * maxStays
	for id := wire.PlayerID(2); id <= last; id++ {
		r.note(history.Tick(id), []game.Change{{Kind: game.Join, Player: id, Data: "Bob"}, {Kind: game.Leave, Player: id}})
	}
	assert.Equal(t, []string{"Ada", "player 2", "Bob"}, []string{r.find(1).Name, r.find(2).Name, r.find(last).Name})
	assert.LessOrEqual(t, r.search("").Count, maxStays)
	assert.Len(t, r.search("").Stays, maxListedStays)
}

func TestAPlayerWithNoNameOrNoJoinIsKnownByNumber(t *testing.T) {
	var r roster
	r.meet(500, []stream.Viewpoint{{Player: 3}, {Player: 7}})
	account := "guest-" + strings.Repeat("A", 26)
	r.note(500, []game.Change{{Kind: game.Join, Player: 7, Account: account}})
	assert.Equal(t, []stay{{3, "player 3", "", 500, 0}, {7, "player 7", account, 500, 0}}, r.search("").Stays)
}
