package servertest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestPredictionAllocatesNothingOnEitherSide(t *testing.T) {
	if testing.Short() {
		t.Skip("short runs have the race detector, under which the compiler keeps allocations that it otherwise removes")
	}
	for name, declare := range map[string]func(*netsys.Game){"own entity": declareCarts, "shared prediction": declareRink} {
		t.Run(name, func(t *testing.T) {
			var hitboxes components.Hitboxes
			config := servertest.Config{Setup: func(g *netsys.Game) { declare(g); hitboxes = declareRifle(g) }}
			r := &rink{servertest.New(t, config), t, servertest.Link{RTT: 150 * ms}}
			ann, target, flag := r.drive(0, 0), r.park(20, 0), r.park(0, 0)
			give(r.World(), target, hitboxes)
			give(r.World(), flag, components.Attachment{Parent: ann.Controlled(), Offset: seatOffset})
			client.SetInput(ann.Client, trigger{Fire: true, Aim: geom.Vec3{X: 1}})
			bodies := ecs.NewComponent[discBody](r.World())
			nudge := func() {
				bodies.Get(ann.Controlled()).At.X -= 0.1
				r.Sim().Run(50 * ms)
			}
			for r.Now() < 20*time.Second {
				nudge()
			}
			before := ann.Stats().Rollbacks
			assert.Zero(t, testing.AllocsPerRun(100, nudge))
			assert.Greater(t, ann.Stats().Rollbacks-before, uint64(90))
		})
	}
}
