package bridge

import (
	"crypto/rand"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

const idleEntities = 5000

func field(core *game.Game) {
	type thing struct{ Body *components.Transform }
	g := (*netsys.Game)(core)
	netsys.Replicate[components.Transform](g)
	things := ecs.NewView[thing](g.World())
	g.OnStart(func(netsys.Tick) {
		for range idleEntities {
			things.Spawn()
		}
	})
}

// connect returns a client, and what runs one frame of it and of its session.
func connect(t *testing.T, setup func(*game.Game)) (c *Client, frame func() numbers) {
	t.Helper()
	var (
		now   time.Duration
		host  *session.Session
		batch link.Batch
	)
	key, epoch := link.Key{Secret: [32]byte{1}}, time.Now()
	gate, err := link.NewGate(link.GateConfig{Keys: []link.Key{key}, Rand: rand.Reader, Epoch: epoch, Admit: func(hello link.Hello) ([]byte, uint64, *link.Refusal) {
		welcome, refusal := host.Admit(hello)
		return welcome, 0, refusal
	}})
	require.NoError(t, err)
	host, err = session.New(session.Config{Setup: setup}, gate, 0)
	require.NoError(t, err)
	ticket, err := link.Issue(key, link.Claims{Account: "ada", Session: "main", Expires: epoch.Add(time.Hour)}, rand.Reader)
	require.NoError(t, err)
	c, err = newClient(replica.Config{Setup: setup, Ticket: ticket}, 0, func(datagram []byte) {
		event := gate.Receive(now, link.Addr{Stream: 1}, datagram, nil)
		if event.Reply != nil {
			c.Receive(now, event.Reply)
		}
		if event.Kind != link.Nothing {
			host.Deliver(now, &event)
		}
	})
	require.NoError(t, err)
	return c, func() numbers {
		if now += 10 * time.Millisecond; now >= host.Deadline() {
			batch.Reset()
			host.Tick(now, &batch)
			for i := range batch.Len() {
				_, datagram := batch.At(i)
				c.Receive(now, datagram)
			}
		}
		defer c.Flush(now)
		return c.Frame(now)
	}
}

func TestIdleEntitiesAreNotInAFrame(t *testing.T) {
	c, frame := connect(t, field)
	for range 1500 {
		frame()
	}
	require.Equal(t, idleEntities, c.core.Game().State().World.Len())
	assert.Len(t, frame(), 16*numberSize, "the head, and eight empty lists")
}

func TestTheSimulatedLinkAddsItsRoundTrip(t *testing.T) {
	c, frame := connect(t, field)
	assert.ErrorContains(t, c.Impair(netsim.Config{Loss: 2}), "loss")
	require.NoError(t, c.Impair(netsim.Config{RTT: 200 * time.Millisecond}))
	for range 200 {
		frame()
	}
	assert.InDelta(t, 200, c.Stats()["rtt"], 15)
}

func TestAnyNumbersMakeAValueInRange(t *testing.T) {
	input, err := schema.Parse(reflect.TypeFor[components.Input]())
	require.NoError(t, err)
	var (
		v  values
		in numbers
	)
	in.add(1e300, math.Inf(-1), math.NaN(), math.Inf(1), -5)
	value, err := v.read([]*schema.Type{input}, 0, in)
	require.NoError(t, err)
	assert.Equal(t, components.Input{Forward: 100, Right: -100}, *(*components.Input)(value))
	_, err = v.read([]*schema.Type{input}, 1, nil)
	assert.Error(t, err)
}

func TestEveryKindOfFieldCrossesAsItsNumbers(t *testing.T) {
	type mixed struct {
		Name   string `net:"max=6"`
		Turn   geom.Quat
		Fine   float64
		Target ecs.Entity
		Large  int64
		Coarse float32
		On     bool
	}
	kind, err := schema.Parse(reflect.TypeFor[mixed]())
	require.NoError(t, err)
	var (
		v         values
		want, out numbers
	)
	sent := mixed{"ada", geom.Quat{W: 1}, 0.1, entityOf(schema.MaxEntities + 5), -1 << 40, 2.5, true}
	want.add(3, 'a', 'd', 'a', 0, 0, 0, 1, 0.1, schema.MaxEntities+5, -1<<40, 2.5, 1)
	v.write(&out, kind, schema.ValueOf(&sent))
	assert.Equal(t, want, out)
	value, err := v.read([]*schema.Type{kind}, 0, out)
	require.NoError(t, err)
	received := *(*mixed)(value)
	assert.Equal(t, sent, received)
}
