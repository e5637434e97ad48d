package servertest_test

import (
	"fmt"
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

func TestNewEntityInheritsNothingFromItsSlot(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	a := m.launch(geom.Vec3{X: -10}, geom.Vec3{X: 2})
	give(m.World(), a, leash{To: a})
	c := m.enter(servertest.Link{RTT: 200 * ms})

	var b ecs.Entity
	m.Do(func(netsys.Tick) {
		m.notices.Broadcast(notice{About: a})
		m.World().Despawn(a)
		b = m.place(geom.Vec3{X: -6}, 2)
	})
	require.Equal(t, a.Index(), b.Index())
	var appeared, vanished, named []ecs.Entity
	c.OnFrame(func() {
		appeared, vanished = slices.AppendSeq(appeared, c.Appeared()), slices.AppendSeq(vanished, c.Vanished())
		for n := range client.Events[notice](c.Client) {
			named = append(named, n.About)
			assert.False(t, c.World().Alive(n.About))
		}
		if c.World().Alive(b) {
			require.Equal(t, geom.Vec3{X: -6}, spot(c.World(), b))
		}
	})
	m.Run(time.Second)

	assert.Equal(t, [][]ecs.Entity{{b}, {a}, {a}}, [][]ecs.Entity{appeared, vanished, named})
	m.requireSameWorld(c)
}

func TestRemovalRepeatsUntilAcked(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	e := m.place(geom.Vec3{X: 3}, 1)
	c := m.enter(servertest.Link{RTT: 20 * ms})
	m.Run(5 * time.Second)

	older := m.intercept(c, func(netsys.Tick) { part[label](m.World(), e).Number = 2 })
	m.intercept(c, func(netsys.Tick) { m.World().Despawn(e) })
	m.Run(300 * ms)
	require.False(t, c.World().Alive(e))

	require.Len(t, older, 1)
	c.Sim().Receive(m.Now(), older[0])
	frames := film(c, e)
	m.Run(time.Second)
	assert.Empty(t, *frames)
	assert.Zero(t, c.Stats().FullSnapshots)
}

func TestEntityReturnsToRelevanceWithFullStateAndDoesNotSlide(t *testing.T) {
	for _, ticksAway := range []int{1, 2, 5, 60} {
		for _, lost := range []bool{false, true} {
			t.Run(fmt.Sprintf("away %d, removal lost %v", ticksAway, lost), func(t *testing.T) {
				hidden := false
				m := newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) {
					g.SetVisibility(func(*netsys.Player, ecs.Entity) bool { return !hidden })
				}})
				e := m.place(geom.Vec3{X: 1}, 1)
				c := m.enter(servertest.Link{RTT: 200 * ms})
				xs := film(c, e)
				hide := func(on bool) { hidden = on; m.Game().Reconsider(e) }

				m.RunTicks(1)
				if hide(true); lost {
					m.cutOneWay(c.Sim().Link.Down, 200*ms, time.Duration(min(ticksAway, 5))*50*ms+ms)
				}
				m.RunTicks(ticksAway)
				moveTo(m.World(), e, geom.Vec3{X: 3})
				part[label](m.World(), e).Number = 2
				hide(false)
				m.Run(time.Second)

				assert.Equal(t, []float32{1, 3}, slices.Compact(*xs))
				m.requireSameWorld(c)
			})
		}
	}
}

func TestReferenceResolvesOnlyWhenItsEntityComes(t *testing.T) {
	var withheld ecs.Entity
	m := newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) {
		g.SetVisibility(func(_ *netsys.Player, e ecs.Entity) bool { return e != withheld })
	}})
	former, b := m.place(geom.Vec3{}, 1), m.place(geom.Vec3{}, 2)
	c := m.enter(servertest.Link{RTT: 100 * ms})
	m.World().Despawn(former)
	a := m.place(geom.Vec3{}, 3)
	require.Equal(t, former.Index(), a.Index())
	withheld = a
	give(m.World(), b, leash{To: a})

	var found []*label
	c.OnFrame(func() {
		if l := part[leash](c.World(), b); l != nil {
			found = append(found, part[label](c.World(), l.To))
		}
	})
	m.RunTicks(20)
	assert.Equal(t, []*label{nil}, slices.Compact(found))
	withheld = 0
	m.Run(time.Second)
	assert.Equal(t, &label{Number: 3}, found[len(found)-1])
}

func TestComponentsComeAndGoButTheProgramsOwnStay(t *testing.T) {
	type sprite struct{ Frame int }
	m := newMeadow(t, servertest.Config{})
	e := m.place(geom.Vec3{X: 1}, 1)
	c := m.enter(servertest.Link{RTT: 60 * ms, Loss: 0.1})
	give(c.World(), e, sprite{7})

	give(m.World(), e, leash{To: e})
	strip[label](m.World(), e)
	m.Run(time.Second)
	m.requireSameWorld(c)
	assert.Equal(t, &sprite{7}, part[sprite](c.World(), e))
}

func TestOwnerOnlyComponentFollowsTheOwner(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	first, second := m.enter(servertest.Link{RTT: 200 * ms}), m.enter(servertest.Link{RTT: 40 * ms})
	chest := m.place(geom.Vec3{X: 1}, 1)
	hand, _ := ecs.NewView[struct{ Secret *secret }](m.World()).Spawn()
	give(m.World(), chest, secret{Code: 42})
	for _, owner := range []*servertest.Client{first, second, first} {
		m.Game().SetOwner(chest, m.Player(owner))
		m.Game().SetOwner(hand, m.Player(owner))
		m.Run(time.Second)
		assert.Equal(t, &secret{Code: 42}, part[secret](owner.World(), chest))
		assert.NotEqual(t, first.World().Alive(hand), second.World().Alive(hand))
		m.requireSameWorld(first)
		m.requireSameWorld(second)
	}
}

func TestControlPassesFromOneEntityToAnother(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.enter(servertest.Link{RTT: 100 * ms})
	old, mount := c.Controlled(), m.place(geom.Vec3{Z: 3}, 1)
	give(m.World(), mount, avatar{Player: uint32(c.Player())})
	client.SetInput(c.Client, stick{DX: 1})
	for _, e := range []ecs.Entity{mount, 0, old} {
		m.Player(c).Control(e)
		m.Run(time.Second)
		assert.Equal(t, e, c.Controlled())
	}
	client.SetInput(c.Client, stick{})
	m.Run(time.Second)

	assert.InDelta(t, walkSpeed, spot(m.World(), mount).X, 0.4)
	assert.Zero(t, c.Stats().UnexplainedCorrections)
	m.requireSameWorld(c)
}
