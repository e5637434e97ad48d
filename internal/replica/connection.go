package replica

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/internal/transport/link"
)

// ErrNoAnswer is the error of a client whose first handshake times out.
var ErrNoAnswer = errors.New("the server did not answer")

var errReplaced = link.Refusal{Reason: link.Ended, Detail: "the session has been replaced by another"}

const (
	connectTimeout = 8 * time.Second
	// redial is how long a handshake may take before a new one is tried.
	redial = 2 * time.Second
	// clockSamples is how many round trips are timed before the first input.
	clockSamples = 10
	// goodbyes is how often a close is sent, since nothing acknowledges it.
	goodbyes = 3
)

// A connection is a client's line to its session. It replaces an encrypted link that has gone silent with a
// new one, and the reliable channel and the baselines carry on over that.
type connection struct {
	config   Config
	instance uint64
	link     *link.Conn
	// dialed is when the link was made, and heard when the server last said anything.
	dialed, heard time.Duration
	// untried is set while a link that was made outside a frame has yet to send its hello.
	untried bool
	// redialing is set from the loss of a link to the first update over the next.
	redialing bool
	// afresh is set from the news that the server has restarted to its welcome; see Client.beginAgain.
	afresh bool
	closed bool
	err    error

	rtt               estimate
	loss              wire.LossMeter
	stats             Stats
	payload, datagram []byte
	// preface comes before each input packet, in the input-only mode.
	preface []byte

	// These are set up by join.
	welcome  wire.Welcome
	channel  *reliable.Channel
	updates  updateReader
	packets  packetWriter
	commands commandWriter
}

func (c *connection) open(config Config, now time.Duration) error {
	if len(config.Version) > wire.MaxVersion {
		return fmt.Errorf("the game's version is %d bytes long, and the limit is %d", len(config.Version), wire.MaxVersion)
	}
	var instance [8]byte
	if _, err := io.ReadFull(config.Rand, instance[:]); err != nil {
		return fmt.Errorf("making a client id: %w", err)
	}
	c.config, c.instance, c.heard = config, binary.LittleEndian.Uint64(instance[:]), now
	return c.dial(now)
}

func (c *connection) dial(now time.Duration) error {
	hello := wire.Hello{Instance: c.instance, Resume: c.updates.started && !c.afresh, Version: c.config.Version}
	conn, err := link.Dial(c.config.Ticket, hello.Bytes(), c.config.Rand)
	if err != nil {
		return err
	}
	if c.link != nil {
		c.stats.DroppedPackets += c.link.Drops().Total()
	}
	c.link, c.dialed, c.redialing = conn, now, c.redialing || c.updates.started
	c.loss.Restart()
	return nil
}

func (c *connection) reconnect(now time.Duration) {
	if err := c.dial(now); err != nil {
		c.fail(err)
	}
}

// keepAlive makes a new link when the server has been silent, until the player slot must be gone.
func (c *connection) keepAlive(now time.Duration) {
	if c.closed {
		return
	}
	patience, retry := connectTimeout, redial
	if c.joined() {
		retry = c.welcome.Rate.Silence()
		patience = max(patience, 2*retry+c.welcome.Freeze)
	}
	if c.untried {
		c.dialed, c.untried = now, false
	}
	// The server gets one try even after a long sleep of this program, since only it knows.
	switch silent, waited := now-c.heard, now-c.dialed; {
	case silent < retry || waited < retry:
	case silent >= patience && c.dialed > c.heard:
		c.fail(c.timeout(silent))
		return
	default:
		c.reconnect(now)
	}
	c.link.Poll(now, c.transmit)
}

func (c *connection) timeout(silent time.Duration) error {
	if mismatch := c.link.VersionMismatch(); mismatch != nil {
		return *mismatch
	}
	if !c.joined() && c.stats.BytesDown > 0 {
		return fmt.Errorf("%w in %v: datagrams came back, but none in time; the round trip must be under %v",
			ErrNoAnswer, silent.Round(time.Second), redial)
	}
	if !c.joined() {
		return fmt.Errorf("%w in %v", ErrNoAnswer, silent.Round(time.Second))
	}
	return link.Refusal{Reason: link.TimedOut, Detail: fmt.Sprintf("the server was silent for %v", silent.Round(time.Second))}
}

// Close says goodbye, which frees the player slot at once.
func (c *connection) Close() {
	if c.closed {
		return
	}
	for range goodbyes {
		c.transmit(c.link.SealClose(c.datagram[:0]))
	}
	c.closed = true
}

func (c *connection) fail(err error) {
	if !c.closed {
		c.Close()
		c.err = err
	}
}

