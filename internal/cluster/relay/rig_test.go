package relay

import (
	"crypto/rand"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/netsys"
)

const (
	hz    = 20
	delay = history.Tick(10)
)

type (
	hand    struct{ Cards uint32 }
	shout   struct{ Tick int32 }
	whisper struct{ Tick int32 }
	spark   struct{ Body *components.Transform }
	holder  struct {
		Body *components.Transform
		Hand *hand
	}
)

// sparks has entities that come, move and go, and things that no spectator may learn.
func sparks(core *game.Game) {
	g := (*netsys.Game)(core)
	netsys.Replicate[components.Transform](g)
	netsys.ReplicateToOwner[hand](g)
	shouts, whispers := netsys.NewEvent[shout](g), netsys.NewEvent[whisper](g)
	all, holders, hands := ecs.NewView[spark](g.World()), ecs.NewView[holder](g.World()), ecs.NewView[struct{ Hand *hand }](g.World())
	g.OnJoin(func(p *netsys.Player) {
		e, _ := holders.Spawn()
		p.Control(e)
		hidden, _ := hands.Spawn()
		g.SetOwner(hidden, p)
	})
	g.AddSystem(netsys.Gameplay, "sparks", func(t netsys.Tick) {
		all.Spawn()
		for e, s := range all.All() {
			if s.Body.Position.X += float32(e.Index()%3) * t.Dt; t.Rand.IntN(30) == 0 && g.Owner(e) == nil {
				g.World().Despawn(e)
			}
		}
		for _, h := range hands.All() {
			h.Hand.Cards++
		}
		shouts.Broadcast(shout{int32(t.Number)})
		for p := range g.Players() {
			whispers.Send(p, whisper{int32(t.Number)})
		}
	})
}

// A picture is the public words of each entity.
type picture map[ecs.Entity][]int32

func (p picture) add(s *schema.Schema, index uint32, state history.State) {
	if state.Exists() {
		if public := s.Layout(state.LayoutID()).Visible[schema.Everyone]; public.Mask != 0 {
			p[ecs.Entity(uint64(state.Generation())<<32|uint64(index))] = slices.Clone(state.Words()[:len(public.Words)])
		}
	}
}

// A rig is a host with one player, on a virtual clock.
type rig struct {
	*sim.Sim
	t        testing.TB
	outlet   *Outlet
	messages chan []byte
	truth    map[history.Tick]picture
	asked    history.Tick
}

func newRig(t testing.TB, every int) *rig {
	config := session.Config{Setup: sparks, SpectatorDelay: time.Duration(delay) * time.Second / hz}
	config.Rate = history.Rate{Hz: hz, Every: every}
	s, err := sim.New(sim.Config{Session: config, Seed: 1})
	require.NoError(t, err)
	_, err = s.Join(sim.ClientConfig{})
	require.NoError(t, err)
	s.Run(2 * time.Second)
	r := &rig{Sim: s, t: t, messages: make(chan []byte), truth: map[history.Tick]picture{}}
	r.outlet = NewOutlet(s.Session, func(_ string, message []byte) { r.messages <- message })
	t.Cleanup(func() {
		go func() {
			r.outlet.Close(link.Refusal{Reason: link.Ended})
			close(r.messages)
		}()
		for range r.messages { // what is left
		}
	})
	return r
}

func (r *rig) now() history.Tick { return r.Session.Game().Now() }

func (r *rig) tick() (taken bool) {
	r.RunTicks(1)
	h, p := r.Session.Game().History(), picture{}
	for index := range h.Alive().All() {
		p.add(h.Schema, index, h.Track(index).Newest())
	}
	r.truth[r.now()] = p
	return r.outlet.AfterTick()
}

// next runs, with a relay asking, until a message goes out.
func (r *rig) next() []byte {
	if r.asked == 0 {
		r.asked = r.now()
	}
	for {
		r.outlet.Ask()
		if require.True(r.t, r.tick()); r.now() > r.asked+delay {
			return <-r.messages
		}
	}
}

func (r *rig) decoder() *Decoder {
	return NewDecoder(r.Session.Game().Schema().Clone(), r.Session.Config().Rate)
}

// A spectatorView is a relay with one spectator, on a perfect link.
type spectatorView struct {
	*replica.Client
	rig     *rig
	decoder *Decoder
	mirror  *session.Mirror
	shouts  []int32
}

func (r *rig) spectatorView() *spectatorView {
	g, key, epoch := &spectatorView{rig: r, decoder: r.decoder()}, link.Key{Secret: [32]byte{1}}, time.Unix(1e9, 0)
	gate, err := link.NewGate(link.GateConfig{Keys: []link.Key{key}, Rand: rand.Reader, Epoch: epoch, Admit: func(hello link.Hello) ([]byte, uint64, *link.Refusal) {
		welcome, refusal := g.mirror.Admit(hello)
		return welcome, 0, refusal
	}})
	require.NoError(r.t, err)
	g.mirror, err = session.NewMirror(r.Session.Config(), gate)
	require.NoError(r.t, err)
	ticket, err := link.Issue(key, link.Claims{Account: "fan", Role: link.Spectator, Expires: epoch.Add(time.Hour)}, rand.Reader)
	require.NoError(r.t, err)
	g.Client, err = replica.New(replica.Config{Setup: sparks, Ticket: ticket, Rand: rand.Reader, Send: func(datagram []byte) {
		event := gate.Receive(r.Now(), link.Addr{Stream: 1}, slices.Clone(datagram), make([]byte, 0, link.MaxDatagram))
		if g.mirror.Deliver(r.Now(), &event); event.Reply != nil {
			g.Receive(r.Now(), event.Reply)
		}
	}}, r.Now())
	require.NoError(r.t, err)
	return g
}

// show passes a message on, or with nil only the time.
func (g *spectatorView) show(message []byte) {
	frame, err := g.decoder.Read(message)
	require.True(g.rig.t, message == nil || err == nil, err)
	var out link.Batch
	g.mirror.Tick(g.rig.Now(), frame, g.decoder.Skew, &out)
	for i := range out.Len() {
		_, datagram := out.At(i)
		g.Receive(g.rig.Now(), datagram)
	}
	g.Frame(g.rig.Now())
	if g.Game() != nil {
		for _, event := range g.Events() {
			g.shouts = append(g.shouts, event.Words[0])
		}
	}
}

func (g *spectatorView) run(ticks int) {
	for range ticks {
		g.show(g.rig.next())
	}
}

func (g *spectatorView) assertExact() {
	t, p := g.rig.t, picture{}
	t.Helper()
	for index := range g.Tracks() {
		p.add(g.Game().Schema(), uint32(index), g.Tracks()[index].Newest())
	}
	assert.Greater(t, len(p), 10)
	assert.Equal(t, g.rig.truth[g.Tick()], p)
	assert.Less(t, g.rig.now()-delay-g.Tick(), history.Tick(g.rig.Session.Config().Rate.Every))
	assert.Equal(t, replica.Playing, g.Status())
	stats := g.Stats()
	assert.Zero(t, stats.ChecksumMismatches+stats.Reconnects+stats.DroppedPackets)
}
