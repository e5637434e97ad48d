package redistest

import (
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/certtest"
)

// Password is every test server's.
const Password = "open-sesame-4711"

// A Redis is a client of a server that ends with the test.
type Redis struct {
	*redis.Client
	t       *testing.T
	url     string
	flags   []string
	process *exec.Cmd
}

// Start skips the test where there is no redis-server, or fails it in CI. The flags are the server's.
func Start(t *testing.T, flags ...string) *Redis {
	t.Helper()
	port := freePort(t)
	return start(t, "redis://:"+Password+"@127.0.0.1:"+port, append([]string{"--port", port}, flags...))
}

// StartTLS is Start for a server that speaks only TLS. No authority has signed its certificate, so its URL has
// the option skip_verify.
func StartTLS(t *testing.T, flags ...string) *Redis {
	t.Helper()
	port, c := freePort(t), certtest.New(t)
	return start(t, "rediss://:"+Password+"@127.0.0.1:"+port+"?skip_verify=true", append([]string{
		"--port", "0", "--tls-port", port, "--tls-cert-file", c.CertFile, "--tls-key-file", c.KeyFile, "--tls-auth-clients", "no",
	}, flags...))
}

// StartCluster is Start for the only node of a Redis Cluster.
func StartCluster(t *testing.T) *Redis {
	t.Helper()
	r := Start(t, "--cluster-enabled", "yes", "--cluster-port", freePort(t))
	require.NoError(t, r.Do(t.Context(), "CLUSTER", "ADDSLOTSRANGE", 0, 16383).Err())
	return r
}

func start(t *testing.T, url string, flags []string) *Redis {
	t.Helper()
	if _, err := exec.LookPath("redis-server"); err != nil {
		require.NotEqual(t, "true", os.Getenv("CI"), "CI must have redis-server")
		t.Skip("redis-server is missing: install it")
	}
	options, err := redis.ParseURL(url)
	require.NoError(t, err)
	options.Protocol, options.DialerRetries = 2, 1
	r := &Redis{Client: redis.NewClient(options), t: t, url: url, flags: flags}
	t.Cleanup(func() {
		_ = r.Close()
		r.Kill()
	})
	r.Restart()
	return r
}

func freePort(t *testing.T) string {
	t.Helper()
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, probe.Close())
	_, port, _ := net.SplitHostPort(probe.Addr().String())
	return port
}

// Quiet keeps the client library's own log out of the tests' output. Call it before any test runs.
func Quiet() { logging.Disable() }

// URL holds the password.
func (r *Redis) URL() string { return r.url }

// Kill stops the server with no warning.
func (r *Redis) Kill() {
	if r.process != nil {
		_ = r.process.Process.Kill()
		_ = r.process.Wait()
		r.process = nil
	}
}

// Restart leaves an empty server at the same address.
func (r *Redis) Restart() {
	r.t.Helper()
	r.Kill()
	r.process = exec.Command("redis-server", append([]string{"--bind", "127.0.0.1", "--save", "", "--requirepass", Password}, r.flags...)...)
	r.process.Dir = r.t.TempDir()
	require.NoError(r.t, r.process.Start())
	require.Eventually(r.t, func() bool { return r.Ping(r.t.Context()).Err() == nil }, 20*time.Second, 10*time.Millisecond)
}
