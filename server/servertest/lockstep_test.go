package servertest_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/testkit/depot"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

var bothModes = map[string]netsys.Sync{"lockstep": pure, "rollback": fighting}

func inBothModes(t *testing.T, test func(*testing.T, netsys.Sync)) {
	for name, mode := range bothModes {
		t.Run(name, func(t *testing.T) { test(t, mode) })
	}
}

func TestEveryConfirmedTickIsEqualOnAllMachines(t *testing.T) {
	seeds, ticks := uint64(2), 2000
	if os.Getenv("RETICK_LONG_MATCH") != "" {
		seeds, ticks = 20, 100_000
	}
	for _, loss := range []float64{0.05, 0.2} {
		for seed := range seeds {
			t.Run(fmt.Sprint("loss ", loss, ", seed ", seed+1), func(t *testing.T) {
				d, over := newDojo(t, fighting, servertest.Config{Seed: seed + 1}, nil), roughLink
				over.Loss = loss
				members := []member{d.spar(over), d.spar(over)}
				for compared := 0; compared < ticks; {
					d.RunTicks(1000)
					compared += min(d.agree(members[0]), d.agree(members[1]))
					maps.DeleteFunc(d.copies[0].sums, func(tick history.Tick, _ game.Checksum) bool { return int64(tick) < d.counts().Tick-1000 })
				}
				for _, m := range members {
					assert.Equal(t, fighting.InputDelay, m.Stats().InputDelay)
					assert.Greater(t, m.Stats().Rollbacks, uint64(ticks/100))
					assert.Greater(t, part[tally](m.World(), m.Controlled()).Hits, int32(ticks/1000))
				}
				assert.EqualValues(t, 2, d.counts().StatesSent)
			})
		}
	}
}

func TestLockstepRunsEachTickOnce(t *testing.T) {
	d := newDojo(t, pure, servertest.Config{}, nil)
	a, _ := d.spar(roughLink), d.spar(roughLink)
	d.Run(10 * time.Second)
	assert.Equal(t, a.copy.runs, d.agree(a))
	assert.Zero(t, a.Stats().Rollbacks+a.Stats().Corrections)
	assert.False(t, a.Predicted(a.Controlled()))
	assert.InDelta(t, 180*ms, a.Stats().InputDelay, float64(40*ms))
}

func TestARollbackNeedsAnInputThatDiffersFromTheGuess(t *testing.T) {
	d := newDojo(t, fighting, servertest.Config{}, nil)
	config := servertest.ClientConfig{Link: servertest.Link{RTT: 100 * ms}}
	a, b := d.enter(config), d.enter(config)
	d.Run(time.Second)
	own, other := a.Stats().Rollbacks, b.Stats().Rollbacks
	from := part[stance](a.World(), a.Controlled()).At.X
	client.SetInput(a.Client.Client, pad{X: 1})
	d.Run(70 * ms)
	assert.Greater(t, part[stance](a.World(), a.Controlled()).At.X, from, "the player moves after its input delay, and not the round trip")
	d.Run(2 * time.Second)
	assert.Equal(t, own, a.Stats().Rollbacks)
	assert.Equal(t, other+1, b.Stats().Rollbacks)
	assert.True(t, b.Predicted(a.Controlled()))
}

func TestInputDelayFollowsTheLink(t *testing.T) {
	d := newDojo(t, netsys.Sync{Mode: netsys.Rollback, MaxInputDelay: 80 * ms, MaxPrediction: 200 * ms}, servertest.Config{}, nil)
	m := d.spar(servertest.Link{})
	for _, c := range []struct{ rtt, least, most time.Duration }{{30 * ms, 29 * ms, 31 * ms}, {150 * ms, 80 * ms, 80 * ms}, {400 * ms, 220 * ms, 280 * ms}} {
		m.SetLink(servertest.Link{RTT: c.rtt})
		d.Run(15 * time.Second)
		before := m.Stats()
		d.Run(2 * time.Second)
		assert.InDelta(t, (c.least+c.most)/2, before.InputDelay, float64(c.most-c.least)/2, "at %v", c.rtt)
		assert.Equal(t, before.StalledFrames, m.Stats().StalledFrames)
		assert.Equal(t, before.LateInputs, m.Stats().LateInputs)
	}
}

