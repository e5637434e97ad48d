package fleet

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/cluster/leaderboard"
	"github.com/retick/retick/internal/testkit/redistest"
	"github.com/retick/retick/server"
	"github.com/retick/retick/ticket"
)

func (n *node) board() []leaderboard.Row {
	return fetch[[]leaderboard.Row](n, http.MethodGet, "/leaderboard", "")
}

func TestAResultWaitsOutAnOutageAndIsServedByEveryServer(t *testing.T) {
	t.Parallel()
	const name = "<b>\"Ada\"\r\n\x1b"
	r, host, other := pair(t, server.Config{})
	player := host.play("cup", name)
	assert.Empty(t, host.board())
	r.Kill()
	require.NoError(t, host.Post("cup", finish{7}))
	assert.Equal(t, "the match is over", player.closedFor().Detail)
	until(t, "it has been tried", func() bool { return strings.Contains(host.log.String(), "a result waits") })
	assert.Empty(t, host.board(), "the last that was read")
	status, _ := other.request(http.MethodGet, "/leaderboard", "")
	assert.Equal(t, http.StatusServiceUnavailable, status)

	r.Restart()
	for _, n := range []*node{host, other, startNode(t, r, server.Config{Version: "2"})} {
		n.awaitRedis(true)
		until(t, "it is shown", func() bool {
			_, answer := n.request(http.MethodGet, "/leaderboard", "")
			return strings.Contains(answer, "guest-")
		})
		rows := n.board()
		assert.Equal(t, []leaderboard.Row{{Account: rows[0].Account, Name: name, Score: 7}}, rows)
	}
	assert.Empty(t, startNode(t, r, server.Config{TokenKeys: []ticket.Key{testKey}}).board())
	assert.Empty(t, startGame(t, r, "other", server.Config{}).board())
}

func TestAResultThatIsSentAgainCountsOnce(t *testing.T) {
	t.Parallel()
	n := startNode(t, redistest.Start(t), server.Config{})
	first := result{"first", time.Now(), []leaderboard.Row{{Account: "ada", Score: 3}}}
	for _, r := range []result{first, first, {"second", first.at, first.rows}, first} {
		require.NoError(t, n.fleet.sendResult(r))
	}
	assert.Equal(t, []leaderboard.Row{{Account: "ada", Score: 6}}, n.board())
}

func TestRedisAndMemoryKeepTheSameBoard(t *testing.T) {
	t.Parallel()
	n, memory := startNode(t, redistest.Start(t), server.Config{}), &leaderboard.Memory{}
	for round := range 3 {
		rows := []leaderboard.Row{{Account: "most", Score: math.MaxInt64}, {Account: "least", Score: math.MinInt64}, {Account: "named", Name: "é", Score: 50}}
		for i := range 2 * leaderboard.Shown {
			rows = append(rows, leaderboard.Row{Account: fmt.Sprint("user-", i), Score: int64(i*round%7 - 3)})
		}
		memory.Add(rows)
		require.NoError(t, n.fleet.sendResult(result{fmt.Sprint(round), time.Now(), rows}))
	}
	want, _ := memory.Top()
	require.Len(t, want, leaderboard.Shown)
	assert.Equal(t, []leaderboard.Row{{Account: "most", Score: leaderboard.MaxScore}, {Account: "named", Name: "é", Score: 150}}, want[:2])
	assert.Equal(t, want, n.board())
}

func TestClosingSendsTheLastResultsOrLogsThem(t *testing.T) {
	t.Parallel()
	r, a, b := pair(t, server.Config{})
	a.fleet.Add([]leaderboard.Row{{Account: "ada", Score: 3}})
	a.stop()
	assert.Len(t, b.board(), 1)
	r.Kill()
	b.fleet.Add([]leaderboard.Row{{Account: "bob", Name: "x\nlevel=ERROR", Score: 4}})
	b.stop()
	assert.Regexp(t, `may not have reached the leaderboard.*bob.*Score:4`, b.log.String())
}
