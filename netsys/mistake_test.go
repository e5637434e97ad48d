package netsys_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

type (
	throttle struct{ Open bool }
	fuel     struct{ Litres float32 }
	cart     struct{ Fuel *fuel }
	crashed  struct{ Speed float32 }
	cargo    struct{ Crates [70]uint32 }
	mail     struct{ Sacks [70]uint32 }
)

func drive(netsys.Step, throttle, cart) {}

func declareCarts(g *netsys.Game) {
	netsys.Replicate[fuel](g)
	netsys.Predict(g, drive)
}

func TestMistakeInSetupSaysHowToFixIt(t *testing.T) {
	type (
		named  struct{ Name string }
		linked struct{ Next *fuel }
		huge   struct{ Values [1 << 20]uint32 }
		atlas  struct{ Tiles [30_000]uint32 }
		keys   struct{ Down [65]bool }
		saga   struct {
			Chapters [3]string `net:"max=30000"`
		}
		partly struct {
			Cache int32 `net:"-"`
			Gear  uint8
		}
	)
	idle := func(netsys.Tick) {}
	for _, mistake := range []struct {
		setup func(*netsys.Game)
		says  []string
	}{
		{func(g *netsys.Game) { netsys.Predict(g, drive) }, []string{"cart.Fuel", "add netsys.Replicate[netsys_test.fuel](g)"}},
		{func(g *netsys.Game) { ecs.NewView[cart](g.World()).Spawn() }, []string{"Setup spawned", "OnStart"}},
		{func(g *netsys.Game) { netsys.NewEvent[crashed](g).Broadcast(crashed{}) }, []string{"during set-up", "a hook or a system"}},
		{func(g *netsys.Game) {
			g.AddSystem(netsys.Movement, "roll", idle)
			g.AddSystem(netsys.Gameplay, "roll", idle)
		}, []string{`"roll"`, "a name of its own"}},
		{func(g *netsys.Game) { g.AddSystem(netsys.Gameplay, "relevance", idle) }, []string{`"relevance"`, "a name of its own"}},
		{func(g *netsys.Game) { netsys.NewEvent[saga](g) }, []string{"the event saga can take", "limit is 65536", "in parts"}},
		{func(g *netsys.Game) { g.AddSystem(9, "roll", idle) }, []string{"no stage 9", "use netsys.Movement"}},
		{func(g *netsys.Game) {
			netsys.Replicate[fuel](g)
			netsys.ReplicateToOwner[fuel](g)
		}, []string{"fuel", "keep one"}},
		{netsys.Replicate[named], []string{"named.Name", "max="}},
		{netsys.Replicate[linked], []string{"linked.Next"}},
		{netsys.Replicate[huge], []string{"huge", "spread it over several entities"}},
		{func(g *netsys.Game) { netsys.NewEvent[atlas](g) }, []string{"atlas can take 150016 bytes", "send it in parts"}},
		{func(g *netsys.Game) {
			netsys.Replicate[fuel](g)
			netsys.Predict(g, func(netsys.Step, keys, cart) {})
		}, []string{"keys", "pack buttons into bits"}},
		{func(g *netsys.Game) {
			netsys.Replicate[partly](g)
			netsys.Predict(g, func(netsys.Step, throttle, struct{ Partly *partly }) {})
		}, []string{"partly.Cache", "to another component"}},
		{func(g *netsys.Game) {
			netsys.Replicate[cargo](g)
			netsys.Predict(g, func(netsys.Step, throttle, struct{ Cargo *cargo }) {})
		}, []string{"cargo", "leave out of the predicted views"}},
		{func(g *netsys.Game) { g.SetRelevance(netsys.Relevance{FieldOfView: 400}) }, []string{"up to 360 degrees"}},
		{func(g *netsys.Game) {
			for range 2 {
				g.SetVisibility(func(*netsys.Player, ecs.Entity) bool { return false })
			}
		}, []string{"called twice", "one function that asks both"}},
		{func(g *netsys.Game) { g.SetSnapDistance(0) }, []string{"above zero"}},
	} {
		_, err := game.New(session.Config{}.WithDefaults().Config, func(g *game.Game) { mistake.setup((*netsys.Game)(g)) })
		for _, words := range mistake.says {
			assert.ErrorContains(t, err, words)
		}
	}
}

// mistakeOf returns the message of the mistake that a function raises.
func mistakeOf(t *testing.T, f func()) (message string) {
	t.Helper()
	defer func() {
		mistake, ok := recover().(game.Mistake)
		require.True(t, ok, "it raised no mistake")
		message = mistake.Error()
	}()
	f()
	return ""
}

func TestDeclaringAfterSetupIsAMistake(t *testing.T) {
	g := servertest.New(t, servertest.Config{Setup: declareCarts}).Game()
	for name, declare := range map[string]func(){
		"Replicate": func() { netsys.Replicate[cargo](g) },
		"Predict":   func() { netsys.Predict(g, drive) },
		"NewEvent":  func() { netsys.NewEvent[crashed](g) },
		"AddSystem": func() { g.AddSystem(netsys.Gameplay, "late", nil) },
		"hook":      func() { g.OnJoin(nil) },
		"SetLevel":  func() { g.SetLevel(nil) },
	} {
		assert.Contains(t, mistakeOf(t, declare), name+" was called after set-up; call it in the game's Setup")
	}
}

func TestUndeclaredInputEventOrCommandIsAMistake(t *testing.T) {
	c := servertest.New(t, servertest.Config{Setup: declareCarts}).Join(servertest.ClientConfig{})
	assert.Regexp(t, `crashed is not an input.*netsys.Predict`, mistakeOf(t, func() { client.SetInput(c.Client, crashed{}) }))
	assert.Regexp(t, `not a pointer; it has netsys_test.throttle`, mistakeOf(t, func() { client.SetInput(c.Client, &throttle{}) }))
	assert.Regexp(t, `crashed is not an event.*netsys.NewEvent`, mistakeOf(t, func() { client.Events[crashed](c.Client) }))
	assert.Regexp(t, `crashed is not a command.*netsys.NewCommand`, mistakeOf(t, func() { _ = client.Send(c.Client, crashed{}) }))
}

func TestUsingAClientBeforeItHasJoinedIsAMistake(t *testing.T) {
	c := servertest.New(t, servertest.Config{Setup: declareCarts}).Connect(servertest.ClientConfig{})
	assert.Contains(t, mistakeOf(t, func() { client.SetInput(c.Client, throttle{}) }), "wait until its Status is Playing")
	assert.Contains(t, mistakeOf(t, func() { c.World() }), "wait until its Status is Playing")
}
