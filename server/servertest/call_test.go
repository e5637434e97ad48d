package servertest_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/recording/replay"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

type lookup struct {
	Name  string
	Tags  map[string][]int
	Ratio float64
}

type lookupAnswer = netsys.Answer[lookup, []string]

// A desk is a game with one call, which keeps its answers and what its handler was asked.
type desk struct {
	*servertest.Server
	call    *netsys.Call[lookup, []string]
	answers []lookupAnswer
	handled []string
}

func (d *desk) handle(_ context.Context, request lookup) ([]string, error) {
	switch d.handled = append(d.handled, request.Name); request.Name {
	case "fail":
		return []string{"ignored"}, errors.New("no such row")
	case "huge":
		return []string{strings.Repeat("x", game.MaxCallBytes)}, nil
	case "largest":
		return []string{strings.Repeat("x", game.MaxCallBytes-len(`[""]`))}, nil
	}
	return []string{request.Name}, nil
}

func (d *desk) setup(g *netsys.Game) {
	d.call = netsys.NewCall[lookup, []string](g)
	g.AddSystem(netsys.Gameplay, "read", func(netsys.Tick) { d.answers = slices.AppendSeq(d.answers, d.call.Answers()) })
}

func newDesk(t *testing.T) *desk {
	d := &desk{}
	d.Server = servertest.New(t, servertest.Config{Setup: d.setup, Handlers: []netsys.Handler{netsys.Handle(d.handle)}, MaxPlayers: 1})
	return d
}

func (d *desk) ask(key string, requests ...lookup) {
	d.Do(func(netsys.Tick) {
		for _, request := range requests {
			d.call.AskInOrder(key, request)
		}
	})
}

func TestACallIsAnsweredOnceInALaterTick(t *testing.T) {
	d := newDesk(t)
	request := lookup{Name: "ann", Tags: map[string][]int{"bag": {1, 2}}}
	d.ask("", request)
	request.Tags["bag"][0] = 9
	assert.Empty(t, d.handled)
	d.RunTicks(1)
	require.Len(t, d.answers, 1)
	d.Run(10 * time.Second)
	assert.Equal(t, []lookupAnswer{{Request: lookup{Name: "ann", Tags: map[string][]int{"bag": {1, 2}}}, Value: []string{"ann"}}}, d.answers)
}

func TestAFailedCallSaysWhyAndKeepsItsRequest(t *testing.T) {
	d := newDesk(t)
	long := strings.Repeat("x", game.MaxCallBytes)
	d.ask("", lookup{Name: "fail"}, lookup{Name: "huge"}, lookup{Name: long}, lookup{Name: "nan", Ratio: math.NaN()})
	d.SetCallDelay(6 * time.Second)
	d.ask("", lookup{Name: "slow"})
	d.Run(10 * time.Second)

	require.Len(t, d.answers, 5)
	assert.EqualError(t, d.answers[0].Err, "no such row")
	assert.ErrorIs(t, d.answers[1].Err, netsys.ErrCallTooLarge)
	assert.ErrorIs(t, d.answers[2].Err, netsys.ErrCallTooLarge)
	assert.ErrorContains(t, d.answers[3].Err, "NaN")
	assert.ErrorIs(t, d.answers[4].Err, netsys.ErrCallTimeout)
	for i, name := range []string{"fail", "huge", long, "nan", "slow"} {
		assert.Equal(t, name, d.answers[i].Request.Name)
		assert.Nil(t, d.answers[i].Value)
	}
	assert.Equal(t, []string{"fail", "huge"}, d.handled)
}

func TestCallsBeyondTheLimitAreRefused(t *testing.T) {
	d := newDesk(t)
	d.ask("", make([]lookup, 1024+4+1)...)
	d.RunTicks(1)
	require.Len(t, d.answers, 1029)
	assert.NoError(t, d.answers[1027].Err)
	assert.ErrorIs(t, d.answers[1028].Err, netsys.ErrTooManyCalls)
	assert.Len(t, d.handled, 1028)
}

