package dial

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// On Linux, a datagram over loopback has arrived by the time that the write returns.
func TestPolledSocketThatFellBehindKeepsTheNewest(t *testing.T) {
	far, addr := farEnd(t)
	s, err := openPolled(addr, clock{time.Now()})
	require.NoError(t, err)
	defer func() { assert.NoError(t, s.close()) }()
	for _, frame := range []struct{ sent, taken string }{{"ab", "ab"}, {"", ""}, {"cdefghi", "ghi"}, {"j", "j"}} {
		for _, letter := range []byte(frame.sent) {
			_, err := far.WriteToUDPAddrPort([]byte{letter}, s.udp.Addr)
			require.NoError(t, err)
		}
		var taken []byte
		for p := (packet{}); s.take(&p); {
			taken = append(taken, p.bytes...)
		}
		assert.Equal(t, frame.taken, string(taken))
	}
}

func TestPolledSocketTimesADatagramByItsArrivalAndNotByTheFrame(t *testing.T) {
	far, addr := farEnd(t)
	s, err := openPolled(addr, clock{time.Now()})
	require.NoError(t, err)
	defer func() { assert.NoError(t, s.close()) }()
	// The kernel begins to stamp a little after it is first asked to, and until then gives the time of the read.
	require.Eventually(t, func() bool {
		_, err := far.WriteToUDPAddrPort([]byte("a"), s.udp.Addr)
		require.NoError(t, err)
		sent := s.now()
		time.Sleep(20 * time.Millisecond)
		var p packet
		for s.take(&p) {
		}
		return p.arrival > 0 && p.arrival <= sent
	}, 20*time.Second, time.Millisecond)
}
