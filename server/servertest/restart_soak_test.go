package servertest_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/testkit/depot"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// TestSoakWithListsAndRestarts is the soak for the depot, in each mode by turns. Lists, maps and levels keep changing while
// the links misbehave and the server restarts. In the end every client must hold just what it may see.
func TestSoakWithListsAndRestarts(t *testing.T) {
	const busyTicks = 600
	const blobBeforeItsEntity = 25
	forEachSeed(t, []uint64{blobBeforeItsEntity}, func(t *testing.T, seed uint64) *servertest.Server {
		luck, mode := chance{rand.New(rand.NewPCG(seed, 3))}, netsys.SyncMode(seed%4)
		config, inputsOnly := servertest.Config{Seed: seed, SnapshotEvery: 1 + int(seed/4%2)}, mode == netsys.Rollback || mode == netsys.Lockstep
		if inputsOnly {
			config.Params = map[string]string{"sync": "inputs"}
		}
		config.Setup = func(g *netsys.Game) {
			depot.Setup(func(t netsys.Tick) bool { return t.Number < busyTicks })(g)
			if g.SetSync(netsys.Sync{Mode: mode}); mode == netsys.SharedPrediction {
				netsys.PredictAll[depot.Left](g)
			}
		}
		s := servertest.NewAdjusted(t, config, saving)
		var clients [4]*servertest.Client
		// A client that is new, or has been away for too long, joins. So all are there in the end.
		fill := func(over func() servertest.Link) {
			for i, c := range clients {
				if c == nil || c.Status() == client.Closed {
					clients[i] = s.Connect(servertest.ClientConfig{Account: fmt.Sprint(i), Link: over(), FPS: 20})
				}
			}
		}
		for s.Game().Now().Number < busyTicks {
			fill(luck.someLink)
			s.Run(luck.upTo(2 * time.Second))
			switch c := clients[luck.random.IntN(len(clients))]; luck.random.IntN(10) {
			case 0:
				s.Restart()
			case 1:
				c.Outage(luck.pause())
			case 2:
				c.Stall(luck.pause())
			case 3:
				c.ChangeAddress()
			case 4:
				require.NoError(t, c.Close())
			default:
				c.SetLink(luck.someLink())
			}
		}
		calm := servertest.Link{RTT: 50 * ms}
		for _, c := range clients {
			c.SetLink(calm)
		}
		s.Run(10 * time.Second)
		fill(func() servertest.Link { return calm })
		s.Run(15 * time.Second)
		for i, c := range clients {
			require.Equal(t, client.Playing, c.Status(), "client %d: %v", i, c.Err())
			want := visibleDepot(s, c)
			if inputsOnly {
				want = spellDepot(s.World())
			}
			require.Equal(t, want, spellDepot(c.World()), "client %d", i)
			require.Equal(t, s.Game().LevelName(), c.LevelName())
		}
		return s
	})
}