func TestLockstepSettlesSoonAfterTheLinkChanges(t *testing.T) {
	d := newDojo(t, pure, servertest.Config{TickRate: 20}, nil)
	m := d.spar(servertest.Link{RTT: 100 * ms})
	for _, link := range []servertest.Link{{RTT: 600 * ms}, {RTT: 100 * ms}, {RTT: 500 * ms, UpShare: 0.9}, {RTT: 100 * ms}} {
		m.SetLink(link)
		d.Run(2 * time.Second)
		before := m.Stats()
		d.Run(2 * time.Second)
		assert.Equal(t, before.StalledFrames, m.Stats().StalledFrames, "at %v", link.RTT)
		assert.InDelta(t, link.RTT+80*ms, before.InputDelay, float64(40*ms))
	}
}

func TestPlayersOnEqualLinksRollBackAlike(t *testing.T) {
	d := newDojo(t, fighting, servertest.Config{}, nil)
	var depths [2]struct{ ticks, count float64 }
	for i := range depths {
		m := d.spar(roughLink)
		m.OnFrame(func() {
			if report := m.Sim().Prediction(); report.RolledBack {
				depths[i].ticks, depths[i].count = depths[i].ticks+float64(report.Replayed), depths[i].count+1
			}
		})
		d.Run(1234 * ms)
	}
	d.Run(time.Minute)
	assert.InDelta(t, depths[0].ticks/depths[0].count, depths[1].ticks/depths[1].count, 0.6)
	assert.InEpsilon(t, depths[0].count, depths[1].count, 0.2)
}

func TestThePictureIsSmoothAtAnyFrameRate(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode netsys.Sync) {
		for _, fps := range []int{13, 60, 144} {
			d := newDojo(t, mode, servertest.Config{TickRate: 20}, nil)
			walker, watcher := d.enter(servertest.ClientConfig{}), d.enter(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * ms}, FPS: fps})
			d.Run(3 * time.Second)
			var xs []float32
			watcher.OnFrame(func() { xs = append(xs, part[stance](watcher.World(), walker.Controlled()).At.X) })
			client.SetInput(walker.Client.Client, pad{X: 1})
			d.Run(time.Second)
			step := 3 / float32(fps)
			least, most := strides(xs)
			assert.GreaterOrEqual(t, least, float32(0))
			assert.Less(t, most, 3.2*step, "a correction is spread out")
			xs = nil
			d.Run(3 * time.Second)
			least, most = strides(xs)
			assert.InEpsilon(t, step, least, 0.11, "at %d frames a second", fps)
			assert.InEpsilon(t, step, most, 0.11)
		}
	})
}

func TestASlowFrameShowsWhatChangedInAnyOfItsTicks(t *testing.T) {
	d := newDojo(t, pure, servertest.Config{}, nil)
	m := d.enter(servertest.ClientConfig{FPS: 10})
	for given := range int32(10) {
		d.Post(gift{Amount: 1})
		d.Run(710 * ms)
		require.Equal(t, given+1, part[tally](m.World(), m.Controlled()).Gifts)
	}
}

func TestThePictureHasEveryKindOfCollection(t *testing.T) {
	s := servertest.New(t, servertest.Config{
		Setup: depot.Setup(func(t netsys.Tick) bool { return t.Number%100 < 70 }), Params: map[string]string{"sync": "inputs"},
	})
	var clients []*servertest.Client
	for round := range netsys.TickNumber(3) {
		clients = append(clients, s.Join(servertest.ClientConfig{Link: roughLink, FPS: 15}))
		s.RunUntil(time.Minute, func() bool { return s.Game().Now().Number == 100*round+85 })
		for _, c := range clients {
			drawn := ecs.NewView[depot.Row](c.World())
			require.Equal(t, s.World().Len(), drawn.Len())
			for e, row := range ecs.NewView[depot.Row](s.World()).All() {
				got, _ := drawn.Get(e)
				require.Equal(t, fmt.Sprint(row.Crate, row.Plan, row.Diary, row.Left, row.Right), fmt.Sprint(got.Crate, got.Plan, got.Diary, got.Left, got.Right))
			}
		}
	}
}

