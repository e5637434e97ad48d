// Package depot is a game for tests, in which everything of variable size keeps changing at random: slices, maps and long
// strings for each audience, entities that are too large for a packet, events, commands, messages, calls and the level.
package depot

import (
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// The game's types.
type (
	// An Item has a float that only takes values which arrive exactly.
	Item struct {
		Kind  uint16
		Count int8
		Wear  float32 `net:"step=0.25"`
	}
	// A Cell is a place, and a key that is a struct.
	Cell struct{ X, Y int16 }
	// A Crate is for everyone.
	Crate struct {
		At    geom.Vec2 `net:"position"`
		Edits int32
		Items []Item         `net:"max=300"`
		Tags  map[string]int `net:"max=40,inner=12"`
	}
	// A Plan is for the team.
	Plan struct {
		Routes [][]Cell `net:"max=8"`
	}
	// A Diary is for the owner.
	Diary struct {
		Text   string            `net:"max=2000"`
		Marks  map[Cell]struct{} `net:"max=50"`
		Sketch []byte            `net:"max=3000"`
	}
	// Left and Right each fit a packet, but not together.
	Left struct{ Values [60]int32 }
	// Right is the other half.
	Right struct{ Values [61]int32 }

	// Manifest is an event, Order a command, and Delivery a message from outside.
	Manifest struct {
		Items []Item `net:"max=300"`
	}
	// An Order asks for a Manifest.
	Order struct {
		Kinds []uint16 `net:"max=20"`
	}
	// A Delivery spawns a crate.
	Delivery struct {
		Tags map[string]int `net:"max=5,inner=12"`
	}
	// An Audit is a call.
	Audit struct{ Crates int }

	// A Row is all that a crate can have.
	Row struct {
		Crate *Crate
		Plan  *Plan  `ecs:"optional"`
		Diary *Diary `ecs:"optional"`
		Left  *Left  `ecs:"optional"`
		Right *Right `ecs:"optional"`
	}
)

// Setup returns a game that changes in the ticks for which busy says so. With the parameter sync=inputs it hides nothing,
// and runs in the input-only mode.
func Setup(busy func(netsys.Tick) bool) func(*netsys.Game) {
	return func(g *netsys.Game) {
		netsys.Replicate[Crate](g)
		if g.Param("sync") == "inputs" {
			g.SetSync(netsys.Sync{Mode: netsys.Rollback, MaxPrediction: time.Second / 4})
			netsys.Replicate[Plan](g)
			netsys.Replicate[Diary](g)
		} else {
			netsys.ReplicateToTeam[Plan](g)
			netsys.ReplicateToOwner[Diary](g)
		}
		netsys.Replicate[Left](g)
		netsys.Replicate[Right](g)
		g.SetRelevance(netsys.Relevance{Radius: 30, Far: 30})
		g.AddLevel("day", nil)
		g.AddLevel("night", geom.NewMesh(geom.Triangle{{}, {X: 1}, {Z: 1}}))
		d := &depot{
			game: g, rows: ecs.NewView[Row](g.World()), manifests: netsys.NewEvent[Manifest](g),
			orders: netsys.NewCommand[Order](g), deliveries: netsys.NewMessage[Delivery](g), audits: netsys.NewCall[Audit, int](g),
		}
		g.OnJoin(func(p *netsys.Player) {
			p.SetTeam(netsys.Team(1 + p.ID()%2))
			p.Control(d.spawn(geom.Vec2{}))
		})
		g.OnEnd(func(netsys.EndCause) { d.audits.Ask(Audit{}) })
		g.AddSystem(netsys.Gameplay, "serve", d.serve)
		g.AddSystem(netsys.Gameplay, "churn", func(t netsys.Tick) {
			if busy(t) {
				d.churn(t)
			}
		})
	}
}

type depot struct {
	game       *netsys.Game
	rows       *ecs.View[Row]
	manifests  *netsys.Event[Manifest]
	orders     *netsys.Command[Order]
	deliveries *netsys.Message[Delivery]
	audits     *netsys.Call[Audit, int]
}

func (d *depot) spawn(at geom.Vec2) ecs.Entity {
	e, row := d.rows.Spawn()
	*row.Crate = Crate{At: at, Tags: map[string]int{}}
	return e
}

func (d *depot) serve(netsys.Tick) {
	for p, order := range d.orders.All() {
		var manifest Manifest
		for _, kind := range order.Kinds {
			manifest.Items = append(manifest.Items, Item{Kind: kind})
		}
		d.manifests.Send(p, manifest)
	}
	for delivery := range d.deliveries.All() {
		row, _ := d.rows.Get(d.spawn(geom.Vec2{}))
		row.Crate.Tags = delivery.Tags
	}
	for range d.audits.Answers() {
		d.spawn(geom.Vec2{})
	}
}

func (d *depot) churn(t netsys.Tick) {
	r, crates := t.Rand, 0
	for e, row := range d.rows.All() {
		if crates++; r.IntN(4) == 0 {
			edit(r, row)
		}
		if r.IntN(12) == 0 {
			d.reshape(r, e, row)
		}
	}
	switch {
	case crates < 12:
		d.spawn(geom.Vec2{X: float32(r.IntN(60))})
	case r.IntN(150) == 0:
		d.game.ChangeLevel([]string{"day", "night"}[r.IntN(2)], time.Second)
	case r.IntN(60) == 0:
		d.audits.Ask(Audit{crates})
	}
}

func edit(r *geom.Rand, row Row) {
	c := row.Crate
	c.Edits++
	item, tag := Item{uint16(r.IntN(1000)), int8(r.IntN(9) - 4), float32(r.IntN(40)) / 4}, strings.Repeat("é", r.IntN(7))
	switch at := r.IntN(len(c.Items) + 1); r.IntN(7) {
	case 0:
		c.Items = slices.Insert(c.Items, at, item)
	case 1:
		c.Items = slices.Delete(c.Items, at, min(at+1+r.IntN(5), len(c.Items)))
	case 2:
		for range r.IntN(100) {
			c.Items = append(c.Items, Item{Kind: uint16(r.IntN(60000))})
		}
	case 3:
		c.Tags[tag] -= r.IntN(1 << 20)
	case 4:
		delete(c.Tags, tag)
	default:
		copy(c.Items[at:], []Item{item})
	}
	c.Items = c.Items[:min(len(c.Items), 300)]
	editRest(r, row)
}

func editRest(r *geom.Rand, row Row) {
	cell := Cell{int16(r.IntN(7) - 3), int16(r.IntN(7))}
	if row.Plan != nil {
		row.Plan.Routes = append(row.Plan.Routes[max(len(row.Plan.Routes)-7, 0):], slices.Repeat([]Cell{cell}, 1+r.IntN(8)))
	}
	if diary := row.Diary; diary != nil {
		diary.Text, diary.Marks[cell] = diary.Text[max(len(diary.Text)-1900, 0):]+strings.Repeat("day ", r.IntN(20)), struct{}{}
		for len(diary.Sketch) < 3000 && r.IntN(200) > 0 {
			diary.Sketch = append(diary.Sketch, byte(r.IntN(256)))
		}
	}
	if row.Left != nil {
		row.Left.Values[r.IntN(60)] = int32(r.IntN(1 << 30))
	}
	if row.Right != nil {
		row.Right.Values[r.IntN(61)] = -int32(r.IntN(1 << 30))
	}
}

// reshape changes what a crate has, where it is, or who may see it.
func (d *depot) reshape(r *geom.Rand, e ecs.Entity, row Row) {
	g, w := d.game, d.game.World()
	players, owner := slices.Collect(g.Players()), g.Owner(e)
	controlled := owner != nil && owner.Controlled() == e
	switch r.IntN(9) {
	case 0:
		toggle(w, e, Plan{})
	case 1:
		toggle(w, e, Diary{Marks: map[Cell]struct{}{}})
	case 2:
		toggle(w, e, Left{})
	case 3:
		toggle(w, e, Right{})
	case 4:
		row.Crate.At.X = float32(r.IntN(60))
	case 5:
		if controlled {
			owner.SetTeam(netsys.Team(1 + r.IntN(2)))
		} else if len(players) > 0 {
			g.SetOwner(e, players[r.IntN(len(players))])
		}
	case 6:
		d.manifests.SendAbout(e, Manifest{row.Crate.Items[:min(len(row.Crate.Items), 30)]})
	case 7:
		if !controlled && r.IntN(3) == 0 {
			w.Despawn(e)
		}
	}
}

func toggle[C any](w *ecs.World, e ecs.Entity, value C) {
	if component := ecs.NewComponent[C](w); component.Get(e) == nil {
		component.Set(e, value)
	} else {
		component.Remove(e)
	}
}
