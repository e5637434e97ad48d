package manual

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

const bagSize = 200

type Item struct {
	Kind  uint16
	Wear  uint8
	Label string `net:"max=24"`
}

type Bag struct {
	Gold  uint32
	Items []Item `net:"max=200"`
}

// An Offer is for all to see. Its Number changes with each new one, so that nobody buys what has been swapped.
type Offer struct {
	Number, Price uint32
	Items         []Item `net:"max=8"`
}

type Sell struct {
	Price uint32
	Slots []uint8 `net:"max=8"`
}

type Accept struct {
	Seller ecs.Entity
	Number uint32
}

type trader struct {
	Bag   *Bag
	Offer *Offer
}

func addTrading(g *netsys.Game) {
	netsys.ReplicateToOwner[Bag](g)
	netsys.Replicate[Offer](g)
	sells, accepts, traders := netsys.NewCommand[Sell](g), netsys.NewCommand[Accept](g), ecs.NewView[trader](g.World())

	g.AddSystem(netsys.Gameplay, "trade", func(netsys.Tick) {
		for p, sell := range sells.All() {
			if me, ok := traders.Get(p.Controlled()); ok {
				offer(me, sell)
			}
		}
		for p, accept := range accepts.All() {
			me, present := traders.Get(p.Controlled())
			seller, found := traders.Get(accept.Seller)
			if present && found && seller.Offer.Number == accept.Number {
				buy(me, seller)
			}
		}
	})
}

// offer takes back the last offer, and moves the chosen items out of the bag, so that none can be sold twice.
func offer(me trader, sell Sell) {
	all := slices.Concat(me.Bag.Items, me.Offer.Items)
	me.Bag.Items, *me.Offer = nil, Offer{Number: me.Offer.Number + 1, Price: sell.Price}
	for slot, item := range all {
		if slices.Contains(sell.Slots, uint8(slot)) {
			me.Offer.Items = append(me.Offer.Items, item)
		} else {
			me.Bag.Items = append(me.Bag.Items, item)
		}
	}
}

func buy(me, seller trader) {
	deal := *seller.Offer
	if me.Bag.Gold >= deal.Price && len(me.Bag.Items)+len(me.Offer.Items)+len(deal.Items) <= bagSize {
		me.Bag.Gold -= deal.Price
		seller.Bag.Gold += deal.Price
		me.Bag.Items, *seller.Offer = append(me.Bag.Items, deal.Items...), Offer{Number: deal.Number + 1}
	}
}

func TestAnItemIsSoldOnceAndArrivesWithItsPrice(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: addTrading, CheckDeterminism: true})
	var clients []*servertest.Client
	for range 3 {
		c := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * time.Millisecond, Loss: 0.1}})
		e, me := ecs.NewView[trader](s.World()).Spawn()
		me.Bag.Gold = 10
		s.Player(c).Control(e)
		clients = append(clients, c)
	}
	seller := s.Player(clients[0]).Controlled()
	get[Bag](s.World(), seller).Items = []Item{{Kind: 1}, {Kind: 2, Label: "Sting"}}
	require.NoError(t, client.Send(clients[0].Client, Sell{Price: 7, Slots: []uint8{1, 1, 99}}))
	s.Run(2 * time.Second)

	for _, c := range clients[1:] {
		assert.Nil(t, get[Bag](c.World(), seller))
		require.NoError(t, client.Send(c.Client, Accept{Seller: seller, Number: get[Offer](c.World(), seller).Number}))
		c.OnFrame(func() {
			bag := get[Bag](c.World(), c.Controlled())
			assert.EqualValues(t, 10-7*len(bag.Items), bag.Gold)
		})
	}
	s.Run(2 * time.Second)
	bag := func(c *servertest.Client) Bag { return *get[Bag](c.World(), c.Controlled()) }
	assert.Equal(t, Bag{Gold: 17, Items: []Item{{Kind: 1}}}, bag(clients[0]))
	assert.ElementsMatch(t, []Bag{{Gold: 10}, {Gold: 3, Items: []Item{{Kind: 2, Label: "Sting"}}}}, []Bag{bag(clients[1]), bag(clients[2])})
}