func TestLargeAnswersAreSpreadOverTicks(t *testing.T) {
	d := newDesk(t)
	d.ask("", slices.Repeat([]lookup{{Name: "largest"}}, 6)...)
	d.RunTicks(1)
	assert.Len(t, d.answers, 4)
	d.RunTicks(1)
	assert.Len(t, d.answers, 6)
}

func TestASessionWithNoBackendAnswersThatThereIsNoHandler(t *testing.T) {
	for _, asInABenchmark := range []bool{false, true} {
		d := &desk{}
		if d.Server = servertest.New(t, servertest.Config{Setup: d.setup}); asInABenchmark {
			d.Sim().Session.SetBackend(nil)
		}
		d.ask("", lookup{})
		d.RunTicks(3)
		require.Len(t, d.answers, 1)
		assert.ErrorIs(t, d.answers[0].Err, netsys.ErrNoHandler)
	}
}

func TestOnlyCallsWithOneKeyWaitForEachOther(t *testing.T) {
	d := newDesk(t)
	d.SetCallDelay(time.Second)
	d.ask("ann", lookup{Name: "save"})
	d.SetCallDelay(0)
	d.ask("ann", lookup{Name: "load"})
	d.ask("bob", lookup{Name: "other"})
	d.Run(2 * time.Second)
	assert.Equal(t, []string{"other", "save", "load"}, d.handled)
}

func TestInterruptedCallsAreAnsweredOnce(t *testing.T) {
	d := newDesk(t)
	d.SetCallDelay(time.Second)
	d.ask("", lookup{Name: "started"})
	d.call.Ask(lookup{Name: "restored"})
	d.Sim().Session.InterruptCalls()
	d.Run(2 * time.Second)
	require.Len(t, d.answers, 2)
	for _, answer := range d.answers {
		assert.ErrorIs(t, answer.Err, netsys.ErrCallInterrupted)
	}
	assert.NotContains(t, d.handled, "restored")
}

func TestOutstandingCallsArePartOfTheState(t *testing.T) {
	d := newDesk(t)
	state, saved := d.Sim().Session.Game().State(), &game.SavedState{}
	state.Save(saved)
	sums := map[game.Checksum]bool{state.Checksum(): true}
	for _, name := range []string{"ann", "bob"} {
		d.call.Ask(lookup{Name: name})
		sums[state.Checksum()] = true
		state.Restore(saved)
	}
	d.RunTicks(3)
	assert.Len(t, sums, 3)
	assert.Empty(t, d.handled)
}

type heard struct {
	Length int32
	Text   string `net:"max=100"`
}

// announcer turns all that it learns into events, which a replay compares.
func announcer(g *netsys.Game) {
	call, announce := netsys.NewCall[lookup, []string](g), netsys.NewEvent[heard](g)
	g.OnStart(func(netsys.Tick) {
		for _, name := range []string{g.SessionName(), "fail", "huge", "largest"} {
			call.Ask(lookup{Name: name})
		}
	})
	g.AddSystem(netsys.Gameplay, "announce", func(netsys.Tick) {
		for answer := range call.Answers() {
			announce.Broadcast(heard{int32(len(strings.Join(answer.Value, ""))), answer.Request.Name})
			if answer.Err != nil {
				announce.Broadcast(heard{Text: answer.Err.Error()})
			}
		}
	})
	g.OnEnd(func(cause netsys.EndCause) {
		announce.Broadcast(heard{Length: int32(cause)})
		call.Ask(lookup{Name: "last"})
	})
}

