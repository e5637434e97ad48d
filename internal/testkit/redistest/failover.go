package redistest

import (
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Replicated is a primary and its replica behind one address, as a managed service has them. The address leads
// each new connection to the primary, and leaves open ones where they are.
type Replicated struct {
	Primary, Replica *Redis
	listener         net.Listener
	target           atomic.Pointer[Redis]
}

// StartReplicated returns once the replica follows the primary.
func StartReplicated(t *testing.T) *Replicated {
	t.Helper()
	flags := []string{"--masterauth", Password, "--repl-diskless-sync-delay", "0"}
	r := &Replicated{Primary: Start(t, flags...), Replica: Start(t, flags...)}
	host, port, _ := net.SplitHostPort(r.Primary.Options().Addr)
	require.NoError(t, r.Replica.Do(t.Context(), "REPLICAOF", host, port).Err())
	r.awaitReplica()
	r.target.Store(r.Primary)

	var err error
	r.listener, err = net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var forwarding sync.WaitGroup
	forwarding.Go(func() {
		for client, err := r.listener.Accept(); err == nil; client, err = r.listener.Accept() {
			forwarding.Go(func() { forward(client, r.target.Load().Options().Addr) })
		}
	})
	t.Cleanup(func() {
		_ = r.listener.Close()
		r.Primary.Kill()
		r.Replica.Kill()
		forwarding.Wait()
	})
	return r
}

// URL is that of the one address.
func (r *Replicated) URL() string { return "redis://:" + Password + "@" + r.listener.Addr().String() }

// Failover has the two change roles, and then moves the address.
func (r *Replicated) Failover() {
	t := r.Primary.t
	t.Helper()
	require.NoError(t, r.Primary.Do(t.Context(), "FAILOVER").Err())
	r.Primary, r.Replica = r.Replica, r.Primary
	r.Primary.awaitInfo("role:master")
	r.target.Store(r.Primary)
	r.awaitReplica()
}

func (r *Replicated) awaitReplica() {
	r.Replica.awaitInfo("master_link_status:up")
	r.Primary.awaitInfo("state=online")
}

func (r *Redis) awaitInfo(want string) {
	r.t.Helper()
	require.Eventually(r.t, func() bool {
		return strings.Contains(r.Info(r.t.Context(), "replication").Val(), want)
	}, 30*time.Second, 5*time.Millisecond, want)
}

// forward returns when either side has hung up.
func forward(client net.Conn, to string) {
	server, err := net.Dial("tcp", to)
	if err != nil {
		_ = client.Close()
		return
	}
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	var asking sync.WaitGroup
	asking.Go(func() { pipe(server, client) })
	pipe(client, server)
	asking.Wait()
}
