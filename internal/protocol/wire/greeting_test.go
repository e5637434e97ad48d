package wire_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/link"
)

var (
	hello   = wire.Hello{Instance: 0xfedcba9876543210, Resume: true, Version: "1.2"}
	welcome = wire.Welcome{
		Terms: wire.Terms{
			Rate: history.Rate{Hz: 128, Every: 4}, MaxPlayers: 64, Seed: math.MaxUint64,
			Params: map[string]string{"map": "dünen", "mode": ""},
		},
		SchemaHash: 1<<63 | 5, Tick: 1<<32 + 7, Freeze: 10 * time.Second,
	}
)

func encode(t require.TestingT, m wire.Welcome) []byte {
	payload, err := m.Bytes()
	require.NoError(t, err)
	return payload
}

func TestGreetingsRoundTrip(t *testing.T) {
	gotHello, err := wire.ParseHello(hello.Bytes())
	require.NoError(t, err)
	assert.Equal(t, hello, gotHello)

	gotWelcome, err := wire.ParseWelcome(encode(t, welcome))
	require.NoError(t, err)
	assert.Equal(t, welcome, gotWelcome)
}

func TestTruncatedGreetingIsMalformed(t *testing.T) {
	for size := range hello.Bytes() {
		_, err := wire.ParseHello(hello.Bytes()[:size])
		assert.ErrorIs(t, err, wire.ErrMalformed, size)
	}
	for size := range encode(t, welcome) {
		_, err := wire.ParseWelcome(encode(t, welcome)[:size])
		assert.ErrorIs(t, err, wire.ErrMalformed, size)
	}
}

func TestVersionIsBounded(t *testing.T) {
	longest := wire.Hello{Version: strings.Repeat("v", wire.MaxVersion)}
	_, err := wire.ParseHello(longest.Bytes())
	assert.NoError(t, err)
	longest.Version += "v"
	_, err = wire.ParseHello(longest.Bytes())
	assert.ErrorIs(t, err, wire.ErrMalformed)
}

func TestWelcomeWithImpossibleTermsIsMalformed(t *testing.T) {
	for name, spoil := range map[string]func(*wire.Welcome){
		"no rate":        func(m *wire.Welcome) { m.Rate.Hz = 0 },
		"no snapshots":   func(m *wire.Welcome) { m.Rate.Every = 0 },
		"no slots":       func(m *wire.Welcome) { m.MaxPlayers = 0 },
		"too many slots": func(m *wire.Welcome) { m.MaxPlayers = wire.MaxPlayers + 1 },
		"negative tick":  func(m *wire.Welcome) { m.Tick = -1 },
		"endless tick":   func(m *wire.Welcome) { m.Tick = math.MaxInt64 },
	} {
		m := welcome
		spoil(&m)
		_, err := wire.ParseWelcome(encode(t, m))
		assert.ErrorIs(t, err, wire.ErrMalformed, name)
	}
}

func TestOversizedParametersAreRefused(t *testing.T) {
	m := welcome
	m.Params = map[string]string{"map": strings.Repeat("x", link.MaxWelcome)}
	_, err := m.Bytes()
	assert.ErrorContains(t, err, "shorten them")
}

func FuzzHello(f *testing.F) {
	f.Add(hello.Bytes())
	f.Fuzz(func(t *testing.T, payload []byte) {
		if h, err := wire.ParseHello(payload); err == nil {
			again, err := wire.ParseHello(h.Bytes())
			require.NoError(t, err)
			require.Equal(t, h, again)
		}
	})
}

func FuzzWelcome(f *testing.F) {
	f.Add(encode(f, welcome))
	f.Fuzz(func(t *testing.T, payload []byte) {
		if m, err := wire.ParseWelcome(payload[:min(len(payload), link.MaxWelcome)]); err == nil {
			require.True(t, m.Rate.Valid())
			again, err := wire.ParseWelcome(encode(t, m))
			require.NoError(t, err)
			require.Equal(t, m, again)
		}
	})
}

func TestLevelHashIsATailThatOlderClientsCanIgnore(t *testing.T) {
	m := welcome
	m.LevelHash = 0x8123_4567_89ab_cdef
	without, with := encode(t, welcome), encode(t, m)
	got, err := wire.ParseWelcome(with)
	require.NoError(t, err)
	assert.Equal(t, m, got)

	require.Len(t, with, len(without)+8)
	got, err = wire.ParseWelcome(with[:len(without)])
	require.NoError(t, err)
	assert.Equal(t, welcome, got)
}
