package servertest_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/lockstep/turns"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/netsys"
)

// A switchboard joins a gate to connections in memory, with no delay. Unlike the harness it leaves the
// keys in the test's hands, so that the test can seal whatever it likes.
type switchboard struct {
	t       testing.TB
	now     time.Duration
	random  *rand.ChaCha8
	setup   func(*game.Game)
	key     link.Key
	gate    *link.Gate
	lines   map[link.Addr]*[][]byte // what waits for each client
	deliver func(*link.GateEvent)
	out     link.Batch
}

const fuzzTick = 50 * ms

func newSwitchboard(t testing.TB, setup func(*game.Game), admit func(link.Hello) ([]byte, *link.Refusal)) *switchboard {
	b := &switchboard{t: t, setup: setup, random: rand.NewChaCha8([32]byte{}), key: link.Key{Secret: [32]byte{1}}, lines: map[link.Addr]*[][]byte{}}
	var err error
	b.gate, err = link.NewGate(link.GateConfig{
		Keys: []link.Key{b.key}, Rand: b.random, Epoch: time.Unix(1, 0),
		Admit: func(hello link.Hello) ([]byte, uint64, *link.Refusal) {
			welcome, refusal := admit(hello)
			return welcome, 0, refusal
		},
	})
	require.NoError(t, err)
	return b
}

// line gives a client a ticket, a way to send, and a way to take what has come.
func (b *switchboard) line() (ticket link.Ticket, send func([]byte), take func() [][]byte) {
	number, waiting := len(b.lines)+1, new([][]byte)
	addr := link.Addr{AddrPort: netip.AddrPortFrom(netip.IPv6Loopback(), uint16(number))}
	b.lines[addr] = waiting
	ticket, err := link.Issue(b.key, link.Claims{Account: fmt.Sprint(number), Expires: time.Unix(1000, 0)}, b.random)
	require.NoError(b.t, err)
	send = func(datagram []byte) {
		event := b.gate.Receive(b.now, addr, datagram, nil)
		if b.deliver(&event); event.Reply != nil {
			*waiting = append(*waiting, slices.Clone(event.Reply))
		}
	}
	return ticket, send, func() (datagrams [][]byte) {
		datagrams, *waiting = *waiting, nil
		return datagrams
	}
}

// flush sends what the server has sealed, and lets a tick's time pass.
func (b *switchboard) flush() {
	for i := range b.out.Len() {
		addr, datagram := b.out.At(i)
		*b.lines[addr] = append(*b.lines[addr], slices.Clone(datagram))
	}
	b.out.Reset()
	b.now += fuzzTick
}

func fuzzSetup(g *game.Game) { declareMeadow((*netsys.Game)(g), nil) }

// sharedFuzzSetup adds shared prediction, with a cue, a weapon, and a target that is attached to each player.
func sharedFuzzSetup(core *game.Game) {
	g := (*netsys.Game)(core)
	declareMeadow(g, nil)
	netsys.Replicate[components.Attachment](g)
	netsys.PredictAll[avatar](g)
	hitboxes := netsys.NewHitboxes(g, netsys.Part{Name: "pip", Shape: geom.Sphere(geom.Vec3{}, 0.5)})
	rifle, thuds := netsys.NewWeapon(g, netsys.WeaponRules{Name: "rifle", Range: 100}), netsys.NewCue[thud](g)
	netsys.Predict(g, func(s netsys.Step, in stick, _ walker) {
		if in.Fire {
			rifle.Fire(s, geom.Vec3{}, geom.Direction(in.Aim, 0))
		}
		if s.Number%4 == 0 {
			thuds.Play(s.Entity, thud{in.Lean})
		}
	})
	g.OnJoin(func(p *netsys.Player) {
		e, _ := ecs.NewView[drifter](g.World()).Spawn()
		give(g.World(), e, hitboxes)
		give(g.World(), e, components.Attachment{Parent: p.Controlled(), Offset: geom.Vec3{Z: -2}, Turns: true})
	})
}

