package servertest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/testkit/depot"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// spellDepot has a line for each component of each crate, without what is interpolated.
func spellDepot(w *ecs.World) map[string]string {
	lines := map[string]string{}
	for e, row := range ecs.NewView[depot.Row](w).All() {
		lines[fmt.Sprint(e, " Crate")] = fmt.Sprint(row.Crate.Edits, row.Crate.Items, row.Crate.Tags)
		for name, value := range map[string]any{"Plan": row.Plan, "Diary": row.Diary, "Left": row.Left, "Right": row.Right} {
			if text := fmt.Sprint(value); text != "<nil>" {
				lines[fmt.Sprint(e, " ", name)] = text
			}
		}
	}
	return lines
}

// visibleDepot is what a client should end with, of the crates that it has.
func visibleDepot(s *servertest.Server, c *servertest.Client) map[string]string {
	lines, g, p := spellDepot(s.World()), s.Game(), s.Player(c)
	for e, row := range ecs.NewView[depot.Row](s.World()).All() {
		owns := p != nil && g.Owner(e) == p
		near := p == nil || owns || row.Crate.At.Distance(ecs.NewComponent[depot.Crate](s.World()).Get(p.Controlled()).At) < 30
		for name, allowed := range map[string]bool{"Crate": true, "Left": true, "Right": true, "Diary": owns, "Plan": owns || p != nil && g.TeamOf(e) == p.Team()} {
			if !allowed || !near && !c.World().Alive(e) {
				delete(lines, fmt.Sprint(e, " ", name))
			}
		}
	}
	return lines
}

func TestCollectionsComeOutEqualAndNeverInHalves(t *testing.T) {
	seeds := uint64(4)
	if !workload.Full() {
		seeds = 1
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { playDepot(t, seed+1) })
	}
}

func playDepot(t *testing.T, seed uint64) {
	busy, had := true, map[[2]string]bool{}
	s := servertest.New(t, servertest.Config{
		Seed: seed, SnapshotEvery: 1 + int(seed%2), SpectatorDelay: 200 * time.Millisecond, CheckDeterminism: seed == 1,
		Setup: depot.Setup(func(netsys.Tick) bool { return busy }),
	})
	links := []servertest.Link{
		{RTT: 40 * time.Millisecond},
		{RTT: 150 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.15, Reorder: 0.1, Duplicate: 0.05},
		{RTT: 100 * time.Millisecond, Loss: 0.05, Burst: 3, MTU: 700, DownRate: 96_000},
		{RTT: 80 * time.Millisecond, Loss: 0.05},
	}
	join := func(i int) *servertest.Client {
		return s.Connect(servertest.ClientConfig{Link: links[i], Spectate: i == 3, Account: fmt.Sprint("player", i), FPS: 30})
	}
	clients, random, shown := []*servertest.Client{join(0), join(1), join(2), join(3)}, rand.New(rand.NewPCG(seed, 0)), 0
	for range 400 {
		s.RunTicks(1)
		for key, line := range spellDepot(s.World()) {
			had[[2]string{key, line}] = true
		}
		for _, c := range clients {
			if c.Status() == client.Connecting {
				continue
			}
			for key, line := range spellDepot(c.World()) {
				shown++
				require.True(t, had[[2]string{key, line}], "%s was never %s", key, line)
			}
		}
		switch i := random.IntN(len(clients)); random.IntN(120) {
		case 0:
			clients[i].Outage(time.Duration(random.IntN(4000)) * time.Millisecond)
		case 1:
			clients[i].Crash()
			clients[i] = join(i)
		}
	}
	busy = false
	s.Run(15 * time.Second)
	assert.Greater(t, shown, 10_000)
	for i, c := range clients {
		require.Equal(t, client.Playing, c.Status(), "client %d: %v", i, c.Err())
		assert.Equal(t, visibleDepot(s, c), spellDepot(c.World()), "client %d", i)
		assert.Equal(t, s.Game().LevelName(), c.LevelName())
		assert.True(t, c.Arrived())
	}
}

type stock struct {
	Items []depot.Item `net:"max=1000"`
}