type Pantry struct {
	Portions map[string]uint8 `net:"max=40,inner=16"`
}

// eatOne takes from the first food in alphabetical order.
func eatOne(p *Pantry) {
	for food, portions := range netsys.Sorted(p.Portions) {
		if portions > 0 {
			p.Portions[food]--
			return
		}
	}
}

func TestASortedLoopPassesTheDeterminismCheck(t *testing.T) {
	s := servertest.New(t, servertest.Config{CheckDeterminism: true, Setup: func(g *netsys.Game) {
		netsys.Replicate[Pantry](g)
		pantry := ecs.NewSingleton[Pantry](g.World())
		g.OnStart(func(netsys.Tick) { pantry.Set(Pantry{map[string]uint8{"figs": 4, "bread": 4, "oats": 4, "cheese": 4}}) })
		g.AddSystem(netsys.Gameplay, "eat", func(netsys.Tick) { eatOne(pantry.Get()) })
	}})
	s.RunTicks(9)
	assert.Equal(t, map[string]uint8{"figs": 3, "bread": 0, "oats": 4, "cheese": 0}, ecs.NewSingleton[Pantry](s.World()).Get().Portions)
}

const side = 256

type Cave struct {
	Rock []uint8 `net:"max=65536"` // how many more blows each tile takes
}

// tile is nil beyond the edge, and on a client until the cave has arrived.
func (c *Cave) tile(x, z int) *uint8 {
	if c == nil || min(x, z) < 0 || max(x, z) >= side {
		return nil
	}
	return &c.Rock[z*side+x]
}

// caveLevel is a geom.Level of one-metre tiles.
type caveLevel struct{ cave *ecs.Singleton[Cave] }

func (l caveLevel) Sweep(from, move, half geom.Vec3) (first geom.Hit, met bool) {
	to, cave := from.Add(move), l.cave.Get()
	for z := int(min(from.Z, to.Z)-half.Z) - 1; z <= int(max(from.Z, to.Z)+half.Z); z++ {
		for x := int(min(from.X, to.X)-half.X) - 1; x <= int(max(from.X, to.X)+half.X); x++ {
			box := geom.BoxAround(geom.Vec3{X: float32(x) + 0.5, Z: float32(z) + 0.5}, geom.Vec3{X: 0.5, Y: 2, Z: 0.5})
			if rock := cave.tile(x, z); rock != nil && *rock == 0 {
				continue
			}
			if hit, ok := box.Sweep(from, move, half); ok && (!met || hit.Fraction < first.Fraction) {
				first, met = hit, true
			}
		}
	}
	return first, met
}

type Dig struct {
	Toward geom.Vec2 `net:"min=-1,max=1"`
}

type miner struct{ Body *Body }

func addMining(g *netsys.Game) {
	netsys.Replicate[Body](g)
	netsys.Replicate[Cave](g)
	netsys.PredictAll[Body](g)
	netsys.PredictAll[Cave](g)
	g.SetLevel(caveLevel{ecs.NewSingleton[Cave](g.World())})

	netsys.Predict(g, func(s netsys.Step, in Dig, m miner) {
		step := in.Toward.Limit(1).Scale(4 * s.Dt)
		if _, blocked := s.Level.Sweep(m.Body.At.XZ(), step.XZ(), geom.Vec3{X: 0.3, Z: 0.3}); !blocked {
			m.Body.At = m.Body.At.Add(step)
		}
	})

	caves, miners := netsys.NewPredictedView[struct{ Cave *Cave }](g), netsys.NewPredictedView[miner](g)
	g.AddPredictedSystem(netsys.Collision, "dig", func(netsys.Tick) {
		for _, c := range caves.All() {
			for e, m := range miners.All() {
				in, _ := netsys.InputOf[Dig](g, e)
				ahead := m.Body.At.AddScaled(in.Toward.Limit(1), 0.6)
				if rock := c.Cave.tile(int(ahead.X), int(ahead.Y)); rock != nil && *rock > 0 {
					*rock--
				}
			}
		}
	})
}

