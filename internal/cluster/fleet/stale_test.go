package fleet

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/redistest"
	"github.com/retick/retick/server"
)

// fillPool leaves every connection of the pool open and idle, as a burst of joins does.
func (n *node) fillPool() {
	var waiting sync.WaitGroup
	for range poolSize {
		waiting.Go(func() { _ = n.fleet.redis.Do(n.t.Context(), "BLPOP", "nothing", 0.2).Err() })
	}
	waiting.Wait()
}

// hostEach starts sessions that no other server has heard of.
func (n *node) hostEach(count int) (sessions []listed) {
	for i := range count {
		sessions = append(sessions, listed{Name: fmt.Sprint("cup-", i), Addr: n.addr()})
		require.NoError(n.t, n.StartSession(n.t.Context(), sessions[i].Name, nil))
	}
	return sessions
}

// findsEach asks for all the sessions at once.
func (n *node) findsEach(sessions []listed) {
	var asking sync.WaitGroup
	for _, s := range sessions {
		asking.Go(func() { assert.Equal(n.t, s.Addr, n.leadsTo(s.Name), s.Name) })
	}
	asking.Wait()
	n.lists(sessions...)
}

func TestTLSConnectionsThatRedisClosedAsIdleAreNoOutage(t *testing.T) {
	t.Parallel()
	r := redistest.StartTLS(t, "--timeout", "1")
	host, other := startNode(t, r, server.Config{}), startNode(t, r, server.Config{})
	sessions := host.hostEach(poolSize)
	other.fillPool()
	until(t, "Redis has closed the idle ones", func() bool { return !strings.Contains(r.ClientList(t.Context()).Val(), "cmd=blpop") })
	require.NoError(t, r.ClientKillByFilter(t.Context(), "TYPE", "normal").Err()) // and the heartbeat's too
	other.findsEach(sessions)
	for _, n := range []*node{host, other} {
		assert.NotRegexp(t, "EOF|reset by peer|broken pipe|Redis does not answer", n.log.String())
	}
}

func TestACommandThatFailsWhileTheHeartbeatWorksStartsNoSecondSession(t *testing.T) {
	t.Parallel()
	r, host, other := pair(t, server.Config{})
	require.NoError(t, r.Do(t.Context(), "ACL", "SETUSER", "default", "-publish").Err())
	addr := make(chan string, 1)
	go func() { addr <- other.leadsTo("cup") }()
	until(t, "the question has failed", func() bool { return other.metric("redis_errors_total") > 0 })
	require.NoError(t, r.Do(t.Context(), "ACL", "SETUSER", "default", "+publish").Err())
	assert.Equal(t, host.addr(), <-addr)
}
