package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/cluster/leaderboard"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/ticket"
)

// firstToLeaveWins also scores a team, and something that is too long to be an account.
func firstToLeaveWins(g *netsys.Game) {
	walkers(g)
	g.OnLeave(func(p *netsys.Player) {
		g.End(netsys.Result{Scores: map[string]int64{p.Account(): 5, "red team": 3, strings.Repeat("x", 129): 9}})
	})
}

func TestWithoutRedisTheLeaderboardAddsUpFinishedSessionsInMemory(t *testing.T) {
	r := newRig(t, Config{Setup: firstToLeaveWins})
	board := func() []leaderboard.Row { return fetch[[]leaderboard.Row](r, http.MethodGet, "/leaderboard", "") }
	_, answer := r.request(http.MethodGet, "/leaderboard", "")
	assert.JSONEq(t, "[]", answer)
	r.join("unfinished", "Cy")
	require.NoError(t, r.EndSession(t.Context(), "unfinished", ""))
	require.NoError(t, r.join("cup", "<script>").Close())
	require.NoError(t, r.join("final", "<script>").Close())
	r.until("both have counted", func() bool { return len(board()) == 3 })
	rows := board()
	assert.Equal(t, []leaderboard.Row{
		{Account: "red team", Score: 6}, {Account: rows[1].Account, Name: "<script>", Score: 5}, {Account: rows[2].Account, Name: "<script>", Score: 5},
	}, rows)
	_, answer = r.request(http.MethodGet, "/leaderboard", "")
	assert.NotContains(t, answer, "<")
}

func TestABackendsAccountsAreShownOnlyToTheOperator(t *testing.T) {
	r := newRig(t, Config{TokenKeys: []ticket.Key{{ID: 1, Secret: [32]byte{1}}}, OperatorKey: "0123456789abcdef"})
	assert.Empty(t, fetch[[]leaderboard.Row](r, http.MethodGet, "/leaderboard", ""))
	stranger := &rig{t: t, Server: &Server{http: r.http}}
	status, _ := stranger.request(http.MethodGet, "/leaderboard", "")
	assert.Equal(t, http.StatusUnauthorized, status)
}