// transmit skips the empty datagram that a link seals while it is not open.
func (c *connection) transmit(datagram []byte) {
	if len(datagram) > 0 {
		c.stats.BytesUp += uint64(len(datagram))
		c.stats.PacketsUp++
		c.config.Send(datagram)
	}
}

// receive opens a datagram. It leaves the payload of a welcome or an update for the caller to read.
func (c *connection) receive(now, arrival time.Duration, datagram []byte) link.ConnEvent {
	if c.closed {
		return link.ConnEvent{}
	}
	c.stats.BytesDown += uint64(len(datagram))
	c.stats.PacketsDown++
	event := c.link.Receive(arrival, datagram)
	switch {
	case event.Kind == link.Welcomed:
		c.heard = arrival
	case event.Kind == link.Pong:
		c.rtt.add(event.RTT, time.Second/clockSamples)
	case event.Kind == link.Data:
		c.heard = arrival
		c.loss.Update(arrival, c.link.Counts())
	case event.Kind == link.Refused && event.Refusal.Reason == link.Restarted && !c.afresh:
		c.afresh, c.heard = true, arrival
		fallthrough
	case event.Kind == link.Closed && (event.Refusal.Reason == link.TimedOut || event.Refusal.Reason == link.Restarted):
		// The server no longer hears this link, but it or its successor keeps the player slot for a while.
		c.reconnect(now)
		c.untried = true
	case event.Kind == link.Closed || event.Kind == link.Refused:
		c.fail(*event.Refusal)
	}
	return event
}

// readWelcome also makes sure that a later link leads to the same session as the first.
func (c *connection) readWelcome(payload []byte) (wire.Welcome, error) {
	welcome, err := wire.ParseWelcome(payload)
	if err != nil {
		return welcome, fmt.Errorf("reading the server's welcome: %w", err)
	}
	// A resumed session may run a later build, which join reports.
	rebuilt := welcome.SchemaHash != c.welcome.SchemaHash || welcome.LevelHash != c.welcome.LevelHash
	if c.joined() && (welcome.Seed != c.welcome.Seed || rebuilt && !c.afresh) {
		return welcome, errReplaced
	}
	return welcome, nil
}

// join prepares for the packets of a session.
func (c *connection) join(welcome wire.Welcome, g *game.Game) error {
	// A server that only relays a session has snapshots for its spectators, in any mode.
	hash := g.Rules().WireHash()
	turns := g.Rules().Lockstep.On && (!welcome.Spectator || hash != welcome.SchemaHash)
	if turns {
		hash = g.Rules().TurnsHash()
	}
	if hash != welcome.SchemaHash {
		return link.Refusal{Reason: link.Outdated, Detail: fmt.Sprintf("this client's schema is %016x and the server's is %016x, "+
			"so they declare different components, inputs, events, commands, levels or modes; build both from the same code", hash, welcome.SchemaHash)}
	}
	if err := checkLevel(g.Scenery(), welcome.LevelHash); err != nil {
		return err
	}
	c.welcome, c.channel, c.updates = welcome, reliable.New(reliable.Config{}), newUpdateReader(g, &welcome)
	c.updates.turns, c.commands.rate.Relayed = turns, turns
	c.packets.plan, c.packets.shared, c.commands.schema = g.Inputs(), g.Rules().Rollback.On, g.Schema()
	return nil
}

// rejoin is join for a resumed session. What was known of the player holds until its first update.
func (c *connection) rejoin(welcome wire.Welcome, g *game.Game) error {
	old := c.updates
	c.packets = packetWriter{follows: c.packets.follows}
	if err := c.join(welcome, g); err != nil {
		return err
	}
	if c.updates.turns != old.turns {
		return errReplaced
	}
	c.afresh, c.updates.player, c.updates.header, c.updates.level = false, old.player, old.header, old.level
	return nil
}

// checkLevel lets a client in that has no level to compare, such as a bot that predicts nothing.
func checkLevel(own shots.Scenery, server uint64) error {
	if !own.HasCover() || own.Hash() == server {
		return nil
	}
	describe := func(hash uint64) string {
		if hash == 0 {
			return "not a mesh"
		}
		return fmt.Sprintf("the mesh %016x", hash)
	}
	return link.Refusal{Reason: link.Outdated, Detail: fmt.Sprintf("this client's level is %s and the server's is %s, "+
		"so they would collide with different walls; build both with the same level", describe(own.Hash()), describe(server))}
}

func (c *connection) joined() bool { return c.channel != nil }

