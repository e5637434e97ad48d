package servertest_test

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/tick/lockstep/turns"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestADesyncIsNamedAndRepaired(t *testing.T) {
	faults := map[string]struct {
		plant func(*dojoCopy, ecs.Entity)
		says  string
	}{
		"a field":   {func(c *dojoCopy, e ecs.Entity) { part[tally](c.World(), e).Gifts = 9 }, "entity 64v1, tally.Gifts: 9, not 0"},
		"a slice":   {func(c *dojoCopy, e ecs.Entity) { c.lucks.Get(e).Draws = make([]uint64, 9) }, "entity 64v1, luck.Draws: 9 elements, not"},
		"a removal": {func(c *dojoCopy, e ecs.Entity) { strip[components.Hitboxes](c.World(), e) }, "entity 64v1, Hitboxes: absent, not present"},
		"a despawn": {func(c *dojoCopy, e ecs.Entity) { c.World().Despawn(e) }, "Hitboxes): absent, not present"},
		"a spawn":   {func(c *dojoCopy, _ ecs.Entity) { c.boxers.Spawn() }, "the whole entity (stance, tally): present, not absent"},
		"a map":     {func(c *dojoCopy, e ecs.Entity) { c.lucks.Get(e).Debts = map[string]int{"bob": 1} }, "luck.Debts[bob]: present, not absent"},
		"a team":    {func(c *dojoCopy, e ecs.Entity) { c.SetTeam(e, 3) }, "the engine's Marks[64].Team: 3, not 0"},
	}
	inBothModes(t, func(t *testing.T, mode netsys.Sync) {
		for name, fault := range faults {
			t.Run(name, func(t *testing.T) {
				d := newDojo(&complaints{TB: t}, mode, servertest.Config{}, nil)
				victim, other, found := d.spar(roughLink), d.spar(roughLink), d.desyncs()
				at, own := d.counts().Tick+60, victim.Controlled()
				victim.copy.meddle = func(t netsys.Tick) {
					if int64(t.Number) == at {
						fault.plant(victim.copy, own)
					}
				}
				d.RunTicks(60)
				d.RunUntil(time.Second, func() bool { return len(*found) > 0 })
				assert.Equal(t, history.Tick(at), (*found)[0].Tick)
				assert.EqualValues(t, victim.Player(), (*found)[0].Player)
				assert.Contains(t, (*found)[0].Finding, fault.says)
				d.inStep(victim)
				assert.Len(t, *found, 1)
				assert.Zero(t, part[tally](victim.World(), own).Gifts)
				assert.Equal(t, []uint64{1, 0}, []uint64{victim.Stats().ChecksumMismatches, other.Stats().ChecksumMismatches})
			})
		}
	})
}

func TestAClientThatKeepsDivergingIsSentAway(t *testing.T) {
	d := newDojo(&complaints{TB: t}, fighting, servertest.Config{}, nil)
	broken, other := d.spar(roughLink), d.spar(servertest.Link{RTT: 50 * ms})
	broken.copy.meddle = func(netsys.Tick) { part[tally](broken.copy.World(), 1<<32|64).Gifts++ }
	found := d.desyncs()
	d.Run(time.Minute)
	assert.Len(t, *found, int(d.counts().Desyncs), "each is reported, the last one too")
	for _, desync := range *found {
		assert.NotEmpty(t, desync.Finding)
	}
	requireRefusal(t, broken.Client, client.Failed, "keeps differing")
	assert.EqualValues(t, 1+8, d.counts().StatesSent)
	assert.Zero(t, other.Stats().StalledFrames)
}

func TestADesyncIsReportedIfTheSessionClosesBeforeItsRepair(t *testing.T) {
	d := newDojo(&complaints{TB: t}, pure, servertest.Config{}, nil)
	broken, found := d.spar(roughLink), d.desyncs()
	broken.copy.meddle = func(netsys.Tick) { part[tally](broken.copy.World(), 1<<32|64).Gifts++ }
	d.RunUntil(time.Second, func() bool { return d.counts().Desyncs > 0 })
	d.Sim().Session.Close(link.Refusal{Reason: link.Ended}, &link.Batch{})
	require.Len(t, *found, 1)
	assert.Contains(t, (*found)[0].Finding, "was gone")
}