func TestOneChangedItemOfAThousandCostsUnderFortyBytes(t *testing.T) {
	for name, change := range map[string]func(*stock){
		"set":    func(s *stock) { s.Items[500] = depot.Item{Kind: 999, Count: 3, Wear: 7} },
		"delete": func(s *stock) { s.Items = slices.Delete(s.Items, 300, 301) },
	} {
		spent := func(change func(*stock)) uint64 {
			s := servertest.New(t, servertest.Config{Setup: netsys.Replicate[stock]})
			c, held := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * time.Millisecond}}), ecs.NewSingleton[stock](s.World())
			held.Set(stock{})
			for i := range 1000 {
				held.Get().Items = append(held.Get().Items, depot.Item{Kind: uint16(i * 7919 % 500), Count: int8(i % 5)})
			}
			s.Run(20 * time.Second)
			change(held.Get())
			s.Run(2 * time.Second)
			assert.Equal(t, held.Get(), ecs.NewSingleton[stock](c.World()).Get())
			return c.Stats().BytesDown
		}
		cost := spent(change) - spent(func(*stock) {})
		t.Logf("%s: %d bytes", name, cost)
		assert.Less(t, cost, uint64(40), name)
	}
}

type (
	terrain struct {
		Tiles []uint8 `net:"max=65536"`
	}
	rover struct {
		At    geom.Vec2 `net:"position"`
		Cargo []uint8   `net:"max=8"`
	}
)

func randomBytes(seed uint64, n int) []byte {
	bytes := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(bytes)
	return bytes
}

// declareRovers has sixteen entities drive in circles, with a cargo that says which tick it is.
func declareRovers(g *netsys.Game) {
	netsys.Replicate[terrain](g)
	netsys.Replicate[rover](g)
	rovers := ecs.NewView[struct{ Rover *rover }](g.World())
	g.OnStart(func(netsys.Tick) {
		for range 16 {
			rovers.Spawn()
		}
	})
	g.AddSystem(netsys.Movement, "drive", func(t netsys.Tick) {
		for e, r := range rovers.All() {
			sin, cos := geom.Angle(int(t.Number)*500 + int(e.Index())*999).SinCos()
			if r.Rover.At = (geom.Vec2{X: 9 * sin, Y: 9 * cos}); e.Index()%8 == 0 {
				r.Rover.Cargo = []uint8{uint8(t.Number)}
			}
		}
	})
}

func TestATileMapArrivesWholeWhileOthersPlay(t *testing.T) {
	for seed := range uint64(8) {
		s := servertest.New(t, servertest.Config{Setup: declareRovers, Seed: seed + 1})
		tiles := ecs.NewSingleton[terrain](s.World())
		tiles.Set(terrain{randomBytes(seed, 256*256)}) // which no coding can shrink
		s.Join(servertest.ClientConfig{})

		began := s.Now()
		c := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05}})
		seen, cargoes := ecs.NewSingleton[terrain](c.World()), map[uint8]bool{}
		s.RunUntil(5*time.Second-(s.Now()-began), func() bool {
			for _, r := range ecs.NewView[struct{ Rover *rover }](c.World()).All() {
				for _, cargo := range r.Rover.Cargo {
					cargoes[cargo] = true
				}
			}
			require.False(t, c.Arrived() && seen.Get() == nil)
			return seen.Get() != nil
		})
		t.Logf("seed %d: %v", seed, s.Now()-began)
		require.Equal(t, tiles.Get(), seen.Get())
		assert.Greater(t, len(cargoes), 40, "small changes pass the large one")
		s.RunUntil(time.Second, c.Arrived)

		before, after := slices.Clone(tiles.Get().Tiles), randomBytes(seed+100, 256*256)
		copy(tiles.Get().Tiles, after)
		s.RunUntil(6*time.Second, func() bool {
			require.True(t, slices.Equal(seen.Get().Tiles, before) || slices.Equal(seen.Get().Tiles, after))
			return slices.Equal(seen.Get().Tiles, after)
		})
	}
}

