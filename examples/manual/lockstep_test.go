package manual

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/ecs"
	coins "github.com/retick/retick/examples/coins/game"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestCoinsRunsOnInputsAlone(t *testing.T) {
	for _, setMode := range []func(*netsys.Game){
		func(g *netsys.Game) {
			g.SetSync(netsys.Sync{Mode: netsys.Lockstep})
		},
		func(g *netsys.Game) {
			g.SetSync(netsys.Sync{Mode: netsys.Rollback, InputDelay: 33 * time.Millisecond})
		},
	} {
		s := servertest.New(t, servertest.Config{CheckDeterminism: true, Setup: func(g *netsys.Game) {
			coins.Setup(g)
			setMode(g)
		}})
		c := s.Join(servertest.ClientConfig{Bot: coins.Bot, Link: servertest.Link{RTT: 100 * time.Millisecond, Loss: 0.05}})
		s.Run(10 * time.Second)
		assert.Positive(t, ecs.NewComponent[coins.Score](c.World()).Get(c.Controlled()).Coins)
	}
}
