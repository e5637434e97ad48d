package fleet

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
)

func TestARelayShowsAnInputOnlySessionInSnapshots(t *testing.T) {
	t.Parallel()
	setup := func(g *netsys.Game) {
		drifters(g)
		g.SetSync(netsys.Sync{Mode: netsys.Lockstep})
	}
	_, host, other := pair(t, server.Config{Setup: setup})
	join := func(n *node, spectate bool) *visitor {
		c, err := client.Dial(t.Context(), n.URL(), client.Config{Setup: setup, Session: "cup", Spectate: spectate})
		require.NoError(t, err)
		return visit(t, c)
	}
	for _, v := range []*visitor{join(host, false), join(host, true), join(other, true)} {
		v.sees(1)
		v.goesOn()
	}
	assert.EqualValues(t, 2, host.metric("states_sent_total"))
}
