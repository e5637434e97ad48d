package reliable

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/retick/retick/internal/transport/netsim"
)

const (
	ms      = time.Millisecond
	timeout = 200 * ms
)

func drain(c *Channel) (messages [][]byte) {
	for msg, ok := c.Next(); ok; msg, ok = c.Next() {
		messages = append(messages, append([]byte{}, msg...))
	}
	return messages
}

func read(t require.TestingT, c *Channel, section []byte) {
	rest, err := c.Read(section)
	require.NoError(t, err)
	require.Empty(t, rest)
}

// end is a channel with the messages that it has to send and those that it got.
type end struct {
	*Channel
	script, got [][]byte
	sent        int
}

func (e *end) step(t *rapid.T, now time.Duration, limit int, in, out *netsim.Pipe) {
	for section, _, ok := in.Receive(now); ok; section, _, ok = in.Receive(now) {
		read(t, e.Channel, section)
		e.got = append(e.got, drain(e.Channel)...)
	}
	if e.sent < len(e.script) && e.Send(e.script[e.sent]) == nil {
		e.sent++
	}
	section := e.Append(nil, now, timeout, limit)
	require.LessOrEqual(t, len(section), limit)
	out.Send(now, section)
}

func (e *end) finished() bool { return e.sent == len(e.script) && e.Backlog() == 0 }

func TestMessagesArriveOnceAndInOrderOverAnyLink(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.Uint64().Draw(t, "seed")
		link := netsim.NewLink(netsim.Config{
			RTT:       time.Duration(rapid.IntRange(0, 400).Draw(t, "rtt")) * ms,
			Jitter:    time.Duration(rapid.IntRange(0, 100).Draw(t, "jitter")) * ms,
			Loss:      rapid.Float64Range(0, 0.5).Draw(t, "loss"),
			Duplicate: rapid.Float64Range(0, 0.5).Draw(t, "duplicate"),
			Reorder:   rapid.Float64Range(0, 0.5).Draw(t, "reorder"),
		}, seed)
		config := Config{MaxBacklog: 5000, Start: math.MaxUint32 - rapid.Uint32Range(0, 3000).Draw(t, "before the wrap")}
		content := rand.NewChaCha8([32]byte{byte(seed)})
		a, b := &end{Channel: New(config)}, &end{Channel: New(config)}
		for _, e := range []*end{a, b} {
			for _, size := range rapid.SliceOfN(rapid.IntRange(0, 3000), 0, 20).Draw(t, "sizes") {
				msg := make([]byte, size)
				_, _ = content.Read(msg)
				e.script = append(e.script, msg)
			}
		}
		limits := rand.New(rand.NewPCG(seed, 0))
		for now := time.Duration(0); !a.finished() || !b.finished(); now += 10 * ms {
			require.Less(t, now, 10*time.Minute, "the streams are stuck")
			a.step(t, now, 1+limits.IntN(300), link.Down, link.Up)
			b.step(t, now, 1+limits.IntN(300), link.Up, link.Down)
		}
		require.Equal(t, a.script, b.got)
		require.Equal(t, b.script, a.got)
	})
}

func TestIdleSectionIsOneByte(t *testing.T) {
	a, b := New(Config{}), New(Config{})
	require.NoError(t, a.Send([]byte("hi")))
	for range 1 + ackRepeats {
		read(t, b, a.Append(nil, 0, timeout, 100))
		read(t, a, b.Append(nil, 0, timeout, 100))
	}
	assert.Equal(t, []byte{0}, a.Append(nil, time.Hour, timeout, 100))
	assert.Equal(t, []byte{0}, b.Append(nil, time.Hour, timeout, 100))
}

