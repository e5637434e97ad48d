package browser

import (
	"context"
	"crypto/tls"
	"testing"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWebTransportAnnouncesItsFlowControlLimits(t *testing.T) {
	listener, err := newRig(t, nil).ListenWebTransport("127.0.0.1:0", &SelfSigned{})
	require.NoError(t, err)
	defer listener.Close()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	conn, err := quic.DialAddr(ctx, listener.Addr().String(), &tls.Config{InsecureSkipVerify: true, NextProtos: []string{http3.NextProtoH3}},
		&quic.Config{EnableDatagrams: true, EnableStreamResetPartialDelivery: true})
	require.NoError(t, err)
	defer func() { _ = conn.CloseWithError(0, "") }()
	client := (&http3.Transport{EnableDatagrams: true}).NewClientConn(conn)
	select {
	case <-client.ReceivedSettings():
	case <-ctx.Done():
		require.FailNow(t, "no settings came")
	}
	for name, id := range map[string]uint64{"DATA": 0x2b61, "STREAMS_UNI": 0x2b64, "STREAMS_BIDI": 0x2b65} {
		assert.Positive(t, client.Settings().Other[id], "SETTINGS_WT_INITIAL_MAX_"+name)
	}
}
