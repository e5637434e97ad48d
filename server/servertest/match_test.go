package servertest_test

import (
	"bytes"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/recording/replay"
	"github.com/retick/retick/internal/tick/input"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// A grant is a message from a backend.
type grant struct {
	Coins uint32 `net:"min=0,max=1000"`
}

func TestPostedMessagesReachTheNextTickInOrder(t *testing.T) {
	var coins []uint32
	m := newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) {
		grants := netsys.NewMessage[grant](g)
		g.AddSystem(netsys.Gameplay, "grants", func(netsys.Tick) {
			for got := range grants.All() {
				coins = append(coins, got.Coins)
			}
		})
	}})
	m.Join(servertest.ClientConfig{Setup: func(g *netsys.Game) { declareMeadow(g, nil) }})
	core := m.Sim().Session
	require.ErrorContains(t, core.Post(notice{}), "netsys.NewMessage")
	require.ErrorContains(t, core.Post(nil), "netsys.NewMessage")
	require.ErrorContains(t, core.Post(grant{1001}), "grant.Coins is out of its range")
	for n := range uint32(256) {
		m.Post(grant{n})
	}
	require.ErrorIs(t, core.Post(grant{}), input.ErrBusy)
	m.RunTicks(1)
	assert.Equal(t, upTo(256), coins)

	var posters sync.WaitGroup
	for range 4 {
		posters.Go(func() {
			for range 50 {
				assert.NoError(t, core.Post(grant{}))
				assert.Len(t, core.Roster(), 1)
				assert.False(t, core.Kick(99, ""))
			}
		})
	}
	m.RunTicks(20)
	posters.Wait()
	m.RunTicks(2)
	assert.Len(t, coins, 256+200)
}

func TestRosterDescribesPlayersAndNoSpectators(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	m.Join(servertest.ClientConfig{Account: "ada", Link: servertest.Link{RTT: 100 * ms, Loss: 0.1}})
	m.Join(servertest.ClientConfig{Spectate: true})
	m.Join(servertest.ClientConfig{Account: "bob"}).Crash()
	m.Run(5 * time.Second)

	roster := m.Sim().Session.Roster()
	require.Len(t, roster, 2)
	assert.Equal(t, []any{"ada", true, "bob", false}, []any{roster[0].Account, roster[0].Connected, roster[1].Account, roster[1].Connected})
	assert.InDelta(t, 0.1, roster[0].RTT.Seconds(), 0.02)
	assert.InDelta(t, 0.1, roster[0].Loss, 0.06)
}

func TestKickedPlayerLeavesAndIsToldWhy(t *testing.T) {
	for name, kick := range map[string]func(*meadow, *servertest.Client){
		"by an operator": func(m *meadow, c *servertest.Client) { m.Kick(c, "idle") },
		"by the game":    func(m *meadow, c *servertest.Client) { m.Do(func(netsys.Tick) { m.Player(c).Kick("idle") }) },
		"though the goodbye is lost": func(m *meadow, c *servertest.Client) {
			c.Outage(time.Second)
			m.Kick(c, "idle")
		},
	} {
		t.Run(name, func(t *testing.T) {
			var kicked []bool
			m := newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) {
				g.OnLeave(func(p *netsys.Player) { kicked = append(kicked, p.Kicked()) })
			}})
			c, other := m.enter(servertest.Link{RTT: 100 * ms}), m.enter(servertest.Link{})
			body := c.Controlled()
			kick(m, c)
			m.Run(4 * time.Second)
			requireRefusal(t, c, client.Kicked, "idle")
			assert.False(t, other.World().Alive(body))

			require.NoError(t, other.Close())
			m.RunTicks(2)
			assert.Equal(t, []bool{true, false}, kicked)
			assert.EqualValues(t, 1, m.counts().Kicks)
		})
	}
}

func TestPlayerKickedAsItJoinsIsSentNothing(t *testing.T) {
	m := newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) { g.OnJoin(func(p *netsys.Player) { p.Kick("banned") }) }})
	c := m.Connect(servertest.ClientConfig{})
	m.Run(time.Second)
	requireRefusal(t, c, client.Kicked, "banned")
	assert.Zero(t, c.Stats().Snapshots)
	assert.Equal(t, []string{"join 1", "leave 1"}, m.hooks)
}

func (m *meadow) awaitResult(limit time.Duration) (result netsys.Result) {
	m.t.Helper()
	m.RunUntil(limit, func() (ended bool) { result, ended = m.Result(); return ended })
	return result
}