func TestEventsAndCuesComeOnce(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode netsys.Sync) {
		d := newDojo(t, mode, servertest.Config{}, nil)
		a := d.enter(servertest.ClientConfig{Link: roughLink})
		var greetings []greeting
		var strikes []uint32
		var played, cancelled, shots int
		a.OnFrame(func() {
			greetings = slices.AppendSeq(greetings, client.Events[greeting](a.Client.Client))
			for s := range client.Events[struck](a.Client.Client) {
				strikes = append(strikes, s.Tick)
			}
			played += len(maps.Collect(client.Cues[smack](a.Client.Client)))
			cancelled += len(maps.Collect(client.CancelledCues[smack](a.Client.Client)))
		})
		b := d.enter(servertest.ClientConfig{Link: roughLink})
		b.OnFrame(func() { shots += len(slices.Collect(b.Shots())) })
		random := geom.NewRand(1)
		for range 300 {
			way := int8(math.Copysign(1, float64(part[stance](d.World(), a.Controlled()).At.X-part[stance](d.World(), b.Controlled()).At.X)))
			client.SetInput(a.Client.Client, pad{X: int8(random.IntN(3) - 1)})
			client.SetInput(b.Client.Client, pad{X: way, Punch: random.IntN(2) == 0})
			d.Run(100 * ms)
		}
		client.SetInput(b.Client.Client, pad{})
		d.Run(2 * time.Second)
		var hits []uint32
		for _, shot := range d.Shots() {
			if shot.Outcome == netsys.Struck {
				hits = append(hits, uint32((shot.When.Used*60+time.Second/2)/time.Second)+1)
			}
		}
		require.Greater(t, len(hits), 20)
		assert.Equal(t, []greeting{{1}}, greetings)
		assert.Equal(t, hits, strikes)
		assert.Equal(t, len(hits), played-cancelled)
		assert.Less(t, cancelled, len(hits)/2)
		assert.InDelta(t, len(d.Shots()), shots, 3)
	})
}

func TestALateInputIsReplacedAndNoCommandIsLost(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode netsys.Sync) {
		d := newDojo(t, mode, servertest.Config{}, nil)
		slow, other := d.enter(servertest.ClientConfig{Link: roughLink}), d.spar(servertest.Link{RTT: 100 * ms})
		d.Run(time.Second)
		before, late := other.Stats(), slow.Stats().LateInputs
		for serial := range uint16(8) {
			require.NoError(t, client.Send(slow.Client.Client, taunt{Serial: serial}))
			if serial == 2 {
				slow.Outage(5 * time.Second)
			}
			d.Run(500 * ms)
		}
		assert.Equal(t, client.Lost, slow.Status())
		d.Run(5 * time.Second)
		assert.Equal(t, before.StalledFrames, other.Stats().StalledFrames)
		assert.Equal(t, before.LateInputs, other.Stats().LateInputs)
		assert.Greater(t, slow.Stats().LateInputs, late+60)
		assert.Equal(t, []uint16{0, 1, 2, 3, 4, 5, 6, 7}, part[tally](other.World(), slow.Controlled()).Said)
		assert.Greater(t, d.agree(slow), 600)
		assert.EqualValues(t, 2, d.counts().StatesSent, "it catches up from the turns")
		d.inStep(slow)
	})
}

func TestAGameCanWaitForALateInput(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode netsys.Sync) {
		mode.Wait = 4 * time.Second
		d, over := newDojo(t, mode, servertest.Config{}, nil), servertest.Link{RTT: 100 * ms}
		slow, other := d.spar(over), d.spar(over)
		d.Run(2 * time.Second)
		late := slow.Stats().LateInputs + other.Stats().LateInputs
		other.OnFrame(func() { require.Equal(t, client.Playing, other.Status()) })
		slow.Outage(time.Second)
		d.Run(4 * time.Second)
		assert.InDelta(t, 60, d.counts().WaitedTicks, 18)
		assert.Greater(t, other.Stats().StalledFrames, uint64(40))
		assert.Equal(t, late, slow.Stats().LateInputs+other.Stats().LateInputs)
		d.inStep(slow)

		d.Run(10 * time.Second)
		before := d.counts()
		slow.Outage(9 * time.Second)
		d.Run(8 * time.Second)
		assert.InDelta(t, 60*mode.Wait.Seconds(), d.counts().WaitedTicks-before.WaitedTicks, 3)
		assert.InDelta(t, 4*60, d.counts().Tick-before.Tick, 5)
		d.Run(5 * time.Second)
		d.inStep(slow)
		d.inStep(other)
	})
}

