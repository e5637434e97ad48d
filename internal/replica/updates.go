package replica

import (
	"errors"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
)

// An update is what one of the server's packets said.
type update struct {
	arrival time.Duration
	head    wire.UpdateHead
	outcome outcome
	// packets is how many the server has sent over this link, as far as the client knew when the update came.
	packets uint64
	// newest is the latest tick that the server is known to have reached.
	newest history.Tick

	// These are set if it was accepted, and last until the next one is.
	coverage snapshot.Coverage
	changed  []snapshot.Update
	exact    []int32
	tail     wire.UpdateTail
	// blobs lists those that have come, and cut marks the first update of a level.
	blobs []history.BlobKey
	cut   bool
}

type outcome uint8

const (
	// A refused update could not be decoded, and is left unacknowledged.
	refused outcome = iota
	// An overtaken update came after its successor, which says all that it does.
	overtaken
	accepted
)

// An updateReader decodes updates against their baselines, and knows what to acknowledge.
type updateReader struct {
	rate    history.Rate
	parts   wire.TailParts
	decoder *snapshot.Decoder
	blobs   *receivedBlobs
	exacts  wire.ExactRing
	// exact is the controlled entity's state in the newest accepted update, and incoming is room for the next.
	exact, incoming []int32

	// started is set by the first accepted update, and the rest describe the newest.
	started bool
	ack     snapshot.Ack
	arrived time.Duration
	head    wire.UpdateHead
	header  [game.ExactHeader]int32
	player  wire.PlayerID
	level   wire.Level

	// resyncs counts requests for a full snapshot; broken is set until one comes.
	resyncs uint8
	broken  bool
}

func newUpdateReader(g *game.Game, welcome *wire.Welcome) updateReader {
	rate, words := welcome.Rate, g.Rules().Exact.Words
	decoder := snapshot.NewDecoder(g.Schema(), rate, snapshot.ForClients(g.Rules().Detail.Step))
	return updateReader{
		rate: rate, parts: g.Rules().TailParts(), decoder: decoder, blobs: newReceivedBlobs(g.Schema()), ack: snapshot.Ack{Tick: welcome.Tick},
		exacts: wire.NewExactRing(rate, words), exact: make([]int32, words), incoming: make([]int32, words),
	}
}

// read completes an update whose head has been read. States from before keep may be forgotten. After an error no
// later update can be read.
func (x *updateReader) read(r *bitio.Reader, u *update, keep history.Tick, stats *Stats) error {
	head := &u.head
	if u.newest = max(head.Tick, x.ack.Tick); x.started && head.Tick <= x.ack.Tick {
		u.outcome = overtaken
		return nil
	}
	held := x.exacts.Read(r, head, x.incoming)
	coverage, err := x.decoder.Read(r, head.Tick, head.Age)
	if u.tail = wire.ReadUpdateTail(r, x.parts); err == nil && x.blobs.schema.Bulky {
		x.blobs.pipe.Read(r)
	}
	if err != nil || !held || r.Failed() {
		x.refuse(err, stats)
		return nil
	}
	if u.cut, x.level = !u.tail.Level.Continues(x.level), u.tail.Level; u.cut {
		x.blobs.cut = head.Tick
		x.decoder.Cut()
	}
	stats.Snapshots++
	stats.RateLimit, stats.DatagramLimit = u.tail.RateLimit, u.tail.DatagramLimit
	if head.Age == 0 {
		x.player, x.broken = head.Player, false
		if x.head.Age != 0 {
			stats.FullSnapshots++
		}
	}
	if x.started {
		x.ack = x.ack.With(head.Tick, x.rate)
	} else {
		x.ack = snapshot.Ack{Tick: head.Tick}
	}
	x.exacts.Keep(head.Tick, x.incoming)
	x.exact, x.incoming = x.incoming, x.exact
	x.started, x.arrived, x.head, x.header = true, u.arrival, *head, [game.ExactHeader]int32(x.exact)
	u.outcome, u.coverage, u.changed, u.exact = accepted, coverage, x.decoder.Commit(keep), x.exact
	u.blobs, err = x.blobs.commit(head.Tick, max(keep, head.Tick-2*x.rate.Baselines()))
	return err
}

// refuse asks once for a full snapshot, since the next deltas would build on the same fault.
func (x *updateReader) refuse(err error, stats *Stats) {
	if errors.Is(err, snapshot.ErrChecksum) {
		stats.ChecksumMismatches++
	} else {
		stats.DroppedPackets++
	}
	if !x.broken {
		x.resyncs, x.broken = x.resyncs+1, true
	}
}

// newestOf is an entity's last received state, or nil.
func newestOf(d *snapshot.Decoder, e ecs.Entity) history.State {
	if e.Index() >= game.LocalIndexes && int(e.Index()) < len(d.Tracks) {
		if state := d.Tracks[e.Index()].Newest(); state.Exists() && state.Generation() == e.Generation() {
			return state
		}
	}
	return nil
}
