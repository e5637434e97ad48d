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

const (
	connectTimeout = 8 * time.Second
	// redial is how long a handshake may take before a new one is tried.
	redial = 2 * time.Second
	// clockSamples is how many round trips are timed before the first input.
	clockSamples = 10
	// goodbyes is how often a close is sent, since nothing acknowledges it.
	goodbyes = 3
	// heavyLoss is the percentage from which an input packet is sent a third time.
	heavyLoss = 8
)

// A connection is a client's line to its session. It replaces an encrypted link that has gone silent with a
// new one, and the reliable channel and the baselines carry on over that.
type connection struct {
	config   *Config
	instance uint64
	link     *link.Conn
	// dialed is when the link was made, and heard when the server last said anything.
	dialed, heard time.Duration
	// untried is set while a link that was made outside a frame has yet to send its hello.
	untried bool
	// redialing is set from the loss of a link to the first update over the next.
	redialing bool
	closed    bool
	err       error

	rtt               estimate
	loss              wire.LossMeter
	stats             Stats
	payload, datagram []byte

	// These are set up by join.
	welcome  wire.Welcome
	channel  *reliable.Channel
	updates  updateReader
	packets  packetWriter
	commands commandWriter
}

func (c *connection) open(config *Config, now time.Duration) error {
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
	hello := wire.Hello{Instance: c.instance, Resume: c.updates.started, Version: c.config.Version}
	conn, err := link.Dial(c.config.Ticket, hello.Bytes(), c.config.Rand)
	if err != nil {
		return err
	}
	if c.link != nil {
		c.stats.DroppedPackets += c.link.Drops().Total()
	}
	c.link, c.dialed, c.redialing = conn, now, c.updates.started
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

func (c *connection) close() {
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
		c.close()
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
	case event.Kind == link.Closed && event.Refusal.Reason == link.TimedOut:
		// The server no longer hears this link, but it keeps the player slot for a while.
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
	if c.joined() && (welcome.Seed != c.welcome.Seed || welcome.SchemaHash != c.welcome.SchemaHash || welcome.LevelHash != c.welcome.LevelHash) {
		return welcome, link.Refusal{Reason: link.Ended, Detail: "the session has been replaced by another"}
	}
	return welcome, nil
}

// join prepares for the packets of a session.
func (c *connection) join(welcome wire.Welcome, g *game.Game) error {
	if hash := g.Schema().Hash(); hash != welcome.SchemaHash {
		return link.Refusal{Reason: link.Outdated, Detail: fmt.Sprintf("this client's schema is %016x and the server's is %016x, "+
			"so they declare different components, inputs, events or commands; build both from the same code", hash, welcome.SchemaHash)}
	}
	if err := checkLevel(g.Scenery().Cover, welcome.LevelHash); err != nil {
		return err
	}
	c.welcome, c.channel, c.updates = welcome, reliable.New(reliable.Config{}), newUpdateReader(g, &welcome)
	c.packets.plan, c.commands.schema = g.Inputs(), g.Schema()
	return nil
}

// checkLevel lets a client in that has no level to compare, such as a bot that predicts nothing.
func checkLevel(own shots.Cover, server uint64) error {
	if _, has := own.Bounds(); !has || own.Hash() == server {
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
	u := update{arrival: arrival, head: wire.ReadUpdateHead(&r, c.updates.ack.Tick, input)}
	if err != nil || r.Failed() {
		c.stats.DroppedPackets++
		return update{}, false
	}
	if c.updates.read(&r, &u, keep, &c.stats); u.outcome != accepted {
		return u, true
	}
	if c.redialing {
		c.redialing = false
		c.stats.Reconnects++
	}
	if echo := u.head.Echo; echo.Valid {
		c.rtt.add(max(arrival-echo.Stamp.Time(arrival)-echo.Held, 0), c.welcome.Rate.Interval())
		c.stats.InputSlack = echo.Slack
	}
	return u, true
}

// repeats reports whether each input packet is sent more than once.
func (c *connection) repeats() bool {
	return !c.config.NoRedundancy && !c.welcome.Spectator && (c.updates.head.LossPercent > 0 || c.loss.Share() > 0)
}

// copies is how often each input packet is sent.
func (c *connection) copies(applied int64) int {
	switch {
	case !c.repeats():
		return 1
	case c.updates.head.LossPercent >= heavyLoss || c.packets.shot > applied:
		// A move that comes late is made up for, but a shot that does is clamped.
		return 3
	}
	return 2
}

// sendInputs sends a packet, if one is due.
func (c *connection) sendInputs(f frame, inputs *inputHistory) {
	rate, updates, spectator := c.welcome.Rate, &c.updates, c.welcome.Spectator
	// With no input to carry it, a spectator's acknowledgement goes at once.
	urgent := spectator && updates.arrived > c.packets.sent
	if c.closed || !c.link.Open() || !c.packets.due(f, inputs.newest, c.copies(inputs.applied), urgent, rate.Period()) {
		return
	}
	room := c.link.MaxPayload()
	c.payload = c.channel.Append(c.payload[:0], f.now, c.rtt.mean+2*rate.Interval(), room/4)
	head := wire.InputHead{
		Stamp: wire.StampOf(f.now), Ack: updates.ack, AckHeld: f.now - updates.arrived, Resyncs: updates.resyncs, Newest: inputs.newest,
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
