package inspector

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/testkit/browsertest/testdata/rink"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/netsys"
)

// onRink plays the rink, with more declarations.
func onRink(t *testing.T, more func(*netsys.Game), test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		test(t, newRig(t, func(g *game.Game) {
			rink.Setup((*netsys.Game)(g))
			more((*netsys.Game)(g))
		}))
	})
}

func asItIs(*netsys.Game) {}

// assertMarksAreThePrediction compares the rings with what a player's client does.
func (r *rig) assertMarksAreThePrediction(c *sim.Client, want int) {
	r.t.Helper()
	player := (*client.Client)(c.Client)
	var truth, marked []uint32
	for e := range ecs.NewView[struct{ Body *components.Transform }](player.World()).All() {
		if player.Predicted(e) {
			truth = append(truth, e.Index())
		}
	}
	p, dots := decodePicture(r.t, r.get(fmt.Sprint("/picture?player=", player.Player())))
	for _, d := range dots {
		if d.mark == predicted {
			marked = append(marked, d.index)
		}
	}
	assert.ElementsMatch(r.t, truth, marked)
	assert.Equal(r.t, want, p.Predicted)
}

func TestTheMarkedEntitiesAreThoseThatThePlayerPredicts(t *testing.T) {
	onRink(t, asItIs, func(t *testing.T, r *rig) {
		ada := r.join("Ada")
		r.join("Bob")
		faceOff := func(x float32) (m mark) {
			require.NoError(t, client.Send((*client.Client)(ada.Client), rink.FaceOff{X: x}))
			r.Run(time.Second)
			_, dots := decodePicture(t, r.get("/picture?player=1"))
			require.Equal(t, x, dots[0].x, "the puck is spawned first")
			return dots[0].mark
		}
		assert.Equal(t, predicted, faceOff(rink.Within-1))
		r.assertMarksAreThePrediction(ada, 3)
		assert.Equal(t, maybePredicted, faceOff(rink.Within+1))
		assert.Equal(t, sentNear, faceOff(rink.Within+2))
		r.assertMarksAreThePrediction(ada, 2)

		p, _ := decodePicture(t, r.get("/picture"))
		assert.Zero(t, p.Predicted, "no player is chosen")
	})
}

func TestAComponentThatAPlayerIsNotSentMarksNothingForIt(t *testing.T) {
	type Pet struct{}
	type pet struct {
		Body *components.Transform
		Pet  *Pet
	}
	onRink(t, func(g *netsys.Game) {
		netsys.ReplicateToOwner[Pet](g)
		netsys.PredictAll[Pet](g)
		pets := ecs.NewView[pet](g.World())
		g.OnJoin(func(p *netsys.Player) {
			e, _ := pets.Spawn()
			g.SetOwner(e, p)
		})
	}, func(_ *testing.T, r *rig) {
		ada := r.join("Ada")
		r.join("Bob")
		r.assertMarksAreThePrediction(ada, 4)
	})
}

func TestInputsValuesAndAttachmentsAreShownLiveAndFromARecording(t *testing.T) {
	onRink(t, asItIs, func(t *testing.T, r *rig) {
		finish := r.record()
		ada := (*client.Client)(r.join("Ada").Client)
		client.SetInput(ada, rink.Stick{DX: 1})
		r.Run(time.Second)
		query := fmt.Sprintf("/picture?entity=%d&generation=%d", ada.Controlled().Index(), ada.Controlled().Generation())
		live, dots := decodePicture(t, r.get(query))

		assert.Contains(t, live.Entity.Components, component{Name: "input", Fields: [][2]string{{"Stick.DX", "1"}}})
		assert.Regexp(t, `^\d\.\d{1,4}$`, live.Entity.Components[0].Fields[0][1])
		at := live.Players[0].Body.At
		require.Len(t, live.Attached, 1)
		assert.Equal(t, at, live.Attached[0].Parent)
		assert.InDelta(t, at[0]-1, dots[live.Attached[0].Dot].x, 0.001)
		assert.Equal(t, []int{0, 2}, live.Kinds[2].Components, "Transform and Skater, without the input")

		h := offering(t, finish())
		recorded, _ := decodePicture(t, get(h, fmt.Sprint(match, query, "&tick=", live.Tick)))
		assert.Equal(t, []any{live.Entity, live.Attached, live.Kinds}, []any{recorded.Entity, recorded.Attached, recorded.Kinds})
		assert.Contains(t, decode[overview](t, get(h, match)).Components, "input")
	})
}

// sliders spawns more moving pucks than a packet holds, so that updates have the longest tail.
func sliders(g *netsys.Game) {
	pucks := ecs.NewView[struct {
		Body *components.Transform
		Puck *rink.Puck
	}](g.World())
	g.OnStart(func(netsys.Tick) {
		for range 1000 {
			pucks.Spawn()
		}
	})
	g.AddSystem(netsys.Gameplay, "shake", func(t netsys.Tick) {
		for _, p := range pucks.All() {
			p.Body.Position = geom.Vec3{X: 2 + 4*t.Rand.Float32(), Z: 4 * t.Rand.Float32()}
		}
	})
}

func TestTheBytesAddUpWhereUpdatesHaveATail(t *testing.T) {
	onRink(t, asItIs, func(t *testing.T, r *rig) {
		r.join("Ada")
		p := r.watch(8*time.Second, 1)[0]
		assert.InEpsilon(t, p.Players[0].Link.BytesPerSecond, p.Traffic.total(), 0.02)
		assert.Equal(t, "indexes, tables, tail", p.Traffic.Overheads[1].Name)
	})
	onRink(t, sliders, func(_ *testing.T, r *rig) {
		r.join("Ada")
		r.assertSamplesAddUp()
	})
}