func TestAPlayerWhoIsAlwaysLateSlowsAWaitingGameByATenth(t *testing.T) {
	d := newDojo(t, netsys.Sync{Mode: netsys.Lockstep, Wait: 500 * ms}, servertest.Config{}, nil)
	m := d.spar(servertest.Link{})
	for range 60 {
		m.Stall(400 * ms)
		d.Run(500 * ms)
	}
	assert.InDelta(t, 150, d.counts().WaitedTicks, 48)
}

func TestTurnsLargerThanADatagramArrive(t *testing.T) {
	answer := strings.Repeat("x", 200_000)
	handlers := []netsys.Handler{netsys.Handle(func(context.Context, lookUp) (string, error) { return answer, nil })}
	d := newDojo(t, fighting, servertest.Config{Handlers: handlers}, func(c *dojoCopy) {
		lookUps := netsys.NewCall[lookUp, string](c.Game)
		c.OnJoin(func(*netsys.Player) { lookUps.Ask(lookUp{}) })
		c.AddSystem(netsys.Gameplay, "answers", func(netsys.Tick) {
			for a := range lookUps.Answers() {
				for _, b := range c.boxers.All() {
					b.Tally.Gifts += int32(len(a.Value))
				}
			}
		})
	})
	over := roughLink
	over.MTU = 600
	m := d.spar(over)
	d.Post(gift{Amount: 7})
	require.NoError(t, client.Send(m.Client.Client, taunt{Serial: 1, Padding: make([]uint8, 1000)}))
	d.Run(10 * time.Second)
	assert.EqualValues(t, len(answer)+7, part[tally](m.World(), m.Controlled()).Gifts)
	assert.Contains(t, part[tally](m.World(), m.Controlled()).Said, uint16(1))
	d.inStep(m)
}

func TestAccountsStayOnTheServer(t *testing.T) {
	const account = `ann "the secret"`
	var asked []string
	handlers := []netsys.Handler{netsys.Handle(func(_ context.Context, l lookUp) (int32, error) {
		asked = append(asked, l.Account)
		return 5, nil
	})}
	d := newDojo(t, pure, servertest.Config{Handlers: handlers}, func(c *dojoCopy) {
		lookUps := netsys.NewCall[lookUp, int32](c.Game)
		c.OnJoin(func(p *netsys.Player) { lookUps.AskInOrder(p.Account(), lookUp{"bag:" + p.Account()}) })
		c.AddSystem(netsys.Gameplay, "answers", func(t netsys.Tick) {
			for p := range c.Players() {
				for a := range lookUps.Answers() {
					if a.Request.Account == "bag:"+p.Account() {
						part[tally](c.World(), p.Controlled()).Gifts += a.Value
					}
				}
				if t.Number == 300 {
					c.End(netsys.Result{Scores: map[string]int64{p.Account(): 3}, Data: c.SessionName() + " " + p.Account()})
				}
			}
		})
	})
	ann, bob := d.enter(servertest.ClientConfig{Account: account}), d.enter(servertest.ClientConfig{Account: "bob", Link: roughLink})
	d.RunUntil(10*time.Second, func() bool { _, over := d.Result(); return over })
	assert.Equal(t, []string{"bag:" + account, "bag:bob"}, asked)
	assert.EqualValues(t, 5, part[tally](bob.World(), ann.Controlled()).Gifts)
	assert.Regexp(t, "^alias-[0-9a-f]{24}$", bob.copy.lucks.Get(ann.Controlled()).Owner)
	result, _ := d.Result()
	assert.Equal(t, netsys.Result{Scores: map[string]int64{account: 3}, Data: "main " + account}, result)
	assert.GreaterOrEqual(t, bob.Sim().Confirmed(), history.Tick(300), "the session waits until its clients have seen the end")
}

func TestASpectatorSimulatesTheMatchLate(t *testing.T) {
	d := newDojo(t, fighting, servertest.Config{}, nil)
	early := d.enter(servertest.ClientConfig{Spectate: true, Link: roughLink})
	player := d.spar(roughLink)
	d.Run(5 * time.Second)
	late := d.enter(servertest.ClientConfig{Spectate: true})
	late.Follow(player.Player())
	late.OnFrame(func() { require.LessOrEqual(t, int64(late.Sim().Confirmed()), d.counts().Tick-120) })
	for _, m := range []member{early, late} {
		d.inStep(m)
		assert.InDelta(t, d.Now()-2*time.Second, m.ViewTime(), float64(200*ms))
		assert.Zero(t, m.Stats().Rollbacks)
	}
	assert.Equal(t, player.Controlled(), late.Followed())
}