func TestSectionMatchesTheDocumentedBytesAndDelimitsItself(t *testing.T) {
	a, b := New(Config{}), New(Config{})
	require.NoError(t, a.Send([]byte("hi")))
	section := a.Append(nil, 0, timeout, 100)
	assert.Equal(t, []byte{2, 0, 0, 3, 2, 'h', 'i'}, section)
	rest, err := b.Read(append(section, "snapshot"...))
	require.NoError(t, err)
	assert.Equal(t, "snapshot", string(rest))
	assert.Equal(t, []byte{0x0d, 0, 0}, b.Append(nil, 0, timeout, 100))
}

func TestSmallBacklogSurvivesALossWithoutWaiting(t *testing.T) {
	a, b := New(Config{}), New(Config{})
	require.NoError(t, a.Send([]byte("kill")))
	a.Append(nil, 0, timeout, 300)
	read(t, b, a.Append(nil, ms, timeout, 300))
	assert.Equal(t, [][]byte{[]byte("kill")}, drain(b))
}

func TestSmallMessageIsSentTwiceAndThenAtTheTimeout(t *testing.T) {
	a := New(Config{})
	sent := func(now time.Duration) string {
		s, _, _ := parseSection(a.Append(nil, now, timeout, 300))
		return string(s.chunk)
	}
	require.NoError(t, a.Send([]byte("a")))
	assert.Equal(t, "\x01a", sent(0))
	require.NoError(t, a.Send([]byte("b")))
	assert.Equal(t, "\x01a\x01b", sent(50*ms))
	assert.Equal(t, "\x01b", sent(100*ms))
	assert.Empty(t, sent(timeout-1))
	assert.Equal(t, "\x01a\x01b", sent(timeout))
	assert.Equal(t, "\x01a\x01b", sent(timeout+50*ms))
}

func TestSectionsThatAMegabyteHasOvertakenAreIgnored(t *testing.T) {
	a, b := New(Config{}), New(Config{})
	msg := make([]byte, 1000)
	var chunks, acks [][]byte
	for range 1000 {
		require.NoError(t, a.Send(msg))
		chunks = append(chunks, a.Append(nil, 0, timeout, 1100))
		read(t, b, chunks[len(chunks)-1])
		require.Len(t, drain(b), 1)
		acks = append(acks, b.Append(nil, 0, timeout, 1100))
		read(t, a, acks[len(acks)-1])
	}
	require.NoError(t, a.Send(msg))
	a.Append(nil, 0, timeout, 1100)
	for i := range chunks {
		read(t, b, chunks[i])
		read(t, a, acks[i])
	}
	assert.Empty(t, drain(b))
	assert.Empty(t, b.in.islands)
	assert.Equal(t, 2+len(msg), a.Backlog())
}

func TestLargeBacklogIsResentOnlyAfterTheTimeout(t *testing.T) {
	a, b := New(Config{}), New(Config{})
	require.NoError(t, a.Send(make([]byte, 400)))
	a.Append(nil, 0, timeout, 300)
	read(t, b, a.Append(nil, ms, timeout, 300))
	assert.Len(t, a.Append(nil, timeout-1, timeout, 300), 1)
	assert.Empty(t, drain(b))
	read(t, b, a.Append(nil, timeout, timeout, 300))
	assert.Len(t, drain(b), 1)
}

func TestSendRefusesWhatPassesALimit(t *testing.T) {
	c := New(Config{MaxMessage: 10, MaxBacklog: 15})
	require.ErrorIs(t, c.Send(make([]byte, 11)), ErrTooLarge)
	require.NoError(t, c.Send(make([]byte, 10)))
	require.ErrorIs(t, c.Send(make([]byte, 4)), ErrBacklogFull)
	require.NoError(t, c.Send(make([]byte, 3)))
	assert.Equal(t, 15, c.Backlog())
}