func TestAPositionDoesNotWaitForTheListBesideIt(t *testing.T) {
	type truck struct {
		At   geom.Vec2 `net:"position"`
		Size int
		Load []byte `net:"max=60000"`
	}
	s := servertest.New(t, servertest.Config{Setup: netsys.Replicate[truck]})
	c, trucks := s.Join(servertest.ClientConfig{}), ecs.NewSingleton[truck](s.World())
	trucks.Set(truck{})
	s.Run(time.Second)
	trucks.Set(truck{At: geom.Vec2{X: 3}, Size: 60000, Load: randomBytes(1, 60000)})
	s.Run(500 * time.Millisecond)
	assert.Equal(t, &truck{At: geom.Vec2{X: 3}}, ecs.NewSingleton[truck](c.World()).Get())
	s.Run(4 * time.Second)
	assert.Equal(t, trucks.Get(), ecs.NewSingleton[truck](c.World()).Get())
}

func TestAnEntityOfAnySizeAppearsWhole(t *testing.T) {
	type (
		grid  struct{ Cells [64][64]uint16 }
		essay struct {
			Text string `net:"max=100000"`
		}
		row struct {
			Grid  *grid
			Essay *essay
			Left  *depot.Left
			Right *depot.Right
		}
	)
	s := servertest.New(t, servertest.Config{MaxDatagram: 600, Setup: func(g *netsys.Game) {
		netsys.Replicate[grid](g)
		netsys.Replicate[essay](g)
		netsys.Replicate[depot.Left](g)
		netsys.Replicate[depot.Right](g)
	}})
	c := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * time.Millisecond, Loss: 0.1}})
	e, sent := ecs.NewView[row](s.World()).Spawn()
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 60 {
		sent.Grid.Cells[i][63-i], sent.Left.Values[i], sent.Right.Values[i] = uint16(i+1), random.Int32(), random.Int32()
	}
	sent.Essay.Text = string(randomBytes(2, 40000))
	s.RunUntil(10*time.Second, func() bool { return c.World().Alive(e) })
	got, _ := ecs.NewView[row](c.World()).Get(e)
	assert.Equal(t, sent, got)
}

func TestPrivateListsFitBesideAComponentThatFillsAnEntity(t *testing.T) {
	type (
		full struct{ Values [98]int32 }
		row  struct {
			Full  *full
			Stock *stock
			Plan  *depot.Plan
			Diary *depot.Diary
			Truck *rover
		}
	)
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Replicate[full](g)
		netsys.ReplicateToOwner[stock](g)
		netsys.ReplicateToOwner[depot.Plan](g)
		netsys.ReplicateToOwner[depot.Diary](g)
		netsys.ReplicateToOwner[rover](g)
	}})
	c := s.Join(servertest.ClientConfig{})
	e, sent := ecs.NewView[row](s.World()).Spawn()
	for i := range sent.Full.Values {
		sent.Full.Values[i] = math.MinInt32
	}
	sent.Diary.Marks, sent.Truck.At = map[depot.Cell]struct{}{}, geom.Vec2{X: 1e6, Y: 1e6}
	s.Player(c).Control(e)
	s.Run(time.Second)
	got, _ := ecs.NewView[row](c.World()).Get(e)
	assert.Equal(t, sent, got)
}

func TestACollectionOverItsBoundIsCutAndCounted(t *testing.T) {
	type shelf struct {
		Jars  []string        `net:"max=2,inner=3"`
		Marks map[uint8]uint8 `net:"max=2"`
	}
	s := servertest.New(t, servertest.Config{Setup: netsys.Replicate[shelf]})
	c := s.Join(servertest.ClientConfig{})
	ecs.NewSingleton[shelf](s.World()).Set(shelf{[]string{"honey", "jam", "salt"}, map[uint8]uint8{3: 1, 1: 1, 2: 1}})
	s.Run(time.Second)
	assert.Equal(t, &shelf{[]string{"hon", "jam"}, map[uint8]uint8{1: 1, 2: 1}}, ecs.NewSingleton[shelf](c.World()).Get())
	assert.EqualValues(t, 3, s.Sim().Session.Status().Sanitized)
}

