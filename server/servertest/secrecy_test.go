package servertest_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// The components of a vault, in the order of their bits in a mask.
type (
	whereabouts struct {
		At geom.Vec2 `net:"position"`
	}
	commonKnowledge struct{ N int32 }
	teamKnowledge   struct{ N int32 }
	ownKnowledge    struct{ N int32 }
	rumour          struct {
		About ecs.Entity
		Tick  int64
	}
)

const (
	placeBit schema.Mask = 1 << iota
	commonBit
	teamBit
	ownBit
)

type sighting struct {
	player netsys.PlayerID
	entity ecs.Entity
}

// A vault is a game whose players stand at the origin, among items that are near or far, and hidden or not.
type vault struct {
	*servertest.Server
	rumours *netsys.Event[rumour]
	hidden  map[sighting]bool
	// allowed is the components that each player may know of each entity, by tick.
	allowed map[history.Tick]map[sighting]schema.Mask
}

func newVault(t *testing.T) *vault {
	v := &vault{hidden: map[sighting]bool{}, allowed: map[history.Tick]map[sighting]schema.Mask{}}
	v.Server = servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Replicate[whereabouts](g)
		netsys.Replicate[commonKnowledge](g)
		netsys.ReplicateToTeam[teamKnowledge](g)
		netsys.ReplicateToOwner[ownKnowledge](g)
		if rumours := netsys.NewEvent[rumour](g); v.rumours == nil {
			v.rumours = rumours
		}
		g.SetVisibility(func(p *netsys.Player, e ecs.Entity) bool { return !v.hidden[sighting{p.ID(), e}] })
		g.OnJoin(func(p *netsys.Player) {
			e, _ := ecs.NewView[struct{ Place *whereabouts }](g.World()).Spawn()
			p.Control(e)
		})
	}})
	return v
}

func (v *vault) spawn() ecs.Entity {
	e, _ := ecs.NewView[struct{ Common *commonKnowledge }](v.World()).Spawn()
	return e
}

// flip sets a component, or half of the time takes it away.
func flip[C any](r *rand.Rand, w *ecs.World, e ecs.Entity, value C) {
	if component := ecs.NewComponent[C](w); r.IntN(2) == 0 {
		component.Set(e, value)
	} else {
		component.Remove(e)
	}
}

func (v *vault) meddle(r *rand.Rand, e ecs.Entity, p *netsys.Player) {
	g, w := v.Game(), v.World()
	switch r.IntN(12) {
	case 0:
		w.Despawn(e)
	case 1, 2, 3:
		if flip(r, w, e, whereabouts{geom.Vec2{X: float32(r.IntN(2)) * 300, Y: r.Float32()}}); r.IntN(2) == 0 {
			g.Teleport(e)
		}
	case 4:
		flip(r, w, e, commonKnowledge{r.Int32()})
	case 5:
		flip(r, w, e, teamKnowledge{r.Int32()})
	case 6:
		flip(r, w, e, ownKnowledge{r.Int32()})
	case 7:
		g.SetOwner(e, []*netsys.Player{p, nil}[r.IntN(2)])
	case 8:
		g.SetTeam(e, netsys.Team(r.IntN(3)))
	case 9:
		p.SetTeam(netsys.Team(r.IntN(3)))
	default:
		v.hidden[sighting{p.ID(), e}] = !v.hidden[sighting{p.ID(), e}]
		g.Reconsider(e)
	}
}

// mayKnow is the rules of visibility.md, for one player and one entity.
func (v *vault) mayKnow(p *netsys.Player, e ecs.Entity) schema.Mask {
	g, w := v.Game(), v.World()
	place := ecs.NewComponent[whereabouts](w).Get(e)
	public := place != nil || ecs.NewComponent[commonKnowledge](w).Get(e) != nil
	var rights schema.Mask
	if p.Team() != 0 && g.TeamOf(e) == p.Team() && ecs.NewComponent[teamKnowledge](w).Get(e) != nil {
		rights = teamBit
	}
	switch {
	case g.Owner(e) == p:
		return placeBit | commonBit | teamBit | ownBit
	case !public:
		return rights
	case place != nil && (place.At.X > 100 || v.hidden[sighting{p.ID(), e}]):
		return 0
	}
	return placeBit | commonBit | rights
}

