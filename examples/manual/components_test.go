package manual

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

type Body struct {
	At geom.Vec2 `net:"position"`
}

type Badge struct {
	Name   string  `net:"max=16"`
	Charge float32 `net:"step=0.1,min=0,max=100"`
	Notes  []int   `net:"-"`
}

type Kit struct{ Bombs, Cooldown uint8 }

type Fuse struct{ Left float32 }

func declareComponents(g *netsys.Game) {
	netsys.Replicate[Body](g)
	netsys.Replicate[Badge](g)
	netsys.Replicate[Fuse](g)
	netsys.ReplicateToOwner[Kit](g)
}

type Shielded struct{}

type victim struct {
	Body  *Body
	Badge *Badge    `ecs:"optional"` // nil where absent
	_     *Shielded `ecs:"without"`  // skips those that have it
}

func clearAround(w *ecs.World, at geom.Vec2) {
	for e, v := range ecs.NewView[victim](w).All() {
		if v.Body.At.Distance(at) < 2 {
			w.Despawn(e) // takes effect when the loop ends
		}
	}
}

type bombs struct {
	Body []Body
	Fuse []Fuse
}

func layMinefield(w *ecs.World) {
	ecs.NewView[bomb](w).DespawnAll()

	var entities [100]ecs.Entity
	b := ecs.NewColumns[bombs](w).Spawn(entities[:])
	for i := range entities {
		b.Body[i].At.X, b.Fuse[i].Left = float32(i), 60
	}
}

type Round struct{ Left float32 }

func addRound(g *netsys.Game) {
	netsys.Replicate[Round](g)
	round := ecs.NewSingleton[Round](g.World())
	g.OnStart(func(netsys.Tick) { round.Set(Round{Left: 90}) })
	g.AddSystem(netsys.Gameplay, "round", func(t netsys.Tick) { round.Get().Left -= t.Dt })
}

func get[C any](w *ecs.World, e ecs.Entity) *C { return ecs.NewComponent[C](w).Get(e) }

func TestAViewSkipsWhatItIsWithout(t *testing.T) {
	w := ecs.NewWorld()
	bare, _ := ecs.NewView[victim](w).Spawn()
	shielded, _ := ecs.NewView[victim](w).Spawn()
	ecs.NewComponent[Shielded](w).Set(shielded, Shielded{})

	clearAround(w, geom.Vec2{})
	assert.False(t, w.Alive(bare))
	assert.True(t, w.Alive(shielded))
}

func TestANewMinefieldReplacesTheOld(t *testing.T) {
	w := ecs.NewWorld()
	layMinefield(w)
	layMinefield(w)
	assert.Equal(t, 100, ecs.NewView[bomb](w).Len())
}

func TestAClientReadsTheRound(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: addRound})
	c := s.Join(servertest.ClientConfig{})
	s.Run(10 * time.Second)
	assert.InDelta(t, 80, ecs.NewSingleton[Round](c.World()).Get().Left, 1)
}

func TestTagsAndAudiencesSayWhatOthersGet(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: Setup})
	ann, bob := s.Join(servertest.ClientConfig{}), s.Join(servertest.ClientConfig{})
	e := s.Player(ann).Controlled()
	*get[Badge](s.World(), e) = Badge{Name: "Ann of the Long Name", Charge: 250.04, Notes: []int{1}}
	s.Run(time.Second)

	require.True(t, bob.World().Alive(e))
	assert.Equal(t, Badge{Name: "Ann of the Long ", Charge: 250}, *get[Badge](bob.World(), e), "cut, rounded, not clamped")
	assert.NotNil(t, get[Kit](ann.World(), e))
	assert.Nil(t, get[Kit](bob.World(), e))
}

func TestAnUnexportedFieldIsSent(t *testing.T) {
	type Safe struct{ code int }
	s := servertest.New(t, servertest.Config{Setup: netsys.Replicate[Safe]})
	e, row := ecs.NewView[struct{ Safe *Safe }](s.World()).Spawn()
	row.Safe.code = 7
	c := s.Join(servertest.ClientConfig{})
	s.Run(time.Second)
	assert.Equal(t, &Safe{code: 7}, get[Safe](c.World(), e))
}
