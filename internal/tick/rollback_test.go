package tick_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick"
	"github.com/retick/retick/netsys"
)

type (
	Push   struct{ X int8 }
	Noise  struct{ Loudness int32 }
	walker struct{ Body *components.Transform }
)

// brawl changes every part of the State: it spawns, moves, fires, teleports, changes teams, sends events and ends.
func brawl(core *game.Game) {
	g := (*netsys.Game)(core)
	netsys.Replicate[components.Transform](g)
	walkers, noise := ecs.NewView[walker](g.World()), netsys.NewEvent[Noise](g)
	gun := netsys.NewWeapon(g, netsys.WeaponRules{Name: "gun", Range: 10})
	netsys.Predict(g, func(s netsys.Step, in Push, w walker) {
		w.Body.Position.X += float32(in.X)
		gun.Fire(s, geom.Vec3{}, geom.Vec3{X: 1})
	})
	g.OnJoin(func(p *netsys.Player) {
		e, _ := walkers.Spawn()
		p.Control(e)
	})
	g.AddSystem(netsys.Gameplay, "meddle", func(t netsys.Tick) {
		for p := range g.Players() {
			p.SetTeam(netsys.Team(t.Rand.IntN(3)))
			noise.SendAbout(p.Controlled(), Noise{int32(t.Rand.IntN(100))})
			if t.Rand.IntN(4) == 0 {
				g.Teleport(p.Controlled())
			}
		}
		if t.Number == 28 {
			g.End(netsys.Result{Data: "over"})
		}
	})
}

func newBrawl(t *testing.T) (*game.Game, *tick.Pipeline) {
	g, err := game.New(game.Config{Terms: wire.Terms{Rate: history.Rate{Hz: 20, Every: 1}}, Secret: 7}, brawl)
	require.NoError(t, err)
	return g, tick.New(g, tick.Config{})
}

// nextTurn has a player join in each tick and leave five ticks later, and moves those who are there.
func nextTurn(g *game.Game, push int32) *game.Turn {
	id := wire.PlayerID(g.Now() + 1)
	turn := &game.Turn{Changes: []game.Change{{Kind: game.Join, Player: id, Account: strconv.Itoa(int(id))}}}
	if id > 5 {
		turn.Changes = append(turn.Changes, game.Change{Kind: game.Leave, Player: id - 5})
	}
	for _, p := range g.State().Players {
		aim := game.Aim{RenderTime: history.RenderTimeAt(g.History().Now().Instant(), g.History().Now())}
		turn.Moves = append(turn.Moves, game.Move{Player: p.ID(), Number: int64(id), Input: []int32{push}, Aim: aim})
	}
	return turn
}

func simulate(g *game.Game, p *tick.Pipeline, ticks int, push int32) (sums []game.Checksum) {
	for range ticks {
		p.Simulate(nextTurn(g, push))
		sums = append(sums, g.State().Checksum())
	}
	return sums
}

func TestTheSameTurnsFromARestoredStateGiveTheSameStates(t *testing.T) {
	g, p := newBrawl(t)
	var saved game.SavedState
	for range 25 {
		g.State().Save(&saved)
		before, first := g.State().Checksum(), simulate(g, p, 8, 1)
		g.State().Restore(&saved)
		require.Equal(t, before, g.State().Checksum())
		other := simulate(g, p, 8, -1)
		g.State().Restore(&saved)
		require.Equal(t, first, simulate(g, p, 8, 1))
		require.NotEqual(t, first[7].World, other[7].World)

		g.State().Restore(&saved)
		p.Advance(nextTurn(g, 1))
	}
}

func TestSimulatingAheadAndRestoringLeavesNoTrace(t *testing.T) {
	straight, straightPipeline := newBrawl(t)
	g, p := newBrawl(t)
	var saved game.SavedState
	for range 30 {
		g.State().Save(&saved)
		simulate(g, p, 6, -1)
		g.State().Restore(&saved)
		for game, pipeline := range map[*game.Game]*tick.Pipeline{g: p, straight: straightPipeline} {
			pipeline.Advance(nextTurn(game, 1))
		}
		require.Equal(t, straight.State().Checksum(), g.State().Checksum())
		require.ElementsMatch(t, straight.State().Shots.Records, g.State().Shots.Records)
		for i, player := range straight.State().Players {
			require.Equal(t, player.Motion(), g.State().Players[i].Motion())
		}
	}
	_, _, ended := g.Ended()
	assert.True(t, ended)
}

func TestARestoreClosesTheTicksThatWereSimulatedSince(t *testing.T) {
	g, p := newBrawl(t)
	p.Advance(nextTurn(g, 1))
	var saved game.SavedState
	g.State().Save(&saved)
	simulate(g, p, 3, 1)
	g.State().Restore(&saved)
	assert.Empty(t, g.Turn().Moves)
	g.End(game.Result{})
	_, last, _ := g.Ended()
	assert.Equal(t, g.Now()+1, last, "what happens between ticks belongs to the next")
}

func TestEachPartOfTheChecksumFollowsItsOwnState(t *testing.T) {
	g, p := newBrawl(t)
	sums := simulate(g, p, 4, 1)
	a, b := sums[2], sums[3]
	assert.NotEqual(t, a.World, b.World)
	assert.NotEqual(t, a.Marks, b.Marks)
	assert.NotEqual(t, a.Events, b.Events)
	assert.NotEqual(t, a.Shots, b.Shots)

	g.State().Players[0].Kick("rude")
	kicked := g.State().Checksum()
	assert.NotEqual(t, b.Players, kicked.Players)
	kicked.Players = b.Players
	assert.Equal(t, b, kicked)
}

func TestSavingAndRestoringStopAllocating(t *testing.T) {
	g, p := newBrawl(t)
	simulate(g, p, 10, 1)
	var saved game.SavedState
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		g.State().Save(&saved)
		g.State().Restore(&saved)
	}))
}
