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
)

// Password is every test server's.
const Password = "open-sesame-4711"

// A Redis is a client of a server that ends with the test.
type Redis struct {
	*redis.Client
	t       *testing.T
	addr    string
	process *exec.Cmd
}

// Start skips the test where there is no redis-server, or fails it in CI.
func Start(t *testing.T) *Redis {
	t.Helper()
	if _, err := exec.LookPath("redis-server"); err != nil {
		require.NotEqual(t, "true", os.Getenv("CI"), "CI must have redis-server")
		t.Skip("redis-server is missing: install it")
	}
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	r := &Redis{t: t, addr: probe.Addr().String()}
	require.NoError(t, probe.Close())
	r.Client = redis.NewClient(&redis.Options{Addr: r.addr, Password: Password, Protocol: 2, DialerRetries: 1})
	t.Cleanup(func() {
		_ = r.Close()
		r.Kill()
	})
	r.Restart()
	return r
}

// Quiet keeps the client library's own log out of the tests' output. Call it before any test runs.
func Quiet() { logging.Disable() }

// URL holds the password.
func (r *Redis) URL() string { return "redis://:" + Password + "@" + r.addr }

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
	_, port, _ := net.SplitHostPort(r.addr)
	r.process = exec.Command("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--requirepass", Password)
	r.process.Dir = r.t.TempDir()
	require.NoError(r.t, r.process.Start())
	require.Eventually(r.t, func() bool { return r.Ping(r.t.Context()).Err() == nil }, 20*time.Second, 10*time.Millisecond)
}
