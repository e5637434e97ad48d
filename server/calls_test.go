package server

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/netsys"
)

type errand struct {
	What string `net:"max=64"`
	Key  string `net:"max=8"`
}

// errands asks what is posted to it, and reports each answer.
func errands(answers chan<- netsys.Answer[errand, int]) func(*netsys.Game) {
	return func(g *netsys.Game) {
		walkers(g)
		posted, call := netsys.NewMessage[errand](g), netsys.NewCall[errand, int](g)
		g.AddSystem(netsys.Gameplay, "errands", func(netsys.Tick) {
			for e := range posted.All() {
				call.AskInOrder(e.Key, e)
			}
			for answer := range call.Answers() {
				answers <- answer
			}
		})
	}
}

func TestAHandlerThatHangsOrPanicsCostsOnlyItsCall(t *testing.T) {
	answers, release := make(chan netsys.Answer[errand, int], 8), make(chan struct{})
	defer close(release)
	r := newRig(t, Config{Setup: errands(answers), CallTimeout: time.Second, Handlers: []netsys.Handler{
		netsys.Handle(func(_ context.Context, e errand) (int, error) {
			switch e.What {
			case "hang":
				<-release
			case "panic":
				panic("no connection")
			}
			return 7, nil
		}),
	}})
	ask := func(session string, e errand) netsys.Answer[errand, int] {
		require.NoError(t, r.Post(session, e))
		r.until("it is answered", func() bool { return len(answers) > 0 })
		return <-answers
	}
	c := r.join("cup", "")
	assert.ErrorContains(t, ask("main", errand{What: "panic"}).Err, "no connection")
	assert.Regexp(t, `a handler panicked.*calls_test.go`, r.log.String())
	assert.ErrorIs(t, ask("main", errand{"hang", "ann"}).Err, netsys.ErrCallTimeout)
	assert.ErrorIs(t, ask("cup", errand{"behind it", "ann"}).Err, netsys.ErrCallTimeout)
	assert.Equal(t, 7, ask("cup", errand{"beside it", "bob"}).Value)
	r.stillPlays(c)
	assert.Equal(t, 4.0, r.metric(`retick_calls_total{call="server.errand"}`))
	assert.Equal(t, 2.0, r.metric(`retick_call_failures_total{call="server.errand",reason="timeout"}`))
}

func TestHandlersAreBoundedAndKeepTheOrderOfAKey(t *testing.T) {
	b, release := &backend{timeout: time.Minute, busy: map[string]bool{}}, make(chan struct{})
	var answered sync.WaitGroup
	start := func(key string, work func()) {
		answered.Add(1)
		b.start(game.Call{Key: key}, func(context.Context) game.Reply { work(); return game.Reply{} }, func(game.Reply) { answered.Done() })
	}
	for range maxHandlers + 10 {
		start("", func() { <-release })
	}
	var got, want []int
	for i := range 100 {
		want = append(want, i)
		start("ann", func() { got = append(got, i) })
	}
	assert.Equal(t, maxHandlers, b.running)
	close(release)
	answered.Wait()
	assert.Equal(t, want, got)
}

func TestEveryKindOfEndRunsTheHookAndWaitsForItsCalls(t *testing.T) {
	for name, c := range map[string]struct {
		cause   netsys.EndCause
		players int
		end     func(r *rig)
	}{
		"game":     {netsys.EndedByGame, 1, func(r *rig) { require.NoError(r.t, r.Post("cup", errand{})) }},
		"empty":    {netsys.EndedEmpty, 0, func(r *rig) { require.NoError(r.t, r.clients[0].Close()) }},
		"operator": {netsys.EndedByOperator, 1, func(r *rig) { require.NoError(r.t, r.EndSession(r.t.Context(), "cup", "")) }},
		"close":    {netsys.EndedByShutdown, 1, func(r *rig) { require.NoError(r.t, r.Close()) }},
		"failure":  {netsys.EndedByFailure, 1, func(r *rig) { client.SetInput(r.clients[0], stick{DX: 1}) }},
	} {
		t.Run(name, func(t *testing.T) {
			var saved atomic.Value
			var runs atomic.Int32
			r := newRig(t, Config{SessionIdle: time.Second, RecordDir: t.TempDir(), Setup: func(g *netsys.Game) {
				walkers(g)
				posted, save := netsys.NewMessage[errand](g), netsys.NewCall[string, int](g)
				g.AddSystem(netsys.Gameplay, "end", func(netsys.Tick) {
					for range posted.All() {
						g.End(netsys.Result{})
					}
				})
				g.OnEnd(func(cause netsys.EndCause) {
					players := 0
					for p := range g.Players() {
						players += oneIf(p.Controlled() != 0)
					}
					if g.SessionName() == "cup" {
						runs.Add(1)
						save.Ask(fmt.Sprint(cause, players))
					}
				})
			}, Handlers: []netsys.Handler{netsys.Handle(func(ctx context.Context, what string) (int, error) {
				time.Sleep(100 * time.Millisecond) // so that a session that did not wait would be gone
				saved.Store(fmt.Sprint(what, ctx.Err()))
				return 0, nil
			})}})
			player := r.join("cup", "panic")
			r.until("the player has an entity", func() bool { return player.Controlled() != 0 })
			m := r.sessions.find("cup")
			c.end(r)
			r.until("the session is closed", func() bool { return isClosed(m.ended) })
			assert.Equal(t, fmt.Sprint(c.cause, c.players)+"<nil>", saved.Load())
			assert.EqualValues(t, 1, runs.Load())
		})
	}
}

func TestAnEndHookThatPanicsKeepsItsCallsAndEachFailureIsLogged(t *testing.T) {
	r := newRig(t, Config{CallTimeout: 50 * time.Millisecond, Setup: func(g *netsys.Game) {
		save := netsys.NewCall[string, int](g)
		g.OnEnd(func(netsys.EndCause) {
			save.AskInOrder("ann", "")
			save.AskInOrder("bob", "")
			panic("no third player")
		})
	}, Handlers: []netsys.Handler{netsys.Handle(func(ctx context.Context, _ string) (int, error) {
		<-ctx.Done()
		return 0, ctx.Err()
	})}})
	require.NoError(t, r.Shutdown(t.Context()))
	for _, want := range []string{"no third player", "key=ann reason=timeout", "key=bob reason=timeout"} {
		assert.Contains(t, r.log.String(), want)
	}
}

func TestMistakenHandlersFailStart(t *testing.T) {
	checkLeaks(t)
	wrong := netsys.Handle(func(context.Context, errand) (string, error) { return "", nil })
	for want, config := range map[string]Config{
		"returns string, and the game's NewCall expects int": {Handlers: []netsys.Handler{wrong}},
		"server.errand has two handlers":                     {Handlers: []netsys.Handler{wrong, wrong}},
		"a handler is empty":                                 {Handlers: make([]netsys.Handler, 1)},
		"a call's timeout":                                   {CallTimeout: -1},
	} {
		config.Setup = errands(nil)
		_, err := Start(local(config))
		assert.ErrorContains(t, err, want)
	}
}