func TestFalseReportsHarmOnlyTheirSender(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, change := range map[string]func(*turns.Report){
		"a desync in every packet": func(r *turns.Report) { r.Diverged, r.Finding = r.Confirmed, "line\nbreak" },
		"one long ago":             func(r *turns.Report) { r.Diverged = r.Confirmed - 1<<30 },
		"no turn ever came":        func(r *turns.Report) { r.Held, r.Confirmed = 1, 1 },
		"anything": func(r *turns.Report) {
			r.Loads, r.Held = random.Uint32N(4), history.Tick(random.Uint32())
			r.Confirmed = r.Held - history.Tick(random.Uint32N(1000))
			r.Diverged = r.Confirmed - history.Tick(random.Uint32N(1000))
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDojo(t, pure, servertest.Config{}, nil)
			cheat, other, found := d.spar(servertest.Link{}), d.spar(servertest.Link{RTT: 50 * ms}), d.desyncs()
			d.forge(cheat, change)
			d.Run(90 * time.Second)
			assert.LessOrEqual(t, d.counts().StatesSent, uint64(1+8))
			assert.Zero(t, other.Stats().StalledFrames)
			d.inStep(other)
			for _, desync := range *found {
				assert.NotContains(t, desync.String(), "\n")
			}
		})
	}
}

func TestStartingOverBuysNoMoreStates(t *testing.T) {
	for _, goodbye := range []bool{false, true} {
		d := newDojo(t, fighting, servertest.Config{}, nil)
		for range 60 {
			c := d.Connect(servertest.ClientConfig{Account: "ann"})
			if d.Run(450 * ms); goodbye {
				require.NoError(t, c.Close())
			}
			d.Run(50 * ms)
			c.Crash()
		}
		assert.InDelta(t, 8, d.counts().StatesSent, 1)
	}
}

func TestInputsForOtherTimesHarmOnlyTheirSender(t *testing.T) {
	for _, shift := range []int64{-1000, -30, 100, 2000} {
		d := newDojo(t, pure, servertest.Config{}, nil)
		cheat, other := d.enter(servertest.ClientConfig{}), d.spar(servertest.Link{RTT: 50 * ms})
		d.Sim().Rewrite = func(from *sim.Client, payload []byte) []byte {
			core := d.Sim().Session.Game()
			if from != cheat.Sim() {
				return payload
			}
			var w bitio.Writer
			(&wire.InputHead{Newest: int64(core.Now()) + shift}).Write(&w)
			var blank wire.Input
			blank.Blank(2, 0)
			w.Bool(true)
			(&wire.Input{Words: []int32{1, 0}}).Write(&w, core.Inputs(), &blank)
			w.Bool(false)
			return append([]byte{0, 0}, w.Bytes()...)
		}
		d.Run(2 * time.Second)
		assert.Zero(t, d.counts().DroppedPackets)
		// An input for the past is the best guess at the present, and one for the far future is dropped.
		assert.LessOrEqual(t, part[stance](d.World(), cheat.Controlled()).At.X, float32(1+2*3))
		assert.Equal(t, shift > 0, d.counts().InputsExcess > 100)
		assert.Zero(t, other.Stats().StalledFrames)
		d.inStep(other)
	}
}

func TestAFloodOfCommandsFillsNobodysLink(t *testing.T) {
	d := newDojo(t, pure, servertest.Config{TickRate: 20}, nil)
	cheat, other := d.enter(servertest.ClientConfig{}), d.spar(servertest.Link{RTT: 100 * ms})
	// A channel of its own gets past the client's limit.
	channel, schema := reliable.New(reliable.Config{}), d.Sim().Session.Game().Schema()
	words, _ := schema.Commands[0].Pack(nil, reflect.ValueOf(&taunt{Padding: make([]uint8, 240)}).UnsafePointer())
	var w bitio.Writer
	(&wire.Command{Words: words}).Write(&w, schema)
	d.Sim().Rewrite = func(from *sim.Client, payload []byte) []byte {
		if from != cheat.Sim() {
			return payload
		}
		for channel.Send(w.Bytes()) == nil {
		}
		report, rest, _ := turns.ParseReport(payload, d.Sim().Session.Game().Now())
		return append(channel.Append(report.Append(nil), d.Now(), time.Hour, 1100), rest[1:]...)
	}
	before := other.Stats()
	d.Run(10 * time.Second)
	assert.InDelta(t, 20+10*10, part[tally](d.World(), cheat.Controlled()).Taunts, 5)
	assert.Less(t, other.Stats().BytesDown-before.BytesDown, uint64(10*12_000))
	assert.Equal(t, before.StalledFrames, other.Stats().StalledFrames)
}

