package sampler

import (
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// Tiles is the size of the raft's deck.
const Tiles = 1 << 16

type Item struct {
	Name  string `net:"max=8"`
	Count int64
}

// Order is a command that comes back as an event.
type Order struct {
	Units []ecs.Entity       `net:"max=20"`
	Path  []geom.Vec2        `net:"max=4"`
	Rows  [][]int16          `net:"max=3"`
	Items []Item             `net:"max=5"`
	Stock map[string]int32   `net:"max=4,inner=6"`
	Seen  map[int16]struct{} `net:"max=4"`
	Pair  [2]float64
	Note  string `net:"max=40000"`
}

// A Raft drifts all the time. Its deck changes only by the command Paint.
type Raft struct {
	Deck []uint8   `net:"max=65536"`
	At   geom.Vec2 `net:"position"`
}

type Paint struct {
	Index uint16
	Tile  uint8
}

// Travel is a command that changes the level, once every player has loaded it.
type Travel struct {
	Level string `net:"max=8"`
}

func addCollections(g *netsys.Game) {
	netsys.Replicate[Raft](g)
	if g.Param("sync") == "" { // an Order is too large for the input-only mode
		echo[Order](g, "orders")
	}
	rafts, paints := ecs.NewView[struct{ Raft *Raft }](g.World()), netsys.NewCommand[Paint](g)
	g.OnStart(func(netsys.Tick) {
		if g.Param("raft") != "none" {
			_, r := rafts.Spawn()
			r.Raft.Deck = make([]uint8, Tiles)
		}
	})
	g.AddSystem(netsys.Gameplay, "raft", func(t netsys.Tick) {
		for _, r := range rafts.All() {
			r.Raft.At.X += t.Dt
			for _, paint := range paints.All() {
				r.Raft.Deck[paint.Index] = paint.Tile
			}
		}
	})
}

func addLevels(g *netsys.Game) {
	g.AddLevel("shore", geom.NewMesh(geom.Triangle{{X: -9, Y: -1, Z: -9}, {Y: -1, Z: 9}, {X: 9, Y: -1, Z: -9}}))
	g.AddLevel("cellar", geom.NewBoxes(geom.Box{Min: geom.Vec3{Y: -3}, Max: geom.Vec3{X: 1, Y: -2, Z: 4}}))
	travels := netsys.NewCommand[Travel](g)
	g.AddSystem(netsys.Gameplay, "travel", func(netsys.Tick) {
		for _, travel := range travels.All() {
			g.ChangeLevel(travel.Level, time.Hour)
		}
	})
}
