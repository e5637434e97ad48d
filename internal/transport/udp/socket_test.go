package udp

import (
	"bytes"
	"log/slog"
	"net"
	"net/netip"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/retick/retick/internal/testkit/logtest"
	"github.com/retick/retick/internal/transport/link"
)

// patience only keeps a broken test from hanging.
const patience = 30 * time.Second

func TestMain(m *testing.M) {
	// gnet's worker pool starts goroutines when it is imported.
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent())
}

type arrival struct {
	from     netip.AddrPort
	datagram string
}

func listen(t *testing.T, config Config) (*Socket, <-chan arrival) {
	t.Helper()
	arrivals := make(chan arrival, 16)
	if config.Addr == "" {
		config.Addr = "127.0.0.1:0"
	}
	config.Receive = func(from link.Addr, datagram []byte) {
		if string(datagram) == "panic" {
			panic("bad datagram")
		}
		arrivals <- arrival{from.AddrPort, string(datagram)}
	}
	socket, err := Listen(config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	return socket, arrivals
}

func await[T any](t *testing.T, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(patience):
		require.FailNow(t, "nothing came")
	}
	return value
}

type client struct {
	t    *testing.T
	conn *net.UDPConn
	addr link.Addr
}

func newClient(t *testing.T, host string) client {
	t.Helper()
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.ParseIP(host)})
	if err != nil && host == "::1" {
		t.Skip("this machine has no IPv6 loopback")
	}
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(patience)))
	return client{t, conn, link.Addr{AddrPort: addrPortOf(conn.LocalAddr())}}
}

func (c client) send(to *Socket, datagram string) {
	_, err := c.conn.WriteToUDPAddrPort([]byte(datagram), netip.AddrPortFrom(c.addr.Addr(), to.Addr().Port()))
	require.NoError(c.t, err)
}

func (c client) read() string {
	buffer := make([]byte, 2048)
	n, err := c.conn.Read(buffer)
	require.NoError(c.t, err)
	return string(buffer[:n])
}

func TestDatagramsGoBothWaysInEveryFamily(t *testing.T) {
	for name, c := range map[string]struct{ listen, client string }{
		"IPv4": {"127.0.0.1:0", "127.0.0.1"},
		"IPv6": {"[::1]:0", "::1"},
	} {
		t.Run(name, func(t *testing.T) {
			client := newClient(t, c.client)
			socket, arrivals := listen(t, Config{Addr: c.listen})
			for _, datagram := range []string{"up", ""} {
				client.send(socket, datagram)
				assert.Equal(t, arrival{client.addr.AddrPort, datagram}, await(t, arrivals))
			}
			socket.SendTo(client.addr, []byte("alone"))
			assert.Equal(t, "alone", client.read())

			var batch link.Batch
			batch.Add(client.addr, []byte("batched"))
			socket.NewSender().Send(&batch)
			assert.Equal(t, "batched", client.read())
			assert.Zero(t, socket.SendErrors())
		})
	}
}

func TestOversizedDatagramIsCutOffAndEndsNothing(t *testing.T) {
	socket, arrivals := listen(t, Config{})
	client := newClient(t, "127.0.0.1")
	client.send(socket, string(make([]byte, 4*MaxReceived)))
	assert.Len(t, await(t, arrivals).datagram, MaxReceived)
	client.send(socket, "after")
	assert.Equal(t, "after", await(t, arrivals).datagram)
}

func TestWildcardsAreSpelledForTheRightFamily(t *testing.T) {
	assert.Equal(t, "udp://:7", engineAddr(netip.MustParseAddrPort("[::]:7")))
	assert.Equal(t, "udp4://0.0.0.0:7", engineAddr(netip.MustParseAddrPort("0.0.0.0:7")))
}

func TestBatchLongerThanOneSystemCallArrivesInOrder(t *testing.T) {
	socket, _ := listen(t, Config{})
	client := newClient(t, "127.0.0.1")
	var batch link.Batch
	for i := range 130 {
		batch.Add(client.addr, []byte{byte(i)})
	}
	socket.NewSender().Send(&batch)
	for i := range 130 {
		require.Equal(t, string([]byte{byte(i)}), client.read())
	}
}