func (v *vault) noteAllowed(tick netsys.TickNumber, items []ecs.Entity) {
	now := map[sighting]schema.Mask{}
	for p := range v.Game().Players() {
		for _, e := range items {
			if v.World().Alive(e) {
				now[sighting{p.ID(), e}] = v.mayKnow(p, e)
			}
		}
		for other := range v.Game().Players() {
			now[sighting{p.ID(), other.Controlled()}] = placeBit
		}
	}
	v.allowed[history.Tick(tick)] = now
}

// eavesdrop checks every state and event that a client has decoded, whether it is drawn or not, and counts the states.
func (v *vault) eavesdrop(t *testing.T, c *servertest.Client, states *int) {
	checked := v.Sim().Session.Game().Now()
	c.OnFrame(func() {
		tracks := c.Sim().Tracks()
		for index := range tracks {
			for state := tracks[index].After(checked); state != nil; state = tracks[index].After(state.Tick()) {
				if !state.Exists() {
					continue
				}
				e, sent := ecs.Entity(store.MakeEntity(uint32(index), state.Generation())), c.Sim().Game().Schema().Layout(state.LayoutID()).Mask
				allowed := v.allowed[state.Tick()][sighting{c.Player(), e}]
				require.True(t, allowed != 0 && sent&^allowed == 0, "tick %d: player %d got %04b of %v, and may know %04b", state.Tick(), c.Player(), sent, e, allowed)
				*states++
			}
		}
		checked = max(checked, c.Sim().Tick())
		for heard := range client.Events[rumour](c.Client) {
			require.NotZero(t, v.allowed[history.Tick(heard.Tick)][sighting{c.Player(), heard.About}], "player %d heard %+v", c.Player(), heard)
		}
	})
}

func TestNoPacketHoldsWhatItsReceiverMayNotKnow(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			v, r, states := newVault(t), rand.New(rand.NewPCG(seed, 0)), 0
			var clients []*servertest.Client
			for i := range 5 {
				clients = append(clients, v.Join(servertest.ClientConfig{Link: servertest.Link{RTT: time.Duration(i) * 40 * ms, Loss: float64(i%2) / 5}}))
			}
			for _, c := range clients {
				v.eavesdrop(t, c, &states)
			}
			items := make([]ecs.Entity, 12)
			for range 500 {
				v.Do(func(tick netsys.Tick) {
					for range r.IntN(6) {
						if e := &items[r.IntN(len(items))]; v.World().Alive(*e) {
							v.meddle(r, *e, v.Player(clients[r.IntN(len(clients))]))
						} else {
							*e = v.spawn()
						}
					}
					about := items[r.IntN(len(items))]
					if v.World().Alive(about) {
						v.rumours.SendAbout(about, rumour{about, int64(tick.Number)})
					}
					v.noteAllowed(tick.Number, items)
				})
			}
			assert.Greater(t, states, 1000)
		})
	}
}

func TestEntityWithTheIDOfAnUndoneOneInheritsNothing(t *testing.T) {
	for name, end := range map[string]func(*vault, ecs.Entity){
		"undone alive":        func(*vault, ecs.Entity) {},
		"despawned before it": func(v *vault, e ecs.Entity) { v.World().Despawn(e) },
	} {
		for _, ticksBetween := range []int{0, 3} {
			t.Run(fmt.Sprintf("%s, after %d ticks", name, ticksBetween), func(t *testing.T) {
				v := newVault(t)
				ann := v.Join(servertest.ClientConfig{})
				g, p, cards := v.Game(), v.Player(ann), ecs.NewView[struct{ Card *ownKnowledge }](v.World())
				var before ecs.Snapshot
				v.World().Save(&before)
				undone, _ := cards.Spawn()
				p.SetTeam(2)
				p.Control(undone)
				p.SetViewpoint(undone)
				v.RunTicks(ticksBetween)
				end(v, undone)
				v.World().Restore(&before)
				later, _ := cards.Spawn()
				require.Equal(t, undone, later)
				v.Run(time.Second)

				assert.Nil(t, g.Owner(later))
				assert.Zero(t, g.TeamOf(later))
				assert.Zero(t, p.Controlled())
				assert.Zero(t, p.Viewpoint())
				assert.False(t, ann.World().Alive(later))
			})
		}
	}
}
