package servertest_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// TestSoak mixes every fault with every kind of change. RETICK_SOAK=500 runs that many seeds, and
// -run 'TestSoak/seed_17$' then repeats one.
func TestSoak(t *testing.T) {
	forEachSeed(t, nil, func(t *testing.T, seed uint64) *servertest.Server {
		s := newSoak(t, seed)
		s.run()
		return s.Server
	})
}

// forEachSeed runs a soak, and logs how much was played. Beside the first seeds it runs those that once found a fault.
func forEachSeed(t *testing.T, found []uint64, soak func(t *testing.T, seed uint64) *servertest.Server) {
	var played time.Duration
	run := func(seed uint64) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { played += soak(t, seed).Sim().Played })
	}
	last := soakSeeds(t)
	for seed := range last {
		run(seed + 1)
	}
	for _, seed := range found {
		if seed > last {
			run(seed)
		}
	}
	t.Logf("%.1f player-hours", played.Hours())
}

func soakSeeds(t *testing.T) uint64 {
	if text := os.Getenv("RETICK_SOAK"); text != "" {
		seeds, err := strconv.ParseUint(text, 10, 64)
		require.NoError(t, err, "RETICK_SOAK is a number of seeds")
		return seeds
	}
	if !workload.Full() {
		return 1
	}
	return 12
}

func soakRate(seed uint64) history.Rate {
	return []history.Rate{{Hz: 20, Every: 1}, {Hz: 60, Every: 3}, {Hz: 5, Every: 1}, {Hz: 20, Every: 2}, {Hz: 128, Every: 2}, {Hz: 1, Every: 1}}[(seed-1)%6]
}

// chance draws a soak's faults.
type chance struct{ random *rand.Rand }

type soak struct {
	*meadow
	chance
	t       *testing.T
	rate    history.Rate
	guests  []*guest
	ledgers map[wire.PlayerID]*stepLedger
	// restarts counts the new programs on each account, whose inputs are numbered afresh.
	restarts map[string]int
	things   []ecs.Entity
	serial   uint32
	calm     bool
}

// A guest is a client, and what it has been shown.
type guest struct {
	*servertest.Client
	joined bool
	serial uint32 // of the last notice
	shown  history.Tick
	listed map[ecs.Entity]bool
}

// A stepLedger is what a player has been allowed so far.
type stepLedger struct {
	number int64
	// credit is the ticks that have passed and not been spent on a step.
	credit int
}

func newSoak(t *testing.T, seed uint64) *soak {
	s := &soak{
		t: t, chance: chance{rand.New(rand.NewPCG(seed, 0))}, rate: soakRate(seed),
		ledgers: map[wire.PlayerID]*stepLedger{}, restarts: map[string]int{},
	}
	config := servertest.Config{Seed: seed, TickRate: s.rate.Hz, SnapshotEvery: s.rate.Every}
	if seed%5 == 0 {
		config.Setup = (*netsys.Game).RepeatLateInputs
	}
	s.meadow = newMeadow(t, config, func(c *sim.Config) { c.Session.Start = history.Tick(seed % 2 * (math.MaxUint32 - 200)) })
	s.Sim().OnSend = func(_ *sim.Client, datagram []byte) { require.LessOrEqual(t, len(datagram), link.DefaultDatagram) }
	s.Sim().AroundTick = func(tick func()) {
		tick()
		s.checkSteps()
		s.checkAvatars()
		for _, g := range s.guests {
			s.checkStates(g)
		}
	}
	return s
}

func (s *soak) run() {
	for range 3 {
		s.arrive("")
	}
	for range 300 {
		s.Run(s.upTo(200 * ms))
		s.change()
		if s.random.IntN(5) == 0 {
			s.disturb()
		}
	}
	s.calm = true
	for _, e := range s.things {
		strip[components.Velocity](s.World(), e)
	}
	for _, g := range s.guests {
		g.SetLink(servertest.Link{RTT: 50 * ms})
	}
	s.Run(20*time.Second + 10*s.rate.Interval())
	s.Do(s.announce)
	s.Run(time.Second + 5*s.rate.Interval())

	playing := 0
	for _, g := range s.guests {
		if refusal, ok := errors.AsType[*client.Refusal](g.Err()); ok {
			require.Contains(s.t, []client.Reason{client.TimedOut, client.Replaced, client.Expired}, refusal.Reason)
		}
		if g.Status() != client.Closed {
			playing++
			s.requireSameWorld(g.Client)
			require.Equal(s.t, s.serial, g.serial, "the last notice")
		}
	}
	require.Equal(s.t, playing, s.counts().Players)
	require.Zero(s.t, s.counts().InputsInvalid+s.counts().Resyncs)
}

