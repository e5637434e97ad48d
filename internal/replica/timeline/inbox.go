package timeline

import (
	"errors"
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/lockstep/turns"
)

// ErrOverrun is the error of a client that has let too many turns pile up.
var ErrOverrun = errors.New("the client has fallen too far behind the server; call Update more often")

// turnOverhead is about what the inbox takes for a turn beside its bytes.
const turnOverhead = 64

// An inbox holds the turns that have come, in any order, and puts together what comes in pieces.
type inbox struct {
	turns map[history.Tick][]byte
	bytes int
	// The turns up to dropped are gone, and all the later ones up to held are here.
	dropped, held history.Tick

	pipe    reliable.PipeReader
	receipt turns.Receipt
	partial []byte
	// state is the last of so many, and waits to be loaded unless it is nil.
	state  []byte
	states uint32
}

func (in *inbox) add(tick history.Tick, coded []byte) error {
	if _, known := in.turns[tick]; known || tick <= in.dropped {
		return nil
	}
	if in.bytes += len(coded) + turnOverhead; in.bytes > turns.MaxBytes {
		return ErrOverrun
	}
	in.turns[tick] = slices.Clone(coded)
	in.extend()
	return nil
}

func (in *inbox) extend() {
	for {
		if _, next := in.turns[in.held+1]; !next {
			return
		}
		in.held++
	}
}

func (in *inbox) drop(tick history.Tick) {
	in.bytes -= len(in.turns[tick]) + turnOverhead
	delete(in.turns, tick)
	in.dropped = max(in.dropped, tick)
}

// startAfter keeps the turns after a tick.
func (in *inbox) startAfter(tick history.Tick) {
	for old := range in.turns {
		if old <= tick {
			in.drop(old)
		}
	}
	in.dropped, in.held = tick, tick
	in.extend()
}

// readStream takes a datagram of the stream, after its first bit.
func (in *inbox) readStream(r *bitio.Reader) error {
	if !in.receipt.Take(r) {
		return nil
	}
	if in.pipe.Read(r); r.Failed() {
		return wire.ErrMalformed
	}
	for message, ok := in.pipe.Next(); ok; message, ok = in.pipe.Next() {
		piece, ok := turns.ParsePiece(message)
		if !ok || len(in.partial)+len(piece.Bytes) > turns.MaxBytes {
			return wire.ErrMalformed
		}
		if in.partial = append(in.partial, piece.Bytes...); piece.More {
			continue
		}
		whole := in.partial
		if in.partial = nil; piece.IsState {
			in.state, in.states = whole, in.states+1
		} else if err := in.add(piece.Tick, whole); err != nil {
			return err
		}
	}
	return nil
}