func TestAClientThatIsTooSlowIsToldSo(t *testing.T) {
	d := newDojo(t, fighting, servertest.Config{}, nil)
	slow, hidden := d.spar(roughLink), d.spar(roughLink)
	// Each frame takes longer than the ticks that it may run, or just a second, as in a hidden tab.
	slow.OnFrame(func() { slow.Stall(1800 * ms) })
	hidden.OnFrame(func() { hidden.Stall(time.Second) })
	d.Sim().AroundTick = func(tick func()) {
		before := d.counts().TooSlow
		if tick(); d.counts().TooSlow > before {
			slow.Outage(100 * ms) // it is told even if the goodbyes are lost
		}
	}
	d.Run(40 * time.Second)
	requireRefusal(t, slow.Client, client.TooSlow, "is not catching up")
	assert.EqualValues(t, 1, d.counts().TooSlow)
	hidden.OnFrame(nil)
	d.Run(2 * time.Second)
	d.inStep(hidden)
}

func TestCatchingUpIsSpreadOverFrames(t *testing.T) {
	d := newDojo(t, pure, servertest.Config{}, nil)
	m := d.spar(roughLink)
	runs, most := m.copy.runs, 0
	m.OnFrame(func() { runs, most = m.copy.runs, max(most, m.copy.runs-runs) })
	m.Outage(8 * time.Second)
	d.Run(15 * time.Second)
	assert.Equal(t, 5, most)
	d.inStep(m)
}

func TestWhatCannotBeHiddenIsRefused(t *testing.T) {
	type hand struct {
		Card uint8 `net:"private"`
	}
	type essay struct {
		Text []uint8 `net:"max=5000"`
	}
	type chained struct{ Next *int }
	for says, declare := range map[string]func(*netsys.Game){
		"SetVisibility: in an input-only mode":    func(g *netsys.Game) { g.SetVisibility(func(*netsys.Player, ecs.Entity) bool { return true }) },
		"tally is replicated to its owner":        netsys.ReplicateToOwner[tally],
		"spark is replicated to its owner or its": netsys.ReplicateToTeam[spark],
		"hand.Card is private":                    func(g *netsys.Game) { netsys.Predict(g, func(netsys.Step, hand, struct{ Stance *stance }) {}) },
		"the command essay can take":              func(g *netsys.Game) { netsys.NewCommand[essay](g) },
		"chained.Next: a *int cannot be saved":    func(g *netsys.Game) { ecs.NewComponent[chained](g.World()) },
		"Wait can be from 0 to 10s":               func(g *netsys.Game) { g.SetSync(netsys.Sync{Mode: netsys.Lockstep, Wait: time.Minute}) },
		"in lockstep nothing is predicted":        func(g *netsys.Game) { g.SetSync(netsys.Sync{Mode: netsys.Lockstep, MaxPrediction: ms}) },
		"waits for nobody":                        func(g *netsys.Game) { g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction, Wait: ms}) },
		"Interpolation has no input delay":        func(g *netsys.Game) { g.SetSync(netsys.Sync{InputDelay: ms}) },
		"9 is no mode":                            func(g *netsys.Game) { g.SetSync(netsys.Sync{Mode: 9}) },
		"SetSync: MaxPrediction":                  func(g *netsys.Game) { g.SetSync(netsys.Sync{Mode: netsys.Rollback, MaxPrediction: -1}) },
	} {
		_, err := session.New(session.Config{Setup: func(core *game.Game) {
			g := (*netsys.Game)(core)
			g.SetSync(pure)
			netsys.Replicate[stance](g)
			declare(g)
		}}, nil, 0)
		assert.ErrorContains(t, err, says)
	}
}

func TestAComponentThatSetupDoesNotNameEndsTheSession(t *testing.T) {
	type afterthought struct{ N int }
	d := newDojo(t, fighting, servertest.Config{}, func(c *dojoCopy) {
		c.OnStart(func(netsys.Tick) { ecs.NewView[struct{ A *afterthought }](c.World()).Spawn() })
	})
	defer func() {
		assert.ErrorContains(t, recover().(error), "first uses the component servertest_test.afterthought after Setup")
	}()
	d.Sim().RunTicks(1)
}

func TestAClientOfTheOtherModeIsOutdated(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) { g.SetSync(pure) }})
	c := s.Connect(servertest.ClientConfig{Setup: func(*netsys.Game) {}})
	s.Run(time.Second)
	requireRefusal(t, c, client.Outdated, "modes")
}

// TestSoakWithInputsOnly mixes every fault of a link with joins, leaves and spectators. No client may desync, and in the end
// each must draw the server's world.