func TestResultWaitsUntilEveryClientHasTheLastEvents(t *testing.T) {
	ticks := 0
	m := newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) {
		g.AddSystem(netsys.Gameplay, "count", func(netsys.Tick) { ticks++ })
	}})
	c, watcher := m.enter(servertest.Link{RTT: 100 * ms}), m.Join(servertest.ClientConfig{Spectate: true})
	heard, overheard := readNotices(c), readNotices(watcher)
	c.Outage(800 * ms)
	scores := map[string]int64{"ada": 3}
	m.Do(func(netsys.Tick) {
		m.Game().End(netsys.Result{Scores: scores, Data: "red"})
		m.Game().End(netsys.Result{Data: "blue"})
		m.notices.Broadcast(notice{Serial: 7})
	})
	scores["ada"] = 0
	last, late := ticks, m.Connect(servertest.ClientConfig{})

	assert.Equal(t, netsys.Result{Scores: map[string]int64{"ada": 3}, Data: "red"}, m.awaitResult(2500*ms))
	c.Crash()
	m.Sim().Remove(watcher.Sim())
	for _, closed := range []*servertest.Client{c, watcher} {
		// Nothing more arrives, as when the server has closed the session.
		require.NoError(t, closed.Sim().Close())
		closed.Sim().Frame(m.Now() + 10*ms)
		closed.Sim().AfterFrame()
	}
	assert.Equal(t, []uint32{7}, *heard)
	assert.Equal(t, []uint32{7}, *overheard)
	assert.Equal(t, last, ticks, "no system runs after the end")
	requireRefusal(t, late, client.Ended, "over")
}

func TestResultDoesNotWaitLongForASilentClient(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.enter(servertest.Link{})
	m.cutOneWay(c.Sim().Link.Down, 0, time.Hour)
	m.Do(func(netsys.Tick) { m.Game().End(netsys.Result{}) })
	m.Run(time.Second)
	_, ended := m.Result()
	assert.False(t, ended)
	m.awaitResult(1100 * ms)
}

// declareBank is a game whose state depends on commands, messages, kicks and teams.
func declareBank(g *netsys.Game) {
	declareMeadow(g, nil)
	purchases, grants, notices := netsys.NewCommand[purchase](g), netsys.NewMessage[grant](g), netsys.NewEvent[notice](g)
	stones := ecs.NewView[stone](g.World())
	mint := func(number uint32) {
		e, s := stones.Spawn()
		s.Label.Number = number
		notices.SendAbout(e, notice{Serial: number})
	}
	g.OnLeave(func(p *netsys.Player) {
		if p.Kicked() {
			mint(9000)
		}
	})
	g.AddSystem(netsys.Gameplay, "bank", func(netsys.Tick) {
		for p, bought := range purchases.All() {
			p.SetTeam(netsys.Team(bought.Item))
			notices.SendTeam(p.Team(), notice{})
			if mint(bought.Serial); bought.Item == 9 {
				p.Kick("greedy")
			}
		}
		for got := range grants.All() {
			if mint(got.Coins); got.Coins == 0 {
				g.End(netsys.Result{Data: "broke"})
			}
		}
	})
}

func TestRecordingWithCommandsMessagesAndKicksVerifies(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: declareBank, CheckDeterminism: true})
	var file bytes.Buffer
	recorder, err := recording.NewWriter(&file, recording.HeaderOf("bank", s.Sim().Session.Config().Version, s.Sim().Session.Game()))
	require.NoError(t, err)
	s.Sim().Session.Record(recorder)
	config := servertest.ClientConfig{Bot: pacing, Link: servertest.Link{RTT: 80 * ms, Loss: 0.1}}
	ada, bob := s.Join(config), s.Join(config)
	for n := range uint32(10) {
		require.NoError(t, client.Send(ada.Client, purchase{100 + n, uint8(n)}))
		s.Post(grant{n + 1})
		s.Run(200 * ms)
	}
	s.Kick(bob, "idle")
	s.Run(time.Second)
	s.Post(grant{})
	s.Run(time.Second)
	require.NoError(t, recorder.Close())
	require.Equal(t, 10+11+2, s.World().Len())

	verify := func(setup func(*netsys.Game)) (replay.Result, error) {
		r, err := recording.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
		require.NoError(t, err)
		return replay.Verify(t.Context(), r, func(g *game.Game) { setup((*netsys.Game)(g)) }, "")
	}
	result, err := verify(declareBank)
	require.NoError(t, err)
	assert.Nil(t, result.FirstDivergence)
	assert.EqualValues(t, s.Game().Now().Number, result.Ticks)

	_, err = verify(func(g *netsys.Game) { netsys.NewMessage[essay](g); declareBank(g) })
	require.ErrorIs(t, err, replay.ErrOtherGame)
}

func TestAuditNoticesAViewThatDependsOnHiddenState(t *testing.T) {
	var found error
	var hidden ecs.Entity
	m := newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) {
		g.OnJoin(func(p *netsys.Player) { hidden++; p.SetViewpoint(hidden) })
	}})
	m.Sim().Session.Pipeline().CheckDeterminism("", func(err error) { found = err })
	m.enter(servertest.Link{})
	require.ErrorContains(t, found, "a player's team or view")
}
