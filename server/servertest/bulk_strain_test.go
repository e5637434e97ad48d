package servertest_test

import (
	"sync"
	"sync/atomic"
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

type puddle struct {
	Cells []byte `net:"max=1000"`
}

func TestBusyBlobsDoNotStarveALargerOne(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Replicate[puddle](g)
		netsys.Replicate[terrain](g)
		pools := ecs.NewView[struct{ F *puddle }](g.World())
		g.OnStart(func(netsys.Tick) {
			for range 4 {
				pools.Spawn()
			}
			ecs.NewSingleton[terrain](g.World()).Set(terrain{randomBytes(1, 4000)})
		})
		g.AddSystem(netsys.Gameplay, "flow", func(t netsys.Tick) {
			for e, p := range pools.All() {
				p.F.Cells = randomBytes(uint64(t.Number)+uint64(e.Index())*50, 700)
			}
		})
	}})
	c := s.Join(servertest.ClientConfig{})
	s.Run(3 * time.Second)
	assert.NotNil(t, ecs.NewSingleton[terrain](c.World()).Get())
	assert.True(t, c.Arrived())
}

func TestArrivalDoesNotWaitForLaterSpawns(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Replicate[terrain](g)
		rows := ecs.NewView[struct{ T *terrain }](g.World())
		g.AddSystem(netsys.Gameplay, "spawn", func(t netsys.Tick) {
			if t.Number%5 == 0 {
				_, r := rows.Spawn()
				r.T.Tiles = randomBytes(uint64(t.Number), 3000)
			}
		})
	}})
	c := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * time.Millisecond, DownRate: 96000}})
	s.Run(5 * time.Second)
	assert.True(t, c.Arrived())
}

type footpath struct {
	At    geom.Vec2 `net:"position"`
	Steps []uint8   `net:"max=4"`
}

func TestARollbackRestoresAListThatIsOverItsBound(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Replicate[footpath](g)
		netsys.Predict(g, func(_ netsys.Step, in crawl, e struct{ P *footpath }) {
			if in.On {
				e.P.Steps = append(e.P.Steps, 1)
			}
		})
		g.OnJoin(func(p *netsys.Player) {
			e, _ := ecs.NewView[struct{ P *footpath }](g.World()).Spawn()
			p.Control(e)
		})
		g.AddSystem(netsys.Gameplay, "wind", func(netsys.Tick) {
			for _, r := range ecs.NewView[struct{ P *footpath }](g.World()).All() {
				r.P.At.X += 0.01
			}
		})
	}})
	c := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 200 * time.Millisecond}})
	s.Run(time.Second)
	client.SetInput(c.Client, crawl{true})
	s.Run(3 * time.Second)
	client.SetInput(c.Client, crawl{})
	s.Run(3 * time.Second)
	assert.Len(t, ecs.NewComponent[footpath](c.World()).Get(c.Controlled()).Steps, 4)
}

type parcel struct {
	Items map[uint16]uint16 `net:"max=8"`
}

func TestMapsCanBePostedFromSeveralGoroutines(t *testing.T) {
	var seen, mixed atomic.Int64
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		grants := netsys.NewMessage[parcel](g)
		g.AddSystem(netsys.Gameplay, "grant", func(netsys.Tick) {
			for posted := range grants.All() {
				seen.Add(1)
				for k, v := range posted.Items {
					if k != v || len(posted.Items) != 3 {
						mixed.Add(1)
					}
				}
			}
		})
	}})
	var wg sync.WaitGroup
	var stop atomic.Bool
	for i := range uint16(2) {
		wg.Go(func() {
			a := 10 * (i + 1)
			for !stop.Load() {
				_ = s.Sim().Session.Post(parcel{map[uint16]uint16{a: a, a + 1: a + 1, a + 2: a + 2}})
			}
		})
	}
	for seen.Load() < 20_000 {
		s.RunTicks(1)
	}
	stop.Store(true)
	wg.Wait()
	assert.Zero(t, mixed.Load(), "of %d messages", seen.Load())
}

type runeBolt struct {
	At     geom.Vec2 `net:"position"`
	Damage uint8
	Runes  []uint8 `net:"max=4"`
}

func TestAPredictedSpawnHasItsBulk(t *testing.T) {
	for _, shared := range []bool{false, true} {
		s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
			netsys.Replicate[rover](g)
			netsys.Replicate[runeBolt](g)
			if shared {
				netsys.PredictAll[rover](g)
			}
			bolts := netsys.NewSpawner(g, func(float32, geom.Level, struct{ B *runeBolt }) bool { return true })
			netsys.Predict(g, func(s netsys.Step, in crawl, _ struct{ B *rover }) {
				if in.On {
					*bolts.Spawn(s).B = runeBolt{Damage: 7, Runes: []uint8{1, 2}}
				}
			})
			g.OnJoin(func(p *netsys.Player) {
				e, _ := ecs.NewView[struct{ B *rover }](g.World()).Spawn()
				p.Control(e)
			})
		}})
		c := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 200 * time.Millisecond}})
		s.Run(2 * time.Second)
		client.SetInput(c.Client, crawl{true})
		s.Run(90 * time.Millisecond)
		n := 0
		for _, r := range ecs.NewView[struct{ B *runeBolt }](c.World()).All() {
			n++
			assert.Equal(t, runeBolt{Damage: 7, Runes: []uint8{1, 2}}, *r.B, "shared: %v", shared)
		}
		require.NotZero(t, n)
	}
}

type farm struct {
	Gold  uint32
	Crops []uint8 `net:"max=1500"`
}

func TestAPredictedBulkThatIsAlwaysLateStillHearsTheServer(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Replicate[farm](g)
		netsys.Predict(g, func(_ netsys.Step, _ crawl, e struct{ F *farm }) {
			for i := range e.F.Crops {
				e.F.Crops[i]++
			}
		})
		g.OnJoin(func(p *netsys.Player) {
			e, r := ecs.NewView[struct{ F *farm }](g.World()).Spawn()
			r.F.Crops = randomBytes(1, 1500)
			p.Control(e)
		})
	}})
	ann := s.Join(servertest.ClientConfig{})
	s.Run(2 * time.Second)
	ecs.NewComponent[farm](s.World()).Get(ann.Controlled()).Gold = 100
	s.Run(2 * time.Second)
	assert.EqualValues(t, 100, ecs.NewComponent[farm](ann.World()).Get(ann.Controlled()).Gold)
}
