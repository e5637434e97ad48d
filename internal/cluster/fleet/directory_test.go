package fleet

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/testkit/redistest"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
	"github.com/retick/retick/ticket"
)

func TestPlayersWhoAskEitherServerMeet(t *testing.T) {
	t.Parallel()
	r := redistest.Start(t)
	a, b := startNode(t, r, server.Config{MaxPlayers: 2}), startNode(t, r, server.Config{MaxPlayers: 2})
	a.play("cup", "Ada")
	b.play("cup", "Bob").sees(2)
	for _, n := range []*node{a, b} {
		n.lists(listed{"cup", a.addr(), 2, 0})
		assert.Equal(t, n.addr(), n.leadsTo("main"))
		status, answer := n.request(http.MethodPost, "/join", `{"session": "cup"}`)
		assert.Equal(t, http.StatusConflict, status)
		assert.Contains(t, answer, "has its 2 players")
	}
}

func TestANameHasOneOwnerWhenServersRace(t *testing.T) {
	t.Parallel()
	r := redistest.Start(t)
	nodes := []*node{startNode(t, r, server.Config{}), startNode(t, r, server.Config{}), startNode(t, r, server.Config{})}
	var addrs [24][3]string
	var racing sync.WaitGroup
	for name := range addrs {
		for i, n := range nodes {
			racing.Go(func() {
				if session := fmt.Sprint("race-", name); i == 0 && name%2 == 0 && n.StartSession(t.Context(), session, nil) == nil {
					addrs[name][i] = n.addr()
				} else {
					addrs[name][i] = n.leadsTo(session)
				}
			})
		}
	}
	racing.Wait()
	var want []listed
	for name, got := range addrs {
		assert.Equal(t, [3]string{got[0], got[0], got[0]}, got)
		want = append(want, listed{Name: fmt.Sprint("race-", name), Addr: got[0]})
	}
	for _, n := range nodes {
		n.lists(want...)
		assert.Greater(t, n.metric("sessions"), 1.0, "a burst is spread")
		assert.Zero(t, n.metric("directory_disputes_total"))
	}
}

func TestASessionStartsOnTheLeastLoadedServerThatTakesIt(t *testing.T) {
	t.Parallel()
	r, busy, idle := pair(t, server.Config{})
	startNode(t, r, server.Config{MaxSessions: 1}) // the least loaded, but full
	for range 4 {
		busy.play("cup", "")
	}
	idle.lists(listed{"cup", busy.addr(), 4, 0})
	busy.play("final", "")
	busy.lists(listed{"cup", busy.addr(), 4, 0}, listed{"final", idle.addr(), 1, 0})

	go func() { _ = idle.Shutdown(t.Context()) }()
	until(t, "it drains", func() bool { return idle.metric("draining") == 1 })
	assert.Equal(t, busy.addr(), busy.leadsTo("next"))
	assert.Equal(t, busy.addr(), idle.leadsTo("after"), "a server that drains still shows the way")
	_, err := busy.dial(client.Config{Session: "final"})
	assert.Equal(t, client.Draining, refusalOf(t, err).Reason)
}

func TestAFullFleetSaysSo(t *testing.T) {
	t.Parallel()
	status, answer := startNode(t, redistest.Start(t), server.Config{MaxSessions: 1}).request(http.MethodPost, "/join", `{"session": "cup"}`)
	assert.Equal(t, http.StatusServiceUnavailable, status)
	assert.Contains(t, answer, `"reason":"full"`)
}

func TestANameIsFreeOnceItsSessionOrServerHasEnded(t *testing.T) {
	t.Parallel()
	_, a, b := pair(t, server.Config{})
	require.ErrorIs(t, b.StartSession(t.Context(), "cup", nil), server.ErrSessionExists)
	b.lists(listed{"cup", a.addr(), 0, 0})
	require.NoError(t, a.EndSession(t.Context(), "cup", ""))
	b.lists()
	require.NoError(t, b.StartSession(t.Context(), "cup", nil))
	b.stop()
	require.NoError(t, a.StartSession(t.Context(), "cup", nil))
}

func TestASessionIsNotLeftWithAServerThatHasJustDied(t *testing.T) {
	t.Parallel()
	_, a, dead := pair(t, server.Config{})
	dead.fleet.stop() // and it says no goodbye
	dead.fleet.workers.Wait()
	assert.Equal(t, a.addr(), a.leadsTo("final"))
}

func TestOtherGamesAndVersionsDoNotMix(t *testing.T) {
	t.Parallel()
	r := redistest.Start(t)
	otherSchema := func(g *netsys.Game) {
		type honk struct{ Times int8 }
		drifters(g)
		netsys.NewEvent[honk](g)
	}
	for _, n := range []*node{
		startNode(t, r, server.Config{}),
		startNode(t, r, server.Config{Version: "2"}),
		startNode(t, r, server.Config{Setup: otherSchema}),
		startNode(t, r, server.Config{TokenKeys: []ticket.Key{testKey}}),
		startGame(t, r, "other", server.Config{}),
	} {
		require.NoError(t, n.StartSession(t.Context(), "cup", nil))
		assert.Len(t, fetch[[]listed](n, http.MethodGet, "/sessions", ""), 2)
	}
}

func TestAnotherServerGivesTheOwnersPublicAddress(t *testing.T) {
	t.Parallel()
	r := redistest.Start(t)
	host, other := startNode(t, r, server.Config{PublicAddr: "eu1.games.example:7777"}), startNode(t, r, server.Config{})
	require.NoError(t, host.StartSession(t.Context(), "cup", nil))
	assert.Equal(t, "eu1.games.example:7777", other.leadsTo("cup"))
}

func TestJunkInTheDirectoryIsDroppedAndCounted(t *testing.T) {
	t.Parallel()
	r, host, other := pair(t, server.Config{})
	ctx, prefix := t.Context(), host.fleet.prefix
	junk := []string{
		"", "junk", "{}", `{"kind": "invite", "id": "1", "from": "2"}`, `{"kind": "later", "id": "1", "from": "2"}`,
		`{"kind": "reply", "id": "1", "from": "` + strings.Repeat("x", maxLetter) + `"}`,
	}
	for _, message := range junk {
		require.NoError(t, r.Publish(ctx, prefix+"inbox:"+host.fleet.id, message).Err())
	}
	require.NoError(t, r.Publish(ctx, prefix+"inbox:"+host.fleet.id, `{"kind": "invite", "id": "1", "from": "2", "start": true, "guest": {"session": "../x"}}`).Err())
	assert.Equal(t, host.addr(), other.leadsTo("cup"))
	assert.EqualValues(t, len(junk), host.metric("directory_malformed_total"))

	for id, entry := range map[string]string{
		"a": "junk", "b": `{"sessions": [{"name": "x", "players": -1}]}`, "c": `{"sessions": [` + strings.Repeat(" ", maxEntry) + `{"name": "x"}]}`,
	} {
		require.NoError(t, r.Set(ctx, prefix+"server:"+id, entry, 0).Err())
		require.NoError(t, r.Do(ctx, "ZADD", prefix+"servers", "+inf", id).Err())
	}
	other.lists(listed{"cup", host.addr(), 0, 0})
	assert.GreaterOrEqual(t, other.metric("directory_malformed_total"), 3.0)

	require.NoError(t, r.LPush(ctx, prefix+"owner:final", "a list").Err())
	assert.NotEmpty(t, fetch[extension.Invitation](other, http.MethodPost, "/join", `{"session": "final"}`).Token)
	assert.True(t, other.fleet.up.Load())
}