func TestAnswersAndTheEndAreReplayedWithoutHandlers(t *testing.T) {
	d := &desk{}
	s := servertest.New(t, servertest.Config{Setup: announcer, Handlers: []netsys.Handler{netsys.Handle(d.handle)}, CheckDeterminism: true})
	var file bytes.Buffer
	writer, err := recording.NewWriter(&file, recording.HeaderOf("main", "", s.Sim().Session.Game()))
	require.NoError(t, err)
	s.Sim().Session.Record(writer)
	s.RunTicks(5)
	s.End(netsys.EndedByOperator)
	require.NoError(t, writer.Close())

	reader, err := recording.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	require.NoError(t, err)
	result, err := replay.Verify(t.Context(), reader, func(g *game.Game) { announcer((*netsys.Game)(g)) }, "")
	require.NoError(t, err)
	assert.Nil(t, result.FirstDivergence)
	assert.Equal(t, 7, result.Ticks)
	assert.Equal(t, 2, reader.FormatVersion)
	assert.Equal(t, []string{"main", "fail", "huge", "largest", "last"}, d.handled)
}

func TestTheEndHookFollowsEndOnceAndNoSystemFollowsIt(t *testing.T) {
	for _, want := range []netsys.EndCause{netsys.EndedByGame, netsys.EndedByShutdown} {
		var causes []netsys.EndCause
		s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
			g.AddSystem(netsys.Gameplay, "watch", func(netsys.Tick) { assert.Empty(t, causes) })
			g.OnLeave(func(*netsys.Player) { t.Error("OnLeave ran") })
			g.OnEnd(func(cause netsys.EndCause) {
				causes = append(causes, cause)
				assert.Len(t, slices.Collect(g.Players()), 1)
			})
		}})
		if s.Join(servertest.ClientConfig{}); want == netsys.EndedByGame {
			s.Game().End(netsys.Result{})
			s.RunUntil(5*time.Second, func() bool { _, ended := s.Result(); return ended })
			assert.Len(t, causes, 1)
		}
		s.End(netsys.EndedByShutdown)
		s.RunTicks(3)
		assert.Equal(t, []netsys.EndCause{want}, causes)
	}
}

func TestPredictedCodeCannotAsk(t *testing.T) {
	s, err := session.New(session.Config{Setup: func(core *game.Game) {
		g := (*netsys.Game)(core)
		call := netsys.NewCall[lookup, int](g)
		netsys.Replicate[heard](g)
		g.AddPredictedSystem(netsys.Gameplay, "ask", func(netsys.Tick) { call.Ask(lookup{}) })
	}}, newDesk(t).Sim().Gate, 0)
	require.NoError(t, err)
	const want = "Ask was called from a step or a predicted system, which clients run too; call it from a hook or an ordinary system"
	assert.PanicsWithError(t, want, func() { s.Pipeline().Advance(&game.Turn{}) })

	d := newDesk(t)
	d.Sim().Session.Game().SetStep(&game.Step{})
	assert.PanicsWithError(t, want, func() { d.call.Ask(lookup{}) })
}

func declareCall[Value any](g *netsys.Game) { netsys.NewCall[lookup, Value](g) }

func TestAMistakenCallIsRefusedAtSetUp(t *testing.T) {
	type hidden struct{ Items []struct{ count int } }
	type base struct{ Name string }
	type tree struct {
		base
		At       time.Time
		Children map[int]*tree
	}
	setUp := func(setup func(*netsys.Game)) error {
		_, err := game.New(session.Config{}.WithDefaults().Config, func(g *game.Game) { setup((*netsys.Game)(g)) })
		return err
	}
	require.NoError(t, setUp(declareCall[tree]))
	for want, setup := range map[string]func(*netsys.Game){
		"hidden.Items.count cannot be part of a call": declareCall[hidden],
		"the type interface":                          declareCall[[]any],
		"keys must be":                                declareCall[map[float32]int],
		"leaves it out": declareCall[struct {
			A int `json:"-"`
		}],
		`called "Name" too`: declareCall[struct {
			base
			Name int
		}],
		"encode it alone": declareCall[struct {
			time.Time
			A int
		}],
		"answered with both":                   func(g *netsys.Game) { declareCall[int](g); declareCall[string](g) },
		"Ask was called during set-up":         func(g *netsys.Game) { netsys.NewCall[lookup, int](g).Ask(lookup{}) },
		"SessionName was called during set-up": func(g *netsys.Game) { g.SessionName() },
	} {
		assert.ErrorContains(t, setUp(setup), want)
	}
}
