package servertest_test

import (
	"cmp"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/tick/lockstep"
	"github.com/retick/retick/internal/tick/lockstep/turns"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// The dojo is a fighting game for the input-only mode. It uses all that can enter a tick, and most that a tick can do.

type pad struct {
	X     int8 `net:"min=-1,max=1"`
	Punch bool `net:"trigger"`
}

type stance struct {
	At       geom.Vec2 `net:"position"`
	Cooldown uint8
}

type tally struct {
	Hits, Taunts, Gifts int32
	Said                []uint16 `net:"max=8"`
}

// luck is not replicated.
type luck struct {
	Draws  []uint64
	Debts  map[string]int
	Owner  string
	cached int `save:"-"`
}

type spark struct{ Left uint8 }

type boxer struct {
	Stance *stance
	Tally  *tally
}

type flying struct {
	Stance *stance
	Spark  *spark
}

type (
	taunt struct {
		Serial  uint16
		Padding []uint8 `net:"max=1000"`
	}
	gift     struct{ Amount int32 }
	greeting struct{ Player uint32 }
	struck   struct{ Tick uint32 }
	smack    struct{}
	lookUp   struct{ Account string }
)

// A dojo is a session with what its machines have noted.
type dojo struct {
	*servertest.Server
	t    testing.TB
	mode netsys.Sync
	// copies has one for each run of Setup: the server's first, and then each client's.
	copies []*dojoCopy
	// more declares what one test adds.
	more func(*dojoCopy)
}

type dojoCopy struct {
	*netsys.Game
	boxers *ecs.View[boxer]
	lucks  *ecs.Component[luck]
	// sums has each tick's checksum as it was last simulated, and runs counts all ticks.
	sums map[history.Tick]game.Checksum
	runs int
	// meddle runs in each tick, on this machine alone.
	meddle func(netsys.Tick)
}

var pure, fighting = netsys.Sync{Mode: netsys.Lockstep}, netsys.Sync{Mode: netsys.Rollback, InputDelay: 2 * time.Second / 60, MaxPrediction: 400 * ms}

var roughLink = servertest.Link{RTT: 100 * ms, Jitter: 10 * ms, Loss: 0.05}

func newDojo(t testing.TB, mode netsys.Sync, config servertest.Config, more func(*dojoCopy), adjustments ...func(*sim.Config)) *dojo {
	d := &dojo{t: t, mode: mode, more: more}
	config.Setup, config.TickRate = d.setUp, cmp.Or(config.TickRate, 60)
	d.Server = servertest.NewAdjusted(t, config, func(c *sim.Config) {
		for _, adjust := range adjustments {
			adjust(c)
		}
	})
	return d
}

func (d *dojo) setUp(g *netsys.Game) {
	g.SetSync(d.mode)
	netsys.Replicate[stance](g)
	netsys.Replicate[tally](g)
	netsys.Replicate[spark](g)
	c := &dojoCopy{Game: g, boxers: ecs.NewView[boxer](g.World()), lucks: ecs.NewComponent[luck](g.World()), sums: map[history.Tick]game.Checksum{}}
	d.copies = append(d.copies, c)
	c.addFighting()
	c.addTalk()
	if d.more != nil {
		d.more(c)
	}
	g.AddSystem(netsys.Gameplay, "note", func(t netsys.Tick) {
		if c.meddle != nil {
			c.meddle(t)
		}
		c.sums[history.Tick(t.Number)], c.runs = (*game.Game)(g).State().Checksum(), c.runs+1
	})
}

func (c *dojoCopy) addFighting() {
	g := c.Game
	hitboxes, shapes := netsys.NewHitboxes(g, netsys.Part{Name: "body", Shape: geom.Shape{Kind: geom.SphereShape, Radius: 0.5}}), ecs.NewComponent[components.Hitboxes](g.World())
	fist, smacks, strikes := netsys.NewWeapon(g, netsys.WeaponRules{Name: "fist", Range: 3}), netsys.NewCue[smack](g), netsys.NewEvent[struck](g)
	sparks, all := netsys.NewSpawner(g, func(float32, geom.Level, flying) bool { return true }), ecs.NewView[flying](g.World())
	g.OnJoin(func(p *netsys.Player) {
		e, b := c.boxers.Spawn()
		b.Stance.At.X = float32(p.ID() % 4)
		p.Control(e)
		shapes.Set(e, hitboxes)
		c.lucks.Set(e, luck{Owner: p.Account()})
	})
	netsys.Predict(g, func(s netsys.Step, in pad, b boxer) {
		b.Stance.At.X = min(max(b.Stance.At.X+geom.Mul(float32(in.X), 3*s.Dt), -5), 30)
		if b.Stance.Cooldown = max(b.Stance.Cooldown, 1) - 1; in.Punch && b.Stance.Cooldown == 0 {
			b.Stance.Cooldown = 12
			fist.Fire(s, geom.Vec3{}, geom.Vec3{X: float32(in.X) - 0.5})
			f := sparks.Spawn(s)
			f.Stance.At, f.Spark.Left = b.Stance.At, uint8(5+s.Rand.IntN(20))
		}
	})
	g.AddSystem(netsys.Gameplay, "hits", func(t netsys.Tick) {
		for shot := range fist.Shots() {
			if target, ok := c.boxers.Get(shot.Hit.Entity); ok {
				target.Tally.Hits++
				target.Stance.At.X = geom.Mul(target.Stance.At.X, t.Rand.Range(0.5, 0.9))
				l := c.lucks.Get(shot.Hit.Entity)
				l.Draws, l.cached = append(l.Draws[max(len(l.Draws)-3, 0):], t.Rand.Uint64()), c.runs
				smacks.Play(shot.Hit.Entity, smack{})
				strikes.SendAbout(shot.Hit.Entity, struck{uint32(t.Number)})
			}
		}
		for e, f := range all.All() {
			if f.Stance.At.Y, f.Spark.Left = f.Stance.At.Y+t.Dt, f.Spark.Left-1; f.Spark.Left == 0 {
				g.World().Despawn(e)
			}
		}
	})
}

func (c *dojoCopy) addTalk() {
	g := c.Game
	taunts, gifts, greetings := netsys.NewCommand[taunt](g), netsys.NewMessage[gift](g), netsys.NewEvent[greeting](g)
	g.OnJoin(func(p *netsys.Player) { greetings.Send(p, greeting{uint32(p.ID())}) })
	g.AddSystem(netsys.Gameplay, "talk", func(netsys.Tick) {
		for p, said := range taunts.All() {
			if b, ok := c.boxers.Get(p.Controlled()); ok {
				b.Tally.Taunts, b.Tally.Said = b.Tally.Taunts+1, append(b.Tally.Said[max(len(b.Tally.Said)-7, 0):], said.Serial)
			}
		}
		for given := range gifts.All() {
			for _, b := range c.boxers.All() {
				b.Tally.Gifts += given.Amount
			}
		}
	})
}

// sparring changes its input several times a second, and stays near the middle.
func sparring(c *client.Client, seed uint64) func() {
	random := geom.NewRand(seed)
	return func() {
		if random.IntN(10) == 0 {
			in := pad{X: int8(random.IntN(3) - 1), Punch: random.IntN(3) == 0}
			if own := part[stance](c.World(), c.Controlled()); own != nil && own.At.Length() > 2 {
				in.X = int8(-math.Copysign(1, float64(own.At.X)))
			}
			client.SetInput(c, in)
		}
		if random.IntN(300) == 0 {
			_ = client.Send(c, taunt{Serial: uint16(random.IntN(1000))}) // a spectator's or a lost client's fails
		}
	}
}

// A member is a client with its copy of the game.
type member struct {
	*servertest.Client
	copy *dojoCopy
}

func (d *dojo) enter(config servertest.ClientConfig) member {
	d.t.Helper()
	c := d.Join(config)
	return member{c, d.copies[len(d.copies)-1]}
}

func (d *dojo) spar(over servertest.Link) member {
	d.t.Helper()
	return d.enter(servertest.ClientConfig{Link: over, Bot: sparring})
}

func (d *dojo) counts() session.Status { return d.Sim().Session.Status() }

// agree compares the whole checksum of each tick that a client has confirmed with the server's, and returns how many those
// were. It then forgets the client's.
func (d *dojo) agree(m member) (ticks int) {
	d.t.Helper()
	confirmed := m.Sim().Confirmed()
	for tick, sum := range m.copy.sums {
		if tick > confirmed {
			continue
		}
		if sum != d.copies[0].sums[tick] {
			d.t.Fatalf("player %d has %v in tick %d, and the server %v", m.Player(), sum, tick, d.copies[0].sums[tick])
		}
		delete(m.copy.sums, tick)
		ticks++
	}
	return ticks
}

// inStep requires that a client plays, and agrees with the server in the next second.
func (d *dojo) inStep(m member) {
	d.t.Helper()
	clear(m.copy.sums)
	d.Run(time.Second + 4*time.Second/time.Duration(d.Game().TickRate()))
	require.Equal(d.t, client.Playing, m.Status(), "%v", m.Err())
	require.Positive(d.t, d.agree(m))
}

// desyncs collects what the server would log.
func (d *dojo) desyncs() *[]lockstep.Desync {
	var all []lockstep.Desync
	d.Sim().Session.Pipeline().Lockstep.OnDesync = func(found lockstep.Desync) { all = append(all, found) }
	return &all
}

// forge has the server read a client's reports as changed by a function.
func (d *dojo) forge(m member, change func(*turns.Report)) {
	d.Sim().Rewrite = func(from *sim.Client, payload []byte) []byte {
		report, rest, ok := turns.ParseReport(payload, d.Sim().Session.Game().Now())
		if from != m.Sim() || !ok {
			return payload
		}
		change(&report)
		return append(report.Append(nil), rest...)
	}
}