func (s chance) upTo(d time.Duration) time.Duration {
	return time.Duration(s.random.Int64N(int64(d))) + 1
}

// pause is a moment or some seconds.
func (s chance) pause() time.Duration {
	return s.upTo([]time.Duration{300 * ms, time.Second, 6 * time.Second}[s.random.IntN(3)])
}

func (s chance) somewhere(reach float32) geom.Vec3 {
	return geom.Vec3{X: reach * (2*s.random.Float32() - 1), Z: reach * (2*s.random.Float32() - 1)}
}

func (s chance) someLink() servertest.Link {
	some := func(most float64) float64 { return float64(s.random.IntN(2)) * most * s.random.Float64() }
	over := servertest.Link{
		RTT: s.upTo(400 * ms), Jitter: s.upTo(40 * ms), Loss: some(0.3), Duplicate: some(0.2), Reorder: some(0.2), Burst: 1 + some(4),
	}
	if s.random.IntN(3) == 0 {
		over.DownRate, over.UpRate, over.Queue = 20_000+s.random.IntN(100_000), 50_000+s.random.IntN(200_000), s.upTo(500*ms)
	}
	if s.random.IntN(4) == 0 {
		over.MTU = link.MinDatagram + s.random.IntN(600)
	}
	return over
}

func (s *soak) arrive(account string) {
	g := &guest{listed: map[ecs.Entity]bool{}}
	g.Client = s.Connect(servertest.ClientConfig{Account: account, Link: s.someLink(), FPS: []int{15, 30, 60, 144}[s.random.IntN(4)]})
	g.Sim().AfterFrame = func() {
		if !g.joined {
			// As with client.Dial, the program sees the frames after the one in which play begins.
			g.joined = g.Status() == client.Playing || g.Status() == client.Lost
			return
		}
		s.checkFrame(g)
		if s.calm {
			client.SetInput(g.Client.Client, stick{})
		} else if s.random.IntN(10) == 0 {
			client.SetInput(g.Client.Client, stick{DX: int8(s.random.IntN(3) - 1), DZ: int8(s.random.IntN(3) - 1), Fire: s.random.IntN(2) == 0})
		}
	}
	s.guests = append(s.guests, g)
}

func (s *soak) disturb() {
	if len(s.guests) < 2 {
		s.arrive("")
	}
	i := s.random.IntN(len(s.guests))
	switch g := s.guests[i]; s.random.IntN(12) {
	case 0, 1:
		g.SetLink(s.someLink())
	case 2, 3:
		g.Outage(s.pause())
	case 4:
		g.Stall(s.pause())
	case 5:
		s.Stall(s.pause() / 2)
	case 6:
		g.ChangeAddress()
	case 7:
		s.cutOneWay([]*netsim.Pipe{g.Sim().Link.Up, g.Sim().Link.Down}[s.random.IntN(2)], 100*ms, s.pause())
	case 8:
		g.Crash()
		s.guests = slices.Delete(s.guests, i, i+1)
		if s.random.IntN(2) == 0 {
			s.restarts[g.Sim().Account]++
			s.arrive(g.Sim().Account)
		}
	case 9:
		require.NoError(s.t, g.Close())
	default:
		s.arrive("")
	}
}

func (s *soak) announce(netsys.Tick) {
	s.serial++
	s.notices.Broadcast(notice{Serial: s.serial})
}

func (s *soak) change() {
	w := s.World()
	s.things = slices.DeleteFunc(s.things, func(e ecs.Entity) bool { return !w.Alive(e) })
	for len(s.things) < 20 {
		s.things = append(s.things, s.place(s.somewhere(70), s.random.Uint32()))
	}
	e, other := s.things[s.random.IntN(len(s.things))], s.things[s.random.IntN(len(s.things))]
	var player *netsys.Player
	if players := slices.Collect(s.Game().Players()); len(players) > 0 {
		player = players[s.random.IntN(len(players))]
	}
	switch s.random.IntN(12) {
	case 0, 1:
		w.Despawn(e)
	case 2:
		give(w, e, leash{To: other})
	case 3:
		strip[leash](w, e)
		strip[components.Velocity](w, other)
	case 4:
		give(w, e, components.Velocity{Linear: s.somewhere(10)})
	case 5:
		give(w, e, secret{Code: uint16(s.random.Uint32())})
		s.Game().SetOwner(e, player)
	case 6:
		if player != nil && s.random.IntN(2) == 0 {
			e = player.Controlled()
		}
		moveTo(w, e, s.somewhere(70))
		s.Game().Teleport(e)
	case 7:
		if player != nil {
			moveTo(w, player.Controlled(), spot(w, player.Controlled()).Add(s.somewhere(1)))
		}
	case 8:
		part[label](w, e).Number++
	case 9:
		if s.random.IntN(25) == 0 { // more than a packet holds
			for range 200 {
				s.things = append(s.things, s.place(s.somewhere(40), s.random.Uint32()))
			}
		}
	default:
		s.announce(netsys.Tick{})
	}
}