func TestDiggingThroughAWallGivesNoCorrection(t *testing.T) {
	for _, loss := range []float64{0, 0.05} {
		s := servertest.New(t, servertest.Config{Setup: addMining, CheckDeterminism: loss == 0})
		rock := slices.Repeat([]uint8{3}, side*side)
		rock[side+1] = 0
		ecs.NewSingleton[Cave](s.World()).Set(Cave{rock})
		c := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * time.Millisecond, Loss: loss}})
		e, m := ecs.NewView[miner](s.World()).Spawn()
		m.Body.At = geom.Vec2{X: 1.5, Y: 1.5}
		s.Player(c).Control(e)
		s.RunUntil(5*time.Second, c.Arrived)
		s.Run(2 * time.Second)

		seen, truth := ecs.NewSingleton[Cave](c.World()), ecs.NewSingleton[Cave](s.World())
		ahead, last := 0, slices.Clone(seen.Get().Rock[side:2*side])
		c.OnFrame(func() {
			for x, was := range last {
				is := *seen.Get().tile(x, 1)
				require.LessOrEqual(t, is, was, "rock came back")
				if last[x] = is; is < *truth.Get().tile(x, 1) {
					ahead++
				}
			}
		})
		client.SetInput(c.Client, Dig{Toward: geom.Vec2{X: 1}})
		s.Run(10 * time.Second)
		client.SetInput(c.Client, Dig{})
		s.Run(time.Second)
		assert.Greater(t, get[Body](s.World(), e).At.X, float32(20))
		assert.Greater(t, ahead, 100)
		assert.Zero(t, c.Stats().Corrections)
		assert.True(t, slices.Equal(truth.Get().Rock, seen.Get().Rock))
	}
}

type Scenery struct{}

type prop struct {
	Body    *Body
	Scenery *Scenery
}

func addRotation(g *netsys.Game, harbour, quarry geom.Level) {
	netsys.Replicate[Body](g)
	g.AddLevel("harbour", harbour)
	g.AddLevel("quarry", quarry)
	next := map[string]string{"harbour": "quarry", "quarry": "harbour"}

	round, props, bodies := ecs.NewSingleton[Round](g.World()), ecs.NewView[prop](g.World()), ecs.NewComponent[Body](g.World())
	g.OnLevel(func(string) {
		round.Set(Round{Left: 90})
		props.DespawnAll()
		props.Spawn()
		for p := range g.Players() {
			bodies.Set(p.Controlled(), Body{})
		}
	})
	g.AddSystem(netsys.Gameplay, "round", func(t netsys.Tick) {
		if round.Get().Left -= t.Dt; round.Get().Left <= 0 {
			g.ChangeLevel(next[g.LevelName()], 20*time.Second)
		}
	})
}

// afterUpdate takes a function that starts loading a level's art, and reports whether it is ready.
func afterUpdate(c *client.Client, ready func(level string) bool) (showWorld bool) {
	c.SetLoading(c.NextLevel() != "" && !ready(c.NextLevel()))
	return ready(c.LevelName()) && c.Arrived()
}

func TestTheMapChangesOnceTheArtIsLoaded(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) { addRotation(g, nil, nil) }})
	c := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * time.Millisecond}})
	asked, showing := map[string]time.Duration{}, false
	c.OnFrame(func() {
		showing = afterUpdate(c.Client, func(level string) bool {
			if asked[level] == 0 {
				asked[level] = s.Now()
			}
			return s.Now()-asked[level] > 3*time.Second
		})
	})
	s.Run(92 * time.Second)
	assert.Equal(t, "harbour", c.LevelName())
	assert.True(t, showing)
	s.Run(2 * time.Second)
	assert.Equal(t, "quarry", c.LevelName())
	assert.True(t, showing)
}
