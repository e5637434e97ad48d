package fleet

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/redistest"
	"github.com/retick/retick/server"
)

func TestJoinsAndRelaysFollowAFailoverBehindOneAddress(t *testing.T) {
	t.Parallel()
	r := redistest.StartReplicated(t)
	host, other := startNode(t, r, server.Config{}), startNode(t, r, server.Config{})
	require.NoError(t, host.StartSession(t.Context(), "cup", nil))
	player, spectator := other.play("cup", "Ada"), other.watchCup()
	for players := 2; players <= 3; players++ {
		host.fillPool()
		other.fillPool()
		r.Failover()
		until(t, "the subscriptions have moved", func() bool {
			return len(r.Replica.PubSubChannels(t.Context(), "*").Val()) == 0 &&
				len(r.Primary.PubSubChannels(t.Context(), "*:inbox:*").Val()) == 2 && len(r.Primary.PubSubChannels(t.Context(), "*:stream:*").Val()) == 1
		})
		until(t, "the metric is back", func() bool { return host.metric("redis_up")+other.metric("redis_up") == 2 })
		other.play("cup", "Bob")
		spectator.sees(players)
		other.lists(listed{"cup", host.addr(), players, 1})
	}
	player.goesOn()
	spectator.goesOn()
}

func TestAServerThatCannotSubscribeSaysSo(t *testing.T) {
	t.Parallel()
	r, host, other := pair(t, server.Config{})
	require.NoError(t, r.Do(t.Context(), "ACL", "SETUSER", "default", "-subscribe").Err())
	require.NoError(t, r.ClientKillByFilter(t.Context(), "TYPE", "pubsub").Err())
	until(t, "the metric shows it", func() bool { return host.metric("redis_up") == 0 })
	require.NoError(t, r.Do(t.Context(), "ACL", "SETUSER", "default", "+subscribe").Err())
	until(t, "the metric is back", func() bool { return host.metric("redis_up") == 1 })
	assert.Contains(t, host.log.String(), "a subscription is lost")
	assert.Equal(t, host.addr(), other.leadsTo("cup"))
}

// Redis does not count a listener at a replica, so a server that seems deaf may have heard the question.
func TestANameThatItsServerHasTakenIsNotWithdrawn(t *testing.T) {
	t.Parallel()
	_, asker, idle := pair(t, server.Config{})
	idle.lists(listed{"cup", asker.addr(), 0, 0})
	state, owner, err := asker.fleet.locate(t.Context(), "final", true)
	require.NoError(t, err)
	require.Equal(t, []string{placed, idle.fleet.id}, []string{state, owner})
	require.NoError(t, idle.StartSession(t.Context(), "final", nil))
	require.NoError(t, asker.fleet.run(t.Context(), withdrawScript, "final", owner).Err())
	assert.ErrorIs(t, asker.StartSession(t.Context(), "final", nil), server.ErrSessionExists)
}