func TestEventsCommandsAndMessagesHoldCollections(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: depot.Setup(func(netsys.Tick) bool { return false })})
	c := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * time.Millisecond, Loss: 0.1}})
	var got []depot.Manifest
	c.OnFrame(func() { got = slices.AppendSeq(got, client.Events[depot.Manifest](c.Client)) })
	require.NoError(t, client.Send(c.Client, depot.Order{Kinds: []uint16{7, 60000}}))
	require.NoError(t, client.Send(c.Client, depot.Order{}))
	require.ErrorContains(t, client.Send(c.Client, depot.Order{Kinds: make([]uint16, 21)}), "Order: a string, a slice or a map is longer than its max")
	s.Post(depot.Delivery{Tags: map[string]int{"salt": -4}})
	s.Run(2 * time.Second)
	assert.Equal(t, []depot.Manifest{{Items: []depot.Item{{Kind: 7}, {Kind: 60000}}}, {}}, got)
	assert.Contains(t, fmt.Sprint(spellDepot(c.World())), "map[salt:-4]")
}

func TestAPrivateListIsInNobodyElsesPackets(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: depot.Setup(func(netsys.Tick) bool { return false }), SpectatorDelay: 100 * time.Millisecond})
	owner, others := s.Join(servertest.ClientConfig{}), []*servertest.Client{s.Join(servertest.ClientConfig{}), s.Join(servertest.ClientConfig{Spectate: true})}
	s.Run(time.Second)
	spent := func(c *servertest.Client) uint64 { return c.Stats().BytesDown }
	before := []uint64{spent(owner), spent(others[0]), spent(others[1])}
	ecs.NewComponent[depot.Diary](s.World()).Set(s.Player(owner).Controlled(), depot.Diary{Sketch: randomBytes(1, 3000)})
	s.Run(time.Second)
	assert.Greater(t, spent(owner)-before[0], uint64(3000))
	assert.Less(t, spent(others[0])-before[1], uint64(1500))
	assert.Less(t, spent(others[1])-before[2], uint64(1500))
}

func TestSizesThatCannotWorkAreRefusedAtSetUp(t *testing.T) {
	type (
		huge struct {
			Cells []int32 `net:"max=1000000"`
		}
		long struct {
			Lines []string `net:"max=1000,inner=100"`
		}
		unbounded struct{ Items []int }
	)
	for message, setup := range map[string]func(*netsys.Game){
		"huge can take 5000004 bytes, and the limit is 4194304": netsys.Replicate[huge],
		"the event long can take 104020 bytes":                  func(g *netsys.Game) { netsys.NewEvent[long](g) },
		"the command long can take 104020 bytes":                func(g *netsys.Game) { netsys.NewCommand[long](g) },
		"the cue stock needs a small, fixed size":               func(g *netsys.Game) { netsys.NewCue[stock](g) },
		"stock: an input needs a small, fixed size":             func(g *netsys.Game) { netsys.Predict(g, func(netsys.Step, stock, struct{}) {}) },
		"unbounded.Items: a slice needs a bound":                netsys.Replicate[unbounded],
	} {
		assert.ErrorContains(t, setUpError(setup), message)
	}
}

type (
	// A trail is predicted, and its floats are no multiples of any step.
	trail struct {
		Head  geom.Vec2       `net:"position"`
		Marks []geom.Vec2     `net:"max=50"`
		Seen  map[int8]uint16 `net:"max=100"`
	}
	crawl struct{ On bool }
)

func declareCrawling(g *netsys.Game) {
	netsys.Replicate[trail](g)
	netsys.Predict(g, func(s netsys.Step, in crawl, e struct{ Trail *trail }) {
		if t := e.Trail; in.On {
			t.Marks = append(t.Marks[max(len(t.Marks)-49, 0):], t.Head.Scale(1.0/3))
			t.Seen[int8(s.Number%100)]++
			t.Head.X += 0.1 + geom.Mul(t.Marks[0].X, 0.001) + float32(len(t.Seen))/1000
		}
	})
	g.OnJoin(func(p *netsys.Player) {
		e, row := ecs.NewView[struct{ Trail *trail }](g.World()).Spawn()
		row.Trail.Seen = map[int8]uint16{}
		p.Control(e)
	})
}

