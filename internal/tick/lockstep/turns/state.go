package turns

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/codec"
)

// MaxBytes bounds a state, packed or not, and so what a server can make a client allocate.
const MaxBytes = 256 << 20

// A preamble is what a client needs beside the state.
type preamble struct {
	Session string
	Baseline
}

// PackState compresses a state that was saved after a turn, with the baseline that the turn left. It may run beside later ticks.
func PackState(state *game.SavedState, rules *game.Rules, session string, baseline Baseline) ([]byte, error) {
	var w codec.Writer
	w.Write(&preamble{session, baseline})
	state.Encode(&w, rules)
	stream, err := w.Append(nil)
	if err != nil {
		return nil, err
	}
	if len(stream) > MaxBytes {
		return nil, errors.New("it takes more than 256 MiB")
	}
	var packed bytes.Buffer
	compressor, _ := flate.NewWriter(&packed, flate.DefaultCompression) // which is a valid level
	_, _ = compressor.Write(stream)                                     // a buffer takes all
	err = compressor.Close()
	return packed.Bytes(), err
}

// UnpackState gives a game with an empty state the packed one, and the coder its baseline. After an error both are of no use.
func (c *Coder) UnpackState(packed []byte, g *game.Game) error {
	stream, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), MaxBytes))
	if err != nil {
		return err
	}
	var before preamble
	r := codec.NewReader(stream)
	if r.Read(&before); len(before.Inputs) != len(before.Players)*len(c.plan) {
		r.Fail(wire.ErrMalformed)
	}
	g.Config().Name, c.Baseline = before.Session, before.Baseline
	return g.Decode(r)
}