func (s *soak) checkSteps() {
	for _, p := range s.core().State().Players {
		if s.ledgers[p.ID()] == nil {
			s.ledgers[p.ID()] = &stepLedger{number: -1}
		}
		l := s.ledgers[p.ID()]
		l.credit = min(l.credit, s.rate.Redundancy()) + 1
	}
	for _, move := range s.Sim().Session.Turn().Moves {
		l := s.ledgers[move.Player]
		if l.credit--; l.credit < 0 {
			s.t.Fatalf("player %d took more steps than time allows", move.Player)
		}
		if move.MadeUp {
			continue
		}
		if account := s.core().State().Player(move.Player).Account(); move.Number <= l.number && s.restarts[account] > 0 {
			s.restarts[account]--
		} else if move.Number <= l.number {
			s.t.Fatalf("player %d had input %d applied after %d", move.Player, move.Number, l.number)
		}
		l.number = move.Number
	}
	clear(s.steps)
}

func (s *soak) checkAvatars() {
	accounts := map[string]bool{}
	for p := range s.Game().Players() {
		if a := part[avatar](s.World(), p.Controlled()); a == nil || a.Player != uint32(p.ID()) || accounts[p.Account()] {
			s.t.Fatalf("player %d has no avatar of its own, or a second player slot", p.ID())
		}
		accounts[p.Account()] = true
	}
	if avatars := ecs.NewView[walker](s.World()).Len(); avatars != len(accounts) {
		s.t.Fatalf("%d players have %d avatars", len(accounts), avatars)
	}
}

// checkStates compares what a client has rebuilt with the server's history.
func (s *soak) checkStates(g *guest) {
	if g.Sim().Game() == nil {
		return
	}
	past, tracks, overflowed := s.core().History(), g.Sim().Tracks(), s.counts().Deferred > 0
	for index := range tracks {
		held := tracks[index].Newest()
		if !held.Exists() {
			continue
		}
		// Unless packets have overflowed, a state is good for the newest snapshot and not just for its own.
		tick := held.Tick()
		if !overflowed {
			tick = g.Sim().Tick()
		}
		if tick < past.Oldest() {
			continue
		}
		truth := past.Track(uint32(index)).At(tick)
		if !truth.Exists() || truth.Generation() != held.Generation() {
			s.t.Fatalf("%s holds an entity at index %d that did not exist at tick %d", g.Sim().Account, index, tick)
		}
		layout := past.Schema.Layout(truth.LayoutID())
		for _, p := range g.Sim().Game().Schema().Layout(held.LayoutID()).Parts {
			if want, ok := layout.Part(p.Component); !ok || !slices.Equal(want.Of(truth.Words()), p.Of(held.Words())) {
				s.t.Fatalf("%s holds a wrong %s at index %d for tick %d", g.Sim().Account, p.Name, index, tick)
			}
		}
	}
}

func (s *soak) checkFrame(g *guest) {
	name := g.Sim().Account
	for n := range client.Events[notice](g.Client.Client) {
		if g.serial != 0 && n.Serial != g.serial+1 {
			s.t.Fatalf("%s was shown notice %d after %d", name, n.Serial, g.serial)
		}
		g.serial = n.Serial
	}
	for e := range g.Vanished() {
		delete(g.listed, e)
	}
	for e := range g.Appeared() {
		g.listed[e] = true
	}
	switch from := g.Sim().RenderTime().From; {
	case len(g.listed) != g.World().Len():
		s.t.Fatalf("%s was told of %d entities and has %d", name, len(g.listed), g.World().Len())
	case from < g.shown:
		s.t.Fatalf("the render time of %s went back from tick %d to %d", name, g.shown, from)
	case g.Stats().UnexplainedCorrections+g.Stats().ChecksumMismatches > 0:
		s.t.Fatalf("%s: %+v", name, g.Stats())
	default:
		g.shown = from
	}
}