// measured reports whether the round trip is known well enough to set a clock by, or has been waited for long enough.
func (c *connection) measured(now time.Duration) bool {
	return c.rtt.samples >= clockSamples || now-c.dialed >= redial
}

// readUpdate reports false for a payload that holds none. It needs the number of the last input made, and the
// oldest tick whose states are still drawn from.
func (c *connection) readUpdate(arrival time.Duration, payload []byte, input int64, keep history.Tick) (update, bool) {
	rest, err := c.channel.Read(payload)
	if err == nil && len(rest) == 0 {
		return update{}, false // a spectator is told to wait for the delay to fill
	}
	r := bitio.NewReader(rest)
	if c.updates.turns && r.Bool() {
		return update{arrival: arrival, turns: rest, streamed: true}, true
	}
	u := update{arrival: arrival, head: wire.ReadUpdateHead(&r, c.updates.ack.Tick, input)}
	if err != nil || r.Failed() {
		c.stats.DroppedPackets++
		return update{}, false
	}
	if c.updates.turns {
		c.updates.readTurns(&r, rest, &u, &c.stats)
	} else if err := c.updates.read(&r, &u, keep, &c.stats); err != nil {
		c.fail(fmt.Errorf("reading the server's update: %w", err))
	}
	if u.outcome != accepted {
		return u, true
	}
	if c.redialing {
		c.redialing = false
		c.stats.Reconnects++
	}
	if echo := u.head.Echo; echo.Valid {
		c.rtt.add(max(arrival-echo.Stamp.Time(arrival)-echo.Held, 0), c.welcome.Rate.Interval())
		c.stats.InputSlack = echo.Slack
		c.packets.hear(echo)
	}
	return u, true
}

// lossToRepeatFor is the percentage of lost input packets that copies are to make up for.
func (c *connection) lossToRepeatFor() int {
	if c.config.NoRedundancy || c.welcome.Spectator {
		return 0
	}
	return int(c.updates.head.LossPercent)
}

// repeats reports whether input packets are sent more than once, apart from those with a shot.
func (c *connection) repeats() bool { return extraCopies(c.lossToRepeatFor()) > 0 }

// inStep reports whether the server's tick and input number are surely close to this client's. A delta shows that the
// server had a recent packet, and it has just come.
func (c *connection) inStep(now time.Duration, inputs *inputHistory) bool {
	head := &c.updates.head
	return head.Started && head.Age > 0 && !c.redialing && now-c.updates.arrived < redial && inputs.pending() < wire.BriefReach/4
}

// sendInputs sends a packet, if one is due.
func (c *connection) sendInputs(f frame, inputs *inputHistory) {
	rate, updates, spectator := c.welcome.Rate, &c.updates, c.welcome.Spectator
	// With no input to carry it, a spectator's acknowledgement goes at once.
	urgent := spectator && updates.arrived > c.packets.sent
	if c.closed || !c.link.Open() || !c.packets.due(f, inputs, c.lossToRepeatFor(), urgent, rate.Period()) {
		return
	}
	room := link.MinDatagram - link.ClientOverhead // which any path carries
	c.payload = c.channel.Append(append(c.payload[:0], c.preface...), f.now, c.rtt.mean+2*rate.Interval(), room/3)
	head := wire.InputHead{
		Stamp: wire.StampOf(f.now), Ack: updates.ack, AckHeld: f.now - updates.arrived, Resyncs: updates.resyncs, Newest: inputs.newest,
		Brief: c.inStep(f.now, inputs),
	}
	window := int64(rate.Redundancy())
	if c.config.NoRedundancy {
		window = 1
	}
	if spectator {
		c.payload = c.packets.appendFollow(c.payload, &head)
	} else {
		c.payload = c.packets.appendInputs(c.payload, &head, inputs, window, room)
	}
	c.datagram = c.link.Seal(c.datagram[:0], c.payload)
	c.transmit(c.datagram)
}

// sendCommand queues a command, which the server holds back until it has applied an input.
func (c *connection) sendCommand(now time.Duration, index int, value schema.Value, after int64) error {
	switch {
	case c.closed || !c.joined():
		return errors.New("the client is not connected; check its Status before sending a command")
	case c.welcome.Spectator:
		return errors.New("a spectator cannot send commands; join as a player")
	}
	return c.commands.write(c.channel, now, index, value, after)
}

// report returns the connection's part of the figures.
func (c *connection) report() Stats {
	s := c.stats
	s.RTT, s.LossDown, s.LossUp = c.rtt.mean, c.loss.Share(), float64(c.updates.head.LossPercent)/100
	s.DroppedPackets += c.link.Drops().Total()
	return s
}
