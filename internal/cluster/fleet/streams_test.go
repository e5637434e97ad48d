package fleet

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/cluster/relay"
	"github.com/retick/retick/internal/testkit/redistest"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
	"github.com/retick/retick/ticket"
)

var testKey = ticket.Key{ID: 1, Secret: [32]byte{1}}

func streamOf(t *testing.T, r *redistest.Redis) string {
	t.Helper()
	channels := r.PubSubChannels(t.Context(), "*:stream:*").Val()
	require.Len(t, channels, 1)
	return channels[0]
}

func TestTheHostDoesNoMoreForARelaysManySpectatorsThanForOne(t *testing.T) {
	t.Parallel()
	var config server.Config
	var ticks, mostSent atomic.Int64
	extension.Of(&config).OnTick(func(tick extension.Tick) {
		if tick.Session == "cup" {
			ticks.Add(1)
			mostSent.Store(max(mostSent.Load(), int64(tick.Batch.Len())))
		}
	})
	r, host, other := pair(t, config)
	host.play("cup", "Ada").goesOn()
	assert.Zero(t, host.metric("relay_published_total"), "nothing goes out until someone asks")

	var spectators []*visitor
	for range 6 {
		spectators = append(spectators, other.watchCup())
	}
	for _, v := range spectators {
		v.sees(1)
	}
	host.lists(listed{"cup", host.addr(), 1, 6})
	assert.EqualValues(t, 6, other.metric("spectators"))
	assert.EqualValues(t, 1, other.metric("relays"))
	assert.EqualValues(t, 1, host.metric("connections"))
	assert.EqualValues(t, 1, mostSent.Load(), "the host sends only to its player")
	assert.LessOrEqual(t, host.metric("relay_published_total"), float64(ticks.Load()))
	stream := streamOf(t, r)
	assert.EqualValues(t, 1, r.PubSubNumSub(t.Context(), stream).Val()[stream])

	assert.Equal(t, host.addr(), fetch[extension.Invitation](host, http.MethodPost, "/join", `{"session": "cup", "role": "spectator"}`).Addr)
}

func TestMalformedMessagesOnTheChannelAreDroppedAndCounted(t *testing.T) {
	t.Parallel()
	r, host, other := pair(t, server.Config{})
	host.play("cup", "Ada")
	spectator, stream := other.watchCup(), streamOf(t, r)
	tap := r.Subscribe(t.Context(), stream)
	genuine, err := tap.ReceiveMessage(t.Context())
	require.NoError(t, err)
	require.NoError(t, tap.Close())
	junk := []string{"", "junk", genuine.Payload, genuine.Payload[1:], strings.Repeat("\x01", relay.MaxMessage+100)}
	for _, message := range junk {
		require.NoError(t, r.Publish(t.Context(), stream, message).Err())
	}
	until(t, "all are counted", func() bool { return other.metric("relay_malformed_total") == float64(len(junk)) })
	spectator.goesOn()
}

func TestARelaysSpectatorsSeeTheEndOfTheMatch(t *testing.T) {
	t.Parallel()
	_, host, other := pair(t, server.Config{})
	player, spectator := host.play("cup", "Ada"), other.watchCup()
	id := read(player, (*client.Client).Player)
	until(t, "it follows the player", func() bool {
		return read(spectator, func(c *client.Client) bool {
			c.Follow(id)
			return c.Followed() != 0
		})
	})
	require.NoError(t, host.Post("cup", finish{7}))
	assert.Equal(t, "the match is over", spectator.closedFor().Detail)
	assert.Equal(t, []finish{{7}}, read(spectator, func(*client.Client) []finish { return spectator.finishes }))

	// The name then starts another session, with another stream.
	host.lists()
	host.play("cup", "Bob")
	other.watchCup().sees(1)
}

func TestARelayEndsWhenItsHostIsGone(t *testing.T) {
	t.Parallel()
	_, host, other := pair(t, server.Config{})
	spectator := other.watchCup()
	host.fleet.stop() // and it says no goodbye
	assert.Equal(t, "the relay has lost the session's host", spectator.closedFor().Detail)
	other.lists()
}