func TestFailingDatagramDoesNotDropTheRestOfTheBatch(t *testing.T) {
	socket, _ := listen(t, Config{})
	client := newClient(t, "127.0.0.1")
	var batch link.Batch
	batch.Add(client.addr, []byte("first"))
	batch.Add(client.addr, make([]byte, 1<<16)) // the kernel refuses this one
	batch.Add(link.Addr{}, []byte("no address"))
	batch.Add(link.Addr{AddrPort: netip.AddrPortFrom(netip.IPv6Loopback(), client.addr.Port())}, []byte("other family"))
	batch.Add(link.Addr{AddrPort: client.addr.AddrPort, Stream: 1}, []byte("other transport"))
	batch.Add(client.addr, []byte("last"))
	socket.NewSender().Send(&batch)
	assert.Equal(t, "first", client.read())
	assert.Equal(t, "last", client.read())
	assert.EqualValues(t, 3, socket.SendErrors())
}

func TestSendingABatchDoesNotAllocate(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only sendmmsg is free of allocation")
	}
	socket, _ := listen(t, Config{})
	var batch link.Batch
	batch.Add(newClient(t, "127.0.0.1").addr, []byte("x"))
	sender := socket.NewSender()
	assert.Zero(t, testing.AllocsPerRun(50, func() { sender.Send(&batch) }))
}

func TestPortInUseIsRefusedUntilClose(t *testing.T) {
	first, _ := listen(t, Config{})
	_, err := Listen(Config{Addr: first.Addr().String(), Receive: func(link.Addr, []byte) {}})
	require.ErrorContains(t, err, "is in use")

	require.NoError(t, first.Close())
	require.NoError(t, first.Close())
	second, _ := listen(t, Config{Addr: first.Addr().String()})
	assert.Equal(t, first.Addr(), second.Addr())
}

func TestBadConfigIsNamed(t *testing.T) {
	_, err := Listen(Config{Addr: "127.0.0.1", Receive: func(link.Addr, []byte) {}})
	assert.ErrorContains(t, err, "missing port")
	_, err = Listen(Config{Addr: "127.0.0.1:0"})
	assert.ErrorContains(t, err, "Receive")
}

func TestAPanicInReceiveIsLoggedAndSurvived(t *testing.T) {
	var log logtest.Buffer
	socket, arrivals := listen(t, Config{Logger: log.Logger(slog.LevelInfo)})
	client := newClient(t, "127.0.0.1")
	client.send(socket, "panic")
	client.send(socket, "after")
	assert.Equal(t, "after", await(t, arrivals).datagram)
	require.NoError(t, socket.Close())
	assert.Contains(t, log.String(), "bad datagram")
	assert.NotContains(t, log.String(), "Launching")
}

func TestClampedBufferIsReported(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows grants any size")
	}
	socket, _ := listen(t, Config{})
	var log bytes.Buffer
	growBuffers(socket.fd, 1<<30, slog.New(slog.NewTextHandler(&log, nil)))
	assert.Contains(t, log.String(), "limits UDP buffers")
}

func TestEngineThatDiesIsReported(t *testing.T) {
	socket, _ := listen(t, Config{})
	select {
	case <-socket.Done():
		require.Fail(t, "the socket stopped too soon")
	default:
	}
	socket.stop()
	await(t, socket.Done())
	assert.ErrorContains(t, socket.Close(), "stopped")
	assert.Error(t, socket.Close())
}

func TestSendersSurviveAConcurrentClose(t *testing.T) {
	socket, _ := listen(t, Config{})
	client := newClient(t, "127.0.0.1")
	var senders sync.WaitGroup
	for range 4 {
		senders.Go(func() {
			var batch link.Batch
			batch.Add(client.addr, []byte("x"))
			for sender := socket.NewSender(); socket.SendErrors() < 100; {
				sender.Send(&batch)
				socket.SendTo(client.addr, []byte("x"))
			}
		})
	}
	client.read()
	require.NoError(t, socket.Close())
	senders.Wait()
}
