package wire

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/link"
)

// ErrMalformed is any payload that no honest peer writes.
var ErrMalformed = errors.New("the packet is malformed")

// MaxVersion bounds a game's version, in bytes.
const MaxVersion = 128

// A Hello is the client's part of the handshake.
type Hello struct {
	// Instance is random for each run of a client. One that reconnects under the same instance still has
	// its world and its reliable stream.
	Instance uint64
	// Resume says that it has, and so cannot use a new player slot.
	Resume  bool
	Version string
}

// Bytes encodes the hello.
func (h Hello) Bytes() []byte {
	var w bitio.Writer
	write64(&w, h.Instance)
	w.Bool(h.Resume)
	WriteText(&w, h.Version)
	return w.Bytes()
}

// ParseHello decodes a hello.
func ParseHello(payload []byte) (Hello, error) {
	r := bitio.NewReader(payload)
	h := Hello{Instance: read64(&r), Resume: r.Bool(), Version: ReadText(&r)}
	if r.Failed() || len(h.Version) > MaxVersion {
		return Hello{}, ErrMalformed
	}
	return h, nil
}

// A Welcome is the server's part of the handshake: what a client needs to set the game up.
type Welcome struct {
	Terms
	SchemaHash uint64
	// Tick is recent, so that the client can expand the 32 bits in an update.
	Tick history.Tick
	// Freeze is how long a slot waits for its player to return.
	Freeze time.Duration
	// Spectator says that the client's token is a spectator's.
	Spectator bool
	// LevelHash is zero unless the level is a mesh.
	LevelHash uint64
}

// MaxPlayers bounds the player slots of a session.
const MaxPlayers = 1 << 14

// Bytes encodes the welcome, which fails if the parameters leave it too large for the handshake.
func (m Welcome) Bytes() ([]byte, error) {
	var w bitio.Writer
	write64(&w, m.SchemaHash)
	write64(&w, uint64(m.Tick))
	write64(&w, m.Seed)
	for _, n := range []int{m.Rate.Hz, m.Rate.Every, m.MaxPlayers, int(m.Freeze.Milliseconds()), len(m.Params)} {
		w.Count(uint32(n), 0)
	}
	for _, key := range slices.Sorted(maps.Keys(m.Params)) {
		WriteText(&w, key)
		WriteText(&w, m.Params[key])
	}
	if w.Bool(m.Spectator); m.LevelHash != 0 {
		write64(&w, m.LevelHash)
	}
	if size := len(w.Bytes()); size > link.MaxWelcome {
		return nil, fmt.Errorf("the session's parameters make a welcome of %d bytes, and the limit is %d; shorten them", size, link.MaxWelcome)
	}
	return w.Bytes(), nil
}

// ParseWelcome decodes a welcome.
func ParseWelcome(payload []byte) (Welcome, error) {
	r := bitio.NewReader(payload)
	var m Welcome
	m.SchemaHash, m.Tick, m.Seed = read64(&r), history.Tick(read64(&r)), read64(&r)
	m.Rate = history.Rate{Hz: int(r.Count(0)), Every: int(r.Count(0))}
	m.MaxPlayers, m.Freeze = int(r.Count(0)), time.Duration(r.Count(0))*time.Millisecond
	m.Params = map[string]string{}
	for n := r.Count(0); n > 0 && !r.Failed(); n-- {
		key := ReadText(&r)
		m.Params[key] = ReadText(&r)
	}
	if m.Spectator = r.Bool(); r.Failed() || !m.Rate.Valid() || m.MaxPlayers < 1 || m.MaxPlayers > MaxPlayers || m.Tick < 0 || m.Tick > 1<<40 {
		return Welcome{}, ErrMalformed
	}
	if r.Left() >= 64 {
		m.LevelHash = read64(&r)
	}
	return m, nil
}

func write64(w *bitio.Writer, v uint64) {
	w.Write(uint64(uint32(v)), 32)
	w.Write(v>>32, 32)
}

func read64(r *bitio.Reader) uint64 { return r.Read(32) | r.Read(32)<<32 }

const textOrder = 3

// WriteText appends bytes after their number.
func WriteText(w *bitio.Writer, s string) {
	w.Count(uint32(len(s)), textOrder)
	for i := range len(s) {
		w.Write(uint64(s[i]), 8)
	}
}

// ReadText reads what WriteText wrote.
func ReadText(r *bitio.Reader) string {
	n := r.Count(textOrder)
	if int64(n)*8 > int64(r.Left()) {
		r.Fail()
		return ""
	}
	text := make([]byte, n)
	for i := range text {
		text[i] = byte(r.Read(8))
	}
	return string(text)
}