func TestARelayThatNobodyWatchesEnds(t *testing.T) {
	t.Parallel()
	r := redistest.Start(t)
	host, other := startNode(t, r, server.Config{}), startNode(t, r, server.Config{SessionIdle: 200 * time.Millisecond})
	require.NoError(t, host.StartSession(t.Context(), "cup", nil))
	assert.Equal(t, other.addr(), fetch[extension.Invitation](other, http.MethodPost, "/join", `{"session": "cup", "role": "spectator"}`).Addr)
	until(t, "it has unsubscribed", func() bool { return len(r.PubSubChannels(t.Context(), "*:stream:*").Val()) == 0 })
	assert.Zero(t, other.metric("relays"))
}

func TestASessionThatTakesNoSpectatorsIsNotRelayed(t *testing.T) {
	t.Parallel()
	r := redistest.Start(t)
	host, other := startNode(t, r, server.Config{MaxSpectators: -1}), startNode(t, r, server.Config{})
	require.NoError(t, host.StartSession(t.Context(), "cup", nil))
	_, err := other.dial(client.Config{Session: "cup", Spectate: true})
	assert.Equal(t, client.Full, refusalOf(t, err).Reason)
}

func TestABackendsTicketWatchesAtAnyServerAndPlaysOnlyAtTheHost(t *testing.T) {
	t.Parallel()
	_, host, other := pair(t, server.Config{TokenKeys: []ticket.Key{testKey}})
	dial := func(n *node, claims ticket.Claims) (*client.Client, error) {
		claims.Account = "user-1815"
		issued, err := ticket.Issue(testKey, n.addr(), claims)
		if err != nil {
			return nil, err
		}
		return client.DialTicket(t.Context(), issued, client.Config{Setup: drifters})
	}
	missing := make(chan error, 1)
	go func() {
		_, err := dial(other, ticket.Claims{Session: "final", Spectator: true})
		missing <- err
	}()
	c, err := dial(host, ticket.Claims{Session: "cup"})
	require.NoError(t, err)
	visit(t, c)
	c, err = dial(other, ticket.Claims{Session: "cup", Spectator: true})
	require.NoError(t, err)
	visit(t, c).sees(1)

	_, err = dial(other, ticket.Claims{Session: "cup"})
	assert.Equal(t, client.NoSession, refusalOf(t, err).Reason, "a relay admits no player")
	assert.Equal(t, client.NoSession, refusalOf(t, <-missing).Reason, "a ticket starts no session")
	other.lists(listed{"cup", host.addr(), 1, 1})
}

func TestASpectatorWhoCameTooEarlyKeepsNoLaterOneOut(t *testing.T) {
	t.Parallel()
	r, config := redistest.Start(t), server.Config{TokenKeys: []ticket.Key{testKey}}
	host, other := startNode(t, r, config), startNode(t, r, config)
	watch := func(account string) (*client.Client, error) {
		issued, err := ticket.Issue(testKey, other.addr(), ticket.Claims{Account: account, Session: "cup", Spectator: true})
		require.NoError(t, err)
		return client.DialTicket(t.Context(), issued, client.Config{Setup: drifters})
	}
	_, err := watch("user-1815")
	require.Equal(t, client.NoSession, refusalOf(t, err).Reason)
	require.NoError(t, host.StartSession(t.Context(), "cup", nil))
	for _, account := range []string{"user-1912", "user-1815"} {
		c, err := watch(account)
		require.NoError(t, err, account)
		visit(t, c).goesOn()
	}
}

func TestARelayOfAnotherBuildSaysSo(t *testing.T) {
	t.Parallel()
	r, keys := redistest.Start(t), []ticket.Key{testKey}
	host, other := startNode(t, r, server.Config{TokenKeys: keys}), startNode(t, r, server.Config{TokenKeys: keys, Setup: func(g *netsys.Game) {
		type honk struct{ Times int8 }
		if drifters(g); g.Param("mode") == "race" {
			netsys.NewEvent[honk](g)
		}
	}})
	require.NoError(t, host.StartSession(t.Context(), "cup", map[string]string{"mode": "race"}))
	issued, err := ticket.Issue(testKey, other.addr(), ticket.Claims{Account: "user-1815", Session: "cup", Spectator: true})
	require.NoError(t, err)
	_, err = client.DialTicket(t.Context(), issued, client.Config{Setup: drifters})
	assert.Contains(t, refusalOf(t, err).Detail, "another build")
}