// rollbackFuzzSetup sends only inputs.
func rollbackFuzzSetup(core *game.Game) {
	g := (*netsys.Game)(core)
	g.SetSync(netsys.Sync{Mode: netsys.Rollback})
	declareOpenMeadow(g, nil)
	netsys.NewCommand[taunt](g)
}

// player connects a production client. Its frame function takes what has come and draws.
func (b *switchboard) player() (c *replica.Client, frame func()) {
	ticket, send, take := b.line()
	c, err := replica.New(replica.Config{Setup: b.setup, Ticket: ticket, Rand: b.random, Send: send}, b.now)
	require.NoError(b.t, err)
	return c, func() {
		for _, datagram := range take() {
			c.Receive(b.now, datagram)
		}
		c.Frame(b.now)
	}
}

// undriven is the public face of a core whose frames the test runs.
func undriven(c *replica.Client) *client.Client { return (*client.Client)(driver.NewClient(c, nil)) }

// impostor completes a handshake, and returns its way to seal a payload and to read the server's.
func (b *switchboard) impostor() (say func(payload []byte), hear func() [][]byte) {
	ticket, send, take := b.line()
	conn, err := link.Dial(ticket, wire.Hello{}.Bytes(), b.random)
	require.NoError(b.t, err)
	hear = func() (payloads [][]byte) {
		for _, datagram := range take() {
			if event := conn.Receive(b.now, datagram); event.Payload != nil {
				payloads = append(payloads, slices.Clone(event.Payload))
			}
		}
		return payloads
	}
	conn.Poll(b.now, send)
	return func(payload []byte) { send(conn.Seal(nil, payload)) }, hear
}

func newFuzzSession(t testing.TB, setup func(*game.Game)) (*switchboard, *session.Session) {
	var s *session.Session
	b := newSwitchboard(t, setup, func(hello link.Hello) ([]byte, *link.Refusal) { return s.Admit(hello) })
	s, err := session.New(session.Config{Setup: setup, Virtual: true}, b.gate, 0)
	require.NoError(t, err)
	b.deliver = func(event *link.GateEvent) { s.Deliver(b.now, event) }
	return b, s
}

// A fuzz input is payloads, each after two bytes with its length.
func joinPayloads(payloads [][]byte) (script []byte) {
	for _, payload := range payloads {
		script = append(binary.LittleEndian.AppendUint16(script, uint16(len(payload))), payload...)
	}
	return script
}

func splitPayloads(script []byte) (payloads [][]byte) {
	for len(script) > 1 && len(payloads) < 40 {
		end := min(2+int(binary.LittleEndian.Uint16(script))%1024, len(script))
		payloads, script = append(payloads, script[2:end]), script[end:]
	}
	return payloads
}

// preface is what comes before a client's packet: in an input-only mode, a report that it has a tick.
func preface(s *session.Session, loads uint32, tick history.Tick) []byte {
	if s.Pipeline().Lockstep == nil {
		return nil
	}
	return (&turns.Report{Loads: loads, Held: tick, Confirmed: tick}).Append(nil)
}

func FuzzSessionBehindTheSeal(f *testing.F) { fuzzSessionBehindTheSeal(f, fuzzSetup) }

func FuzzSharedSessionBehindTheSeal(f *testing.F) { fuzzSessionBehindTheSeal(f, sharedFuzzSetup) }

func FuzzRollbackSessionBehindTheSeal(f *testing.F) { fuzzSessionBehindTheSeal(f, rollbackFuzzSetup) }

