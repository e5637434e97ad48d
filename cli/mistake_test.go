package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/netsys"
)

// These are a newcomer's typical mistakes, as the commands report them.

type (
	ball      struct{ Bounces int }
	ballView  struct{ Ball *ball }
	inventory struct{ Items []uint8 }
	stick     struct {
		X int8 `net:"min=-1 max=1"`
	}
)

const briefly = " --players 2 --duration 3s"

// paddlesWith declares more than paddles does.
func paddlesWith(more func(*netsys.Game)) App {
	app := paddles()
	app.Setup = func(g *netsys.Game) {
		paddles().Setup(g)
		more(g)
	}
	return app
}

func assertFails(t *testing.T, app App, line, advice string) {
	t.Helper()
	in := invoke(t, app, line)
	assert.Equal(t, exitFailed, in.wait(), line)
	assert.Contains(t, in.stderr.String(), advice, line)
	assert.NotContains(t, in.stderr.String(), "goroutine", line)
}

func TestAMistakeInSetupStopsEveryCommandWithItsCure(t *testing.T) {
	for advice, mistake := range map[string]func(*netsys.Game){
		"ballView.Ball: clients predict this view, but ball is not replicated; add netsys.Replicate[cli.ball](g)": func(g *netsys.Game) {
			netsys.Predict(g, func(netsys.Step, paddleInput, ballView) {})
		},
		"if this is a view, replicate each of its components": netsys.Replicate[ballView],
		"inventory.Items: a slice needs a bound":              netsys.Replicate[inventory],
		`on its length, as in net:"max=200"`:                  func(g *netsys.Game) { netsys.NewEvent[inventory](g) },
		`write it as net:"min=-1,max=1"`:                      func(g *netsys.Game) { netsys.Predict(g, func(netsys.Step, stick, paddle) {}) },
	} {
		for _, line := range []string{serveLocally, "schema", "bench tick", "bench net"} {
			assertFails(t, paddlesWith(mistake), line, advice)
		}
	}
}

func TestABotsViewOfWhatIsNotReplicatedGetsOneWarning(t *testing.T) {
	warnings := func(look func(*ecs.World)) string {
		app := paddlesWith(func(g *netsys.Game) {
			balls := ecs.NewView[ballView](g.World())
			g.OnStart(func(netsys.Tick) { balls.Spawn() })
		})
		app.Bot = func(c *client.Client, _ uint64) func() {
			return func() { look(c.World()) }
		}
		in := invoke(t, app, "bench net"+briefly)
		assert.Equal(t, exitOK, in.wait())
		return in.stderr.String()
	}
	said := warnings(func(w *ecs.World) { ecs.NewView[ballView](w).Len() })
	assert.Equal(t, 1, strings.Count(said, "the view cli.ballView finds nothing, since ball is not replicated; add netsys.Replicate[cli.ball](g)"), said)

	assert.Empty(t, warnings(func(*ecs.World) {}), "the server may keep a component to itself")
	assert.Empty(t, warnings(func(w *ecs.World) {
		for e := range ecs.NewView[paddle](w).All() {
			ecs.NewComponent[ball](w).Set(e, ball{})
		}
		ecs.NewView[ballView](w).Len()
	}), "a client may add a component of its own")
}

func TestABotsUndeclaredInputIsNamed(t *testing.T) {
	const advice = "declare a step for it with netsys.Predict"
	app := paddles()
	app.Bot = func(c *client.Client, _ uint64) func() {
		return func() { client.SetInput(c, ball{}) }
	}
	assertFails(t, app, "bench tick", advice)
	assertFails(t, app, "bench net", advice)
	serve, url := startServe(t, app, "--bots 1")
	defer serve.interrupt()
	awaitText(t, serve.stderr.String, advice)
	assertFails(t, app, "bots --server "+url+briefly, advice)
}

func TestBotsBuiltFromOtherCodeAreTold(t *testing.T) {
	const advice = "build both from the same code"
	serve, url := startServe(t, paddles(), "")
	defer serve.interrupt()
	bots := "bots --server " + url + " --players 1 --duration 1m"

	newer := paddles()
	newer.Version = "2"
	assertFails(t, newer, bots, advice)
	assertFails(t, paddlesWith(netsys.Replicate[ball]), bots, advice)

	faster := paddles()
	faster.Setup = func(g *netsys.Game) {
		netsys.Replicate[components.Transform](g)
		netsys.Predict(g, func(s netsys.Step, in paddleInput, p paddle) { p.Body.Position.X += 3 * s.Dt * float32(in.DX) })
	}
	in := invoke(t, faster, bots)
	defer in.interrupt()
	awaitText(t, in.stderr.String, advice)
}