func TestAPredictedListChangesAtOnceAndIsNeverCorrected(t *testing.T) {
	for _, link := range []servertest.Link{{RTT: 200 * time.Millisecond}, {RTT: 200 * time.Millisecond, Loss: 0.1}} {
		s := servertest.New(t, servertest.Config{Setup: declareCrawling, CheckDeterminism: true})
		c := s.Join(servertest.ClientConfig{Link: link})
		s.Run(3 * time.Second)
		own, truth := func() *trail { return ecs.NewComponent[trail](c.World()).Get(c.Controlled()) }, ecs.NewComponent[trail](s.World())
		client.SetInput(c.Client, crawl{true})
		s.Run(90 * time.Millisecond)
		require.NotEmpty(t, own().Marks)
		require.Empty(t, truth.Get(c.Controlled()).Marks)

		last := 0
		c.OnFrame(func() {
			assert.GreaterOrEqual(t, len(own().Seen), last)
			last = len(own().Seen)
		})
		s.Run(10 * time.Second)
		client.SetInput(c.Client, crawl{})
		s.Run(2 * time.Second)
		assert.Zero(t, c.Stats().Corrections)
		assert.Equal(t, truth.Get(c.Controlled()), own())

		c.OnFrame(nil)
		truth.Get(c.Controlled()).Marks[7].Y = 9
		s.Run(time.Second)
		assert.Equal(t, truth.Get(c.Controlled()), own(), "the server's word counts")
	}
}

func TestListsSurviveARestartOfTheServer(t *testing.T) {
	busy := true
	s := servertest.NewAdjusted(t, servertest.Config{Setup: depot.Setup(func(netsys.Tick) bool { return busy })}, saving)
	c := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 60 * time.Millisecond}})
	s.RunUntil(time.Minute, func() bool { return s.Game().LevelName() == "night" })
	s.RunTicks(1)
	stream := save(t, s)
	s.RunUntil(time.Minute, func() bool { return c.LevelName() == "day" && s.Game().LevelName() == "day" })
	busy = false
	crash(t, s, stream, time.Second, nil)
	s.Run(10 * time.Second)
	require.Equal(t, client.Playing, c.Status())
	assert.Equal(t, "night", c.LevelName())
	assert.Equal(t, visibleDepot(s, c), spellDepot(c.World()))
	assert.NotEmpty(t, spellDepot(c.World()))
}

// BenchmarkBulk times a tick with no clients, in which some entities change one element each.
func BenchmarkBulk(b *testing.B) {
	type (
		list struct {
			Items []depot.Item `net:"max=200"`
		}
		table struct {
			Counts map[uint16]int32 `net:"max=50"`
		}
	)
	for _, changing := range []int{0, 10} {
		b.Run(fmt.Sprint("lists of 200/changing=", changing), func(b *testing.B) {
			benchmarkBulk(b, 1000, changing, func() list { return list{make([]depot.Item, 200)} }, func(l *list) { l.Items[99].Kind++ })
		})
		b.Run(fmt.Sprint("maps of 50/changing=", changing), func(b *testing.B) {
			benchmarkBulk(b, 1000, changing, func() table {
				counts := map[uint16]int32{}
				for i := range uint16(50) {
					counts[i] = 1
				}
				return table{counts}
			}, func(t *table) { t.Counts[9]++ })
		})
		b.Run(fmt.Sprint("one tile map/changing=", min(changing, 1)), func(b *testing.B) {
			benchmarkBulk(b, 1, min(changing, 1), func() terrain { return terrain{make([]uint8, 65536)} }, func(t *terrain) { t.Tiles[999]++ })
		})
	}
}

func benchmarkBulk[C any](b *testing.B, count, changing int, fresh func() C, change func(*C)) {
	s := servertest.New(b, servertest.Config{Setup: netsys.Replicate[C]})
	entities, component := make([]ecs.Entity, count), ecs.NewComponent[C](s.World())
	for i := range entities {
		entities[i], _ = ecs.NewView[struct{ Value *C }](s.World()).Spawn()
		component.Set(entities[i], fresh())
	}
	s.RunTicks(1)
	b.ReportAllocs()
	for b.Loop() {
		for _, e := range entities[:changing] {
			change(component.Get(e))
		}
		s.RunTicks(1)
	}
}