func fuzzSessionBehindTheSeal(f *testing.F, setup func(*game.Game)) {
	_, s := newFuzzSession(f, setup)
	plan := s.Game().Inputs()
	for _, stride := range []int64{1, 8, 1 << 30, -5} {
		var payloads [][]byte
		for i := range int64(12) {
			var w bitio.Writer
			w.Write(0, 8) // no reliable section
			head := wire.InputHead{Ack: snapshot.Ack{Tick: history.Tick(20 + i*stride)}, Newest: i * stride, Resyncs: uint8(i * (stride - 1))}
			head.Write(&w)
			var newer, in wire.Input
			newer.Blank(len(plan.Words), head.Ack.Tick)
			in.Set(&newer)
			in.Words[0] = 1
			for range 8 {
				w.Bool(true)
				in.Write(&w, plan, &newer)
				newer.Set(&in)
			}
			payloads = append(payloads, slices.Concat(preface(s, 1, history.Tick(20+i)), w.Bytes(), []byte{0}))
		}
		f.Add(joinPayloads(payloads))
	}
	f.Fuzz(func(t *testing.T, script []byte) {
		b, s := newFuzzSession(t, setup)
		honest, frame := b.player()
		say, hear := b.impostor()
		hear()
		tick := func() {
			frame()
			s.Tick(b.now, &b.out)
			b.flush()
		}
		for range 20 {
			say(nil)
			tick()
		}
		client.SetInput(undriven(honest), stick{DX: 1})
		before, payloads := honest.Stats(), splitPayloads(script)
		for _, payload := range payloads {
			say(payload)
			tick()
			for _, correction := range honest.Prediction().Corrections {
				require.NotEqual(t, honest.Controlled(), correction.Entity)
			}
		}

		require.Equal(t, replica.Playing, honest.Status())
		require.EqualValues(t, len(payloads), honest.Stats().Snapshots-before.Snapshots)
		require.Zero(t, before.Corrections+honest.Stats().FullSnapshots+honest.Stats().DroppedPackets)
		for _, w := range ecs.NewView[walker](s.Game().World()).All() {
			require.LessOrEqual(t, math.Abs(float64(w.Body.Position.X)), walkSpeed*b.now.Seconds(), "faster than time allows")
		}
	})
}

// recordServer returns the welcome and the updates of an honest session.
func recordServer(t testing.TB, setup func(*game.Game)) (welcome []byte, updates [][]byte) {
	b, s := newFuzzSession(t, setup)
	say, hear := b.impostor()
	welcome = hear()[0]
	w := s.Game().World()
	for i := range 12 {
		e, d := ecs.NewView[drifter](w).Spawn()
		if d.Velocity.Linear.X = 1; i%3 > 0 {
			w.Despawn(e)
		}
		var head bitio.Writer
		head.Write(0, 8)
		(&wire.InputHead{Ack: snapshot.Ack{Tick: s.Game().Now()}}).Write(&head)
		say(slices.Concat(preface(s, uint32(min(i/4, 1)), 0), head.Bytes(), []byte{0}))
		s.Tick(b.now, &b.out)
		b.flush()
		updates = append(updates, hear()...)
	}
	return welcome, updates
}

// requireClientSurvives plays a false server to a client, with a frame after each payload.
func requireClientSurvives(t *testing.T, setup func(*game.Game), welcome []byte, payloads [][]byte) *replica.Client {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var peer *link.Peer
	b := newSwitchboard(t, setup, func(link.Hello) ([]byte, *link.Refusal) { return welcome, nil })
	b.deliver = func(event *link.GateEvent) { peer = cmp.Or(event.Peer, peer) }
	c, frame := b.player()
	for i := -12; i < len(payloads)+20; i++ {
		if i >= 0 && i < len(payloads) && peer != nil {
			peer.Seal(&b.out, payloads[i])
		}
		b.flush()
		inputs := c.Inputs()
		if frame(); c.Game() == nil {
			continue
		}
		if !c.Game().Rules().Rollback.On { // or else the number skips to the server's tick
			require.Less(t, c.Inputs()-inputs, int64(1<<16))
		}
		require.Less(t, len(c.Prediction().InputDelays)+c.Prediction().Replayed, 1<<16, "the ticks that one frame ran")
		client.SetInput(undriven(c), stick{DX: 1, Fire: true})
		for n := range client.Events[notice](undriven(c)) {
			c.Stale(n.About)
		}
		if c.Game().Rules().HasCues {
			for e := range client.Cues[thud](undriven(c)) {
				c.Predicted(e)
			}
		}
		c.Stats()
	}
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(512<<20))
	return c
}

