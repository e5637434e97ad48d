package arena_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func newTimedMatch(t *testing.T, params map[string]string) *match {
	return &match{servertest.New(t, servertest.Config{Setup: arena.Setup, MaxPlayers: 16, Params: params}), t}
}

func (p *player) round() arena.Round {
	return *of[arena.Round](p.World(), all[arena.Round](p.World())[0])
}

func TestRoundDoesNotChangeWhileItRuns(t *testing.T) {
	m := newMatch(t)
	p := m.join("")
	m.Run(time.Second)
	first := p.round()
	assert.InDelta(t, 300, first.EndsAt.Seconds(), 0.1)
	m.Run(10 * time.Second)
	assert.Equal(t, first, *of[arena.Round](m.World(), all[arena.Round](m.World())[0]))
}

func TestRoundsHaveAWinnerResetTheScoresAndEndWithAResult(t *testing.T) {
	m := newTimedMatch(t, map[string]string{"round": "10s", "rounds": "2"})
	ada, bob := m.join("ada"), m.join("bob")
	bob.kill(ada)
	m.RunUntil(10*time.Second, func() bool { return ada.round().Intermission })
	assert.Equal(t, bob.Player(), ada.round().Winner)

	ada.kill(bob)
	assert.Equal(t, arena.Standing{Player: ada.Player(), Score: arena.Score{Deaths: 1}}, ada.leaders()[1], "an intermission does not count")

	m.RunUntil(10*time.Second, func() bool { return ada.round().Number == 2 })
	assert.Equal(t, []arena.Standing{{Player: 1}, {Player: 2}}, ada.leaders())
	assert.Zero(t, ada.round().Winner)
	bob.kill(ada)
	ada.kill(bob)

	var result netsys.Result
	m.RunUntil(20*time.Second, func() (ended bool) { result, ended = m.Result(); return ended })
	assert.Equal(t, map[string]int64{m.Player(ada.Client).Account(): 1, m.Player(bob.Client).Account(): 2}, result.Scores)
	assert.InDelta(t, 36, m.Now().Seconds(), 0.5)
}

func TestBadParameterSaysWhatToGive(t *testing.T) {
	for _, params := range []map[string]string{{"round": "5"}, {"round": "-1m"}, {"rounds": "many"}, {"rounds": "-1"}, {"detail": "low"}} {
		terms := wire.Terms{Rate: history.Rate{Hz: 20, Every: 1}, MaxPlayers: 2, Params: params}
		_, err := game.New(game.Config{Terms: terms}, func(g *game.Game) { arena.Setup((*netsys.Game)(g)) })
		require.ErrorContains(t, err, "; give a", "%v", params)
	}
}
