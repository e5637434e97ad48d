package servertest_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestEventsComeOnceAndInOrder(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.enter(servertest.Link{RTT: 200 * ms, Jitter: 30 * ms, Loss: 0.2, Duplicate: 0.2, Reorder: 0.2})
	other := m.enter(servertest.Link{})
	serials, overheard, sizes := readNotices(c), readNotices(other), m.weighUpdates()
	for tick := range 100 {
		m.Do(func(netsys.Tick) {
			for i := range 5 {
				m.notices.Send(m.Player(c), notice{Serial: uint32(5*tick + i)})
			}
		})
	}
	assert.Len(t, *sizes, 2*100, "events ride on the updates")
	m.Run(10 * time.Second)
	assert.Equal(t, upTo(500), *serials)
	assert.Empty(t, *overheard)
}

func TestEventsForAllAndForOneKeepTheirOrderWithinATick(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	clients := []*servertest.Client{m.enter(servertest.Link{RTT: 100 * ms, Loss: 0.1}), m.enter(servertest.Link{})}
	got, want := []*[]uint32{readNotices(clients[0]), readNotices(clients[1])}, make([][]uint32, 2)
	serial := uint32(0)
	// Each digit is an event for that client, and each dot one for all.
	for _, tick := range []string{"...", "0..1.0", "1", "..00..1", "", ".1.", "0."} {
		m.Do(func(netsys.Tick) {
			for _, to := range tick {
				if serial++; to == '.' {
					m.notices.Broadcast(notice{Serial: serial})
					want[0], want[1] = append(want[0], serial), append(want[1], serial)
				} else {
					m.notices.Send(m.Player(clients[to-'0']), notice{Serial: serial})
					want[to-'0'] = append(want[to-'0'], serial)
				}
			}
		})
	}
	m.Run(2 * time.Second)
	assert.Equal(t, want, [][]uint32{*got[0], *got[1]})
}

func TestEventIsShownWithItsTicksState(t *testing.T) {
	for _, lost := range []bool{false, true} {
		m := newMeadow(t, servertest.Config{})
		c := m.enter(servertest.Link{RTT: 40 * ms})
		var present []bool
		c.OnFrame(func() {
			for n := range client.Events[notice](c.Client) {
				if present = append(present, c.World().Alive(n.About)); n.Serial == 1 {
					assert.Contains(t, slices.Collect(c.Appeared()), n.About)
				}
			}
		})
		spawn := func(netsys.Tick) {
			m.notices.Broadcast(notice{Serial: 0, About: m.place(geom.Vec3{X: 900}, 0)})
			m.notices.Broadcast(notice{Serial: 1, About: m.place(geom.Vec3{X: 1}, 0)})
		}
		if lost {
			m.intercept(c, spawn)
		} else {
			m.Do(spawn)
		}
		m.Run(time.Second)
		assert.Equal(t, []bool{false, true}, present)
	}
}

func TestFirstFrameAfterJoiningTellsOfEverything(t *testing.T) {
	var m *meadow
	m = newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) {
		g.OnJoin(func(p *netsys.Player) { m.notices.Send(p, notice{About: p.Controlled()}) })
	}})
	c := m.Join(servertest.ClientConfig{})
	var appeared, greeted []ecs.Entity
	c.OnFrame(func() {
		appeared = slices.AppendSeq(appeared, c.Appeared())
		for n := range client.Events[notice](c.Client) {
			greeted = append(greeted, n.About)
		}
	})
	m.Run(time.Second)
	assert.Equal(t, []ecs.Entity{c.Controlled()}, appeared)
	assert.Equal(t, appeared, greeted)
}

func TestEventSentBetweenTicksIsNotLost(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.enter(servertest.Link{})
	serials := readNotices(c)
	m.notices.Broadcast(notice{Serial: 0})
	m.Do(func(netsys.Tick) { m.notices.Broadcast(notice{Serial: 1}) })
	m.Run(time.Second)
	assert.Equal(t, upTo(2), *serials)
}

func TestClientThatTakesNoEventsIsToldWhyItMustGo(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.enter(servertest.Link{})
	m.Do(func(netsys.Tick) {
		for range 100_000 {
			m.notices.Broadcast(notice{})
		}
	})
	m.Run(time.Second)
	requireRefusal(t, c, client.TooSlow, "events")
	assert.EqualValues(t, 1, m.counts().TooSlow)
	assert.Zero(t, m.World().Len())
}
