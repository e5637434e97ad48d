package servertest_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// TestSoakWithInputsOnly is the soak for the dojo. In the end every client must simulate exactly what the server does.
func TestSoakWithInputsOnly(t *testing.T) {
	forEachSeed(t, nil, func(t *testing.T, seed uint64) *servertest.Server {
		s, rate := chance{rand.New(rand.NewPCG(seed, 2))}, soakRate(seed)
		mode := []netsys.Sync{
			pure, fighting, {Mode: netsys.Rollback, MaxInputDelay: 100 * ms, MaxPrediction: 80 * ms},
			{Mode: netsys.Lockstep, Wait: time.Second}, {Mode: netsys.Rollback, MaxPrediction: time.Second, Wait: 200 * ms},
		}[seed%5]
		d := newDojo(t, mode, servertest.Config{Seed: seed, TickRate: rate.Hz, SnapshotEvery: rate.Every}, nil,
			func(c *sim.Config) { c.Session.Start = history.Tick(seed % 2 * (math.MaxUint32 - 200)) })
		var members []member
		for range 60 {
			members = slices.DeleteFunc(members, func(m member) bool { return m.Status() == client.Closed })
			if len(members) < 4 {
				members = append(members, d.enterSoak(s))
			}
			d.Run(s.upTo(time.Second))
			d.disturb(s, members[s.random.IntN(len(members))])
		}
		for _, m := range members {
			m.SetLink(servertest.Link{RTT: 50 * ms})
		}
		d.Run(20*time.Second + 10*rate.Interval())
		// A link that was narrower than the turns leaves a backlog, which a client may work off at only a quarter over real time.
		for waited := 0; waited < 60 && slices.ContainsFunc(members, func(m member) bool { return m.Status() == client.Lost }); waited++ {
			d.Run(time.Second)
		}
		for _, m := range members {
			if m.Status() != client.Closed {
				d.Run(2 * time.Second) // a spectator's delay
				d.inStep(m)
			}
		}
		d.Post(gift{Amount: 1})
		d.Run(3*time.Second + 6*rate.Interval())
		for _, m := range members {
			for e, b := range d.copies[0].boxers.All() {
				if m.Status() != client.Closed {
					require.Equal(t, b.Tally.Gifts, part[tally](m.World(), e).Gifts)
				}
			}
		}
		require.Zero(t, d.counts().Desyncs)
		return d.Server
	})
}

func (d *dojo) enterSoak(s chance) member {
	m := d.enter(servertest.ClientConfig{
		Link: servertest.Link{RTT: s.upTo(300 * ms)}, FPS: []int{15, 30, 60, 144}[s.random.IntN(4)], Bot: sparring, Spectate: s.random.IntN(5) == 0,
	})
	listed := map[ecs.Entity]bool{}
	m.OnFrame(func() {
		for e := range m.Vanished() {
			delete(listed, e)
		}
		for e := range m.Appeared() {
			listed[e] = true
		}
		if len(listed) != m.World().Len() {
			d.t.Fatalf("player %d was told of %d entities and has %d", m.Player(), len(listed), m.World().Len())
		}
	})
	return m
}

func (d *dojo) disturb(s chance, m member) {
	switch s.random.IntN(8) {
	case 0, 1:
		m.SetLink(s.someLink())
	case 2:
		m.Outage(s.pause())
	case 3:
		m.Stall(s.pause())
	case 4:
		d.Stall(s.pause() / 2)
	case 5:
		m.ChangeAddress()
	case 6:
		d.Post(gift{Amount: 1})
	default:
		require.NoError(d.t, m.Close())
	}
}