func FuzzClientBehindTheSeal(f *testing.F) { fuzzClientBehindTheSeal(f, fuzzSetup) }

func FuzzSharedClientBehindTheSeal(f *testing.F) { fuzzClientBehindTheSeal(f, sharedFuzzSetup) }

func FuzzRollbackClientBehindTheSeal(f *testing.F) { fuzzClientBehindTheSeal(f, rollbackFuzzSetup) }

func fuzzClientBehindTheSeal(f *testing.F, setup func(*game.Game)) {
	welcome, updates := recordServer(f, setup)
	f.Add(welcome, joinPayloads(updates))
	terms, err := wire.ParseWelcome(welcome)
	require.NoError(f, err)
	terms.Rate, terms.Tick, terms.Freeze = history.Rate{Hz: 1, Every: 1}, 1<<40, 1000*time.Hour
	odd, err := terms.Bytes()
	require.NoError(f, err)
	f.Add(odd, joinPayloads(updates))

	f.Fuzz(func(t *testing.T, welcome, script []byte) {
		requireClientSurvives(t, setup, welcome, splitPayloads(script))
	})
}

func FuzzClientClocks(f *testing.F) { fuzzClientClocks(f, fuzzSetup) }

func FuzzSharedClientClocks(f *testing.F) { fuzzClientClocks(f, sharedFuzzSetup) }

// fuzzClientClocks sends updates that are sound but for their numbers, which a checksum does not cover.
func fuzzClientClocks(f *testing.F, setup func(*game.Game)) {
	welcome, _ := recordServer(f, setup)
	_, s := newFuzzSession(f, setup)
	for seed := range uint64(8) {
		f.Add(seed, uint8(5*seed+2))
	}
	f.Fuzz(func(t *testing.T, seed uint64, size uint8) {
		random, g := rand.New(rand.NewPCG(seed, 0)), s.Game()
		wild := func() int64 { return random.Int64() >> (63 - random.IntN(1+int(size%40))) * int64(1-2*random.IntN(2)) }
		ring, exact := wire.NewExactRing(g.Terms().Rate, g.Rules().Exact.Words), make([]int32, g.Rules().Exact.Words)
		var payloads [][]byte
		var tick history.Tick
		for range 200 {
			tick += 1 + history.Tick(max(wild(), 0))
			head := wire.UpdateHead{
				Tick: tick, Skew: time.Duration(wild()) * ms, Player: wire.PlayerID(uint16(wild())), Started: wild() > 0, Applied: wild(),
				Echo: wire.Echo{Valid: true, Stamp: wire.Stamp(wild()), Held: time.Duration(wild()) * ms, Slack: time.Duration(wild()) * ms, Input: wild()},
			}
			exact[random.IntN(len(exact))] = int32(wild())
			var w bitio.Writer
			w.Write(0, 8)
			head.Write(&w)
			ring.Write(&w, &head, exact)
			encoder, acks := snapshot.NewEncoder(g.History(), snapshot.ForClients(0)), snapshot.AckState{}
			encoder.Begin()
			acks.Write(&w, encoder, snapshot.Interest{}, 8000)
			wire.UpdateTail{Reach: float32(max(wild(), 0)), Events: uint16(wild())}.Write(&w, g.Rules().TailParts())
			payloads = append(payloads, w.Bytes())
		}
		require.NotZero(t, requireClientSurvives(t, setup, welcome, payloads).Stats().Snapshots)
	})
}

func TestRecordedUpdatesAreSoundSeeds(t *testing.T) {
	welcome, updates := recordServer(t, fuzzSetup)
	c := requireClientSurvives(t, fuzzSetup, welcome, splitPayloads(joinPayloads(updates)))
	assert.EqualValues(t, len(updates), c.Stats().Snapshots)
	assert.Equal(t, 5, c.Game().World().Len())
}