func TestAPlayerWhoIsKickedAsItJoinsIsSentNothing(t *testing.T) {
	d := newDojo(t, fighting, servertest.Config{}, func(c *dojoCopy) { c.OnJoin(func(p *netsys.Player) { p.Kick("banned") }) })
	c := d.Connect(servertest.ClientConfig{})
	d.Run(time.Second)
	requireRefusal(t, c, client.Kicked, "banned")
	assert.Zero(t, d.counts().StatesSent+c.Stats().Snapshots)
}

func TestLevelsChangeInTheInputOnlyMode(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode netsys.Sync) {
		d := newDojo(t, mode, servertest.Config{}, func(c *dojoCopy) {
			c.AddLevel("yard", nil)
			c.AddLevel("roof", nil)
			c.AddSystem(netsys.Gameplay, "rounds", func(t netsys.Tick) {
				if t.Number == 120 {
					c.ChangeLevel("roof", time.Minute)
				}
			})
		})
		m := d.spar(roughLink)
		m.SetLoading(true)
		d.Run(4 * time.Second)
		assert.Equal(t, []string{"yard", "roof"}, []string{m.LevelName(), m.NextLevel()})
		m.SetLoading(false)
		d.Run(time.Second)
		late := d.spar(roughLink)
		assert.Equal(t, []string{"roof", "roof"}, []string{m.LevelName(), late.LevelName()})
		assert.True(t, late.Arrived())
		d.inStep(m)
	})
}

func TestAnInputOnlySessionGoesOnAfterARestart(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode netsys.Sync) {
		d := newDojo(t, mode, servertest.Config{}, nil, saving)
		m := d.enter(servertest.ClientConfig{Account: "ann", Link: roughLink, Bot: sparring})
		d.Run(time.Second)
		stream, own, alias := save(t, d.Server), m.Controlled(), d.Player(m.Client).Account()
		undone := d.spar(roughLink)
		d.Run(3 * time.Second)
		undone.Crash()
		type sprite struct{}
		give(m.World(), own, sprite{})
		crash(t, d.Server, stream, time.Second, nil)
		d.copies[0] = d.copies[len(d.copies)-1]
		d.Run(6 * time.Second)
		d.inStep(m)
		assert.NotNil(t, part[sprite](m.World(), own))
		assert.Equal(t, 1, ecs.NewView[boxer](m.World()).Len())
		assert.Equal(t, "ann", d.Sim().Session.Account(alias))
	})
}

func TestATestCanArrangeTheServersWorld(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode netsys.Sync) {
		d := newDojo(t, mode, servertest.Config{CheckDeterminism: true}, nil)
		m := d.enter(servertest.ClientConfig{Link: roughLink})
		for range 12 {
			part[tally](d.World(), m.Controlled()).Gifts++
			d.Run(100 * ms)
			d.Do(func(netsys.Tick) { part[tally](d.World(), m.Controlled()).Gifts++ })
			d.Run(time.Second)
		}
		d.Run(time.Second)
		assert.EqualValues(t, 24, part[tally](m.World(), m.Controlled()).Gifts)
		assert.Zero(t, d.counts().Desyncs)
	})
}

func TestTheDeterminismCheckRollsBack(t *testing.T) {
	for name, forgetful := range map[string]bool{"a sound game": false, "one with a variable": true} {
		t.Run(name, func(t *testing.T) {
			noted := &complaints{TB: t}
			d := newDojo(noted, fighting, servertest.Config{CheckDeterminism: true}, func(c *dojoCopy) {
				// Running this twice in one tick gives the same result, so only a rollback shows the fault.
				var newest netsys.TickNumber
				c.AddSystem(netsys.Gameplay, "remember", func(t netsys.Tick) {
					for _, b := range c.boxers.All() {
						if newest = max(newest, t.Number); forgetful {
							b.Tally.Gifts = int32(newest)
						}
					}
				})
			})
			d.Connect(servertest.ClientConfig{Bot: sparring})
			if d.Run(5 * time.Second); forgetful {
				require.Len(t, noted.errors, 1)
				assert.Regexp(t, `after a rollback of \d ticks: entity 64v1, tally.Gifts`, noted.errors[0])
			} else {
				assert.Empty(t, noted.errors)
			}
		})
	}
}
