package servertest_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/server/servertest"
)

// A cheating client holds its own keys, so it can seal anything and open all that it is sent. The production
// client does neither, and these do it from outside.

// A cheat changes the head of each of a client's packets, and each of its inputs. Either may be nil.
type cheat struct {
	head  func(*wire.InputHead)
	input func(*wire.Input)
}

// start alters the client's packets from now on, as the server opens them.
func (ch cheat) start(s *servertest.Server, c *servertest.Client) {
	g := s.Sim().Session.Game()
	altered := map[int64]*wire.Input{} // so that every repeat of an input says the same
	s.Sim().Rewrite = func(from *sim.Client, payload []byte) []byte {
		if from != c.Sim() {
			return payload
		}
		section := reliableSize(payload)
		r, w := bitio.NewReader(payload[section:]), bitio.Writer{}
		honest := wire.ReadInputHead(&r, g.Now(), from.Inputs())
		head := honest
		if ch.head != nil {
			head.Brief = false
			ch.head(&head)
		}
		if head.Write(&w); from.Spectating() {
			wire.WriteFollow(&w, wire.ReadFollow(&r))
			return slices.Concat(payload[:section], w.Bytes())
		}
		inputs := readInputs(&r, g.Inputs(), honest.Ack.Tick)
		for i, in := range slices.Backward(inputs) {
			number := honest.Newest - int64(i)
			if altered[number] == nil {
				if altered[number] = in; ch.input != nil {
					ch.input(in)
				}
			}
			inputs[i] = altered[number]
		}
		writeInputs(&w, g.Inputs(), head.Ack.Tick, inputs...)
		return slices.Concat(payload[:section], w.Bytes())
	}
}

// reliableSize is the length of the reliable section that opens a payload; see docs/formats/link.md.
func reliableSize(payload []byte) int {
	const hasAck, hasChunk = 1, 2
	if payload[0] == 0 {
		return 1
	}
	size := 0
	if payload[0]&hasAck != 0 {
		size += 3
	}
	if payload[0]&hasChunk != 0 {
		length, n := binary.Uvarint(payload[size+3:])
		size += 3 + n + int(length)
	}
	return size
}

func blankInput(plan *schema.Inputs, ack history.Tick) *wire.Input {
	in := &wire.Input{}
	in.Blank(len(plan.Words), ack)
	return in
}

// readInputs returns the inputs that follow a head, newest first.
func readInputs(r *bitio.Reader, plan *schema.Inputs, ack history.Tick) (inputs []*wire.Input) {
	for newer := blankInput(plan, ack); r.Bool(); {
		in := &wire.Input{}
		in.Read(r, plan, newer)
		inputs, newer = append(inputs, in), in
	}
	return inputs
}

func writeInputs(w *bitio.Writer, plan *schema.Inputs, ack history.Tick, inputs ...*wire.Input) {
	newer := blankInput(plan, ack)
	for _, in := range inputs {
		w.Bool(true)
		in.Write(w, plan, newer)
		newer = in
	}
	w.Bool(false)
}

// A rawClient speaks the protocol by hand, so that a test can put any bytes into its reliable stream. It
// acknowledges each update unread, and sends one idle input a tick.
type rawClient struct {
	*reliable.Channel
	meadow *meadow
	pipes  *netsim.Link
	conn   *link.Conn
	head   wire.InputHead
}

// enterRaw takes the ticket and the link of a client that never runs a frame.
func (m *meadow) enterRaw(role link.Role) *rawClient {
	idle, err := m.Sim().Join(sim.ClientConfig{Role: role, Phase: time.Hour})
	require.NoError(m.t, err)
	conn, err := link.Dial(idle.Ticket, wire.Hello{}.Bytes(), rand.NewChaCha8([32]byte{byte(role)}))
	require.NoError(m.t, err)
	c := &rawClient{Channel: reliable.New(reliable.Config{}), meadow: m, pipes: idle.Link, conn: conn}
	others := m.Sim().AroundTick
	m.Sim().AroundTick = func(tick func()) {
		if others != nil {
			others(tick)
		} else {
			tick()
		}
		c.frame(role)
	}
	m.RunUntil(5*time.Second, func() bool { return c.head.Ack.Tick != 0 })
	return c
}

func (c *rawClient) frame(role link.Role) {
	now, plan := c.meadow.Now(), c.meadow.core().Inputs()
	driver.Drain(c.pipes.Down, now, func(arrival time.Duration, datagram []byte) {
		if event := c.conn.Receive(arrival, datagram); event.Kind == link.Data {
			rest, err := c.Read(event.Payload)
			require.NoError(c.meadow.t, err)
			if r := bitio.NewReader(rest); len(rest) > 0 {
				c.head.Ack = snapshot.Ack{Tick: wire.ReadUpdateHead(&r, c.head.Ack.Tick, c.head.Newest).Tick}
			}
		}
	})
	send := func(datagram []byte) { c.pipes.Up.Send(now, datagram) }
	if c.conn.Poll(now, send); !c.conn.Open() {
		return
	}
	var w bitio.Writer
	c.head.Newest++
	if c.head.Write(&w); role == link.Spectator {
		wire.WriteFollow(&w, 0)
	} else {
		writeInputs(&w, plan, c.head.Ack.Tick, &wire.Input{Words: make([]int32, len(plan.Words)), RenderTime: history.RenderTimeAt(c.head.Ack.Tick.Instant(), c.head.Ack.Tick)})
	}
	send(c.conn.Seal(nil, append(c.Append(nil, now, 200*ms, c.conn.MaxPayload()/4), w.Bytes()...)))
}

func (c *rawClient) send(message []byte) { require.NoError(c.meadow.t, c.Send(message)) }

// playing reports whether the server still sends the client its updates.
func (c *rawClient) playing() bool {
	return c.conn.Open() && c.meadow.core().Now()-c.head.Ack.Tick <= 2
}

// A wiretap is all that one client was sent, after decryption.
type wiretap struct{ payloads [][]byte }

// enterTapped joins a bot whose random bytes are known, so a second handshake from them gives the same keys.
func (m *meadow) enterTapped(over netsim.Config, bot client.Bot) *wiretap {
	known, tap := bytes.Repeat([]byte{7}, 256), &wiretap{}
	config := sim.ClientConfig{Config: replica.Config{Rand: bytes.NewReader(known)}, Link: over}
	config.Bot = func(c *driver.Client, seed uint64) func() { return bot((*client.Client)(c), seed) }
	m.joinCore(config, func(c *sim.Client) {
		twin, err := link.Dial(c.Ticket, wire.Hello{Instance: binary.LittleEndian.Uint64(known)}.Bytes(), bytes.NewReader(known))
		require.NoError(m.t, err)
		c.OnReceive = func(arrival time.Duration, datagram []byte) {
			if event := twin.Receive(arrival, datagram); event.Kind == link.Data {
				tap.payloads = append(tap.payloads, slices.Clone(event.Payload))
			}
		}
	})
	return tap
}