func TestReaderThatStopsStallsTheSenderAndLosesNothing(t *testing.T) {
	a, b := New(Config{}), New(Config{})
	msg := bytes.Repeat([]byte{7}, DefaultMaxMessage)
	for range 3 {
		require.NoError(t, a.Send(msg))
	}
	var got [][]byte
	for i := range 1000 {
		now := time.Duration(i) * 10 * ms
		read(t, b, a.Append(nil, now, timeout, 1000))
		read(t, a, b.Append(nil, now, timeout, 1000))
		require.LessOrEqual(t, len(b.in.buffer), DefaultMaxMessage+maxPrefix+window)
		if i >= 500 {
			got = append(got, drain(b)...)
		}
	}
	assert.Equal(t, [][]byte{msg, msg, msg}, got)
	assert.Zero(t, cap(a.out.buffer)+cap(b.in.buffer), "large buffers are let go")
}

func TestBadSectionsAreErrors(t *testing.T) {
	for name, c := range map[string]struct {
		section []byte
		want    error
	}{
		"empty":          {nil, ErrMalformed},
		"no flag":        {[]byte{4, 0, 0}, ErrMalformed},
		"long length":    {append([]byte{2, 0, 0, 0x80, 0x80, 0}, make([]byte, 9)...), ErrMalformed},
		"no chunk":       {[]byte{3, 0, 0}, ErrMalformed},
		"short ack":      {[]byte{1, 0}, ErrMalformed},
		"short chunk":    {[]byte{2, 0, 0, 9, 1}, ErrMalformed},
		"ack of unsent":  {[]byte{5, 0, 0}, ErrBadAck},
		"huge message":   {section{chunk: []byte{0xff, 0xff, 0x7f}}.appendTo(nil), ErrTooLarge},
		"endless length": {section{chunk: bytes.Repeat([]byte{0x80}, 5)}.appendTo(nil), ErrTooLarge},
	} {
		channel := New(Config{})
		require.NoError(t, channel.Send([]byte("queued, not sent")))
		_, err := channel.Read(c.section)
		assert.ErrorIs(t, err, c.want, name)
		assert.Empty(t, drain(channel), name)
	}
}

func TestScatteredChunksTakeBoundedRoom(t *testing.T) {
	c := New(Config{})
	for start := offset(1); start < 4*window; start += 2 {
		read(t, c, section{start: start, chunk: []byte{1}}.appendTo(nil))
	}
	assert.Len(t, c.in.islands, maxIslands)
	assert.LessOrEqual(t, len(c.in.buffer), window)
}

func TestSteadyTrafficDoesNotAllocate(t *testing.T) {
	a, b := New(Config{}), New(Config{})
	msg, packet := make([]byte, 40), make([]byte, 0, 300)
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		_ = a.Send(msg)
		_, _ = b.Read(a.Append(packet, 0, timeout, 300))
		b.Next()
		_, _ = a.Read(b.Append(packet, 0, timeout, 300))
	}))
	assert.Zero(t, a.Backlog())
}

func FuzzRead(f *testing.F) {
	const start = math.MaxUint32 - 2
	f.Add(slices.Concat(
		section{start: 0, chunk: []byte{'c', 0}}.appendTo(nil),
		section{hasAck: true, ack: start, start: start, chunk: []byte{3, 'a', 'b'}}.appendTo(nil),
		section{hasAck: true, ack: 20}.appendTo(nil),
	))
	f.Fuzz(func(t *testing.T, sections []byte) {
		c := New(Config{MaxMessage: 200, Start: start})
		require.NoError(t, c.Send(make([]byte, 200)))
		for now := time.Duration(0); len(sections) > 0; now += 50 * ms {
			sections, _ = c.Read(sections)
			for _, msg := range drain(c) {
				require.LessOrEqual(t, len(msg), 200)
			}
			require.LessOrEqual(t, len(c.Append(nil, now, timeout, 50)), 50)
			require.LessOrEqual(t, len(c.in.buffer), 200+maxPrefix+window)
		}
	})
}

func BenchmarkIdleAppend(b *testing.B) {
	c, packet := New(Config{}), make([]byte, 0, 8)
	for b.Loop() {
		c.Append(packet, 0, timeout, 300)
	}
}
