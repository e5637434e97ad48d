package replica

import (
	"errors"
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
)

// received is what the newest accepted update said.
type received struct {
	hasSnapshot bool
	ack         snapshot.Ack
	arrived     time.Duration
	player      wire.PlayerID
	head        wire.UpdateHead
	lossUp      uint8

	exacts          wire.ExactRing
	exact, incoming []int32
	// unreconciled is set until a frame has compared exact with the prediction.
	unreconciled bool

	// resyncs counts requests for a full snapshot; broken is set until one comes.
	resyncs uint8
	broken  bool
}

func (c *Client) readUpdate(arrival time.Duration, payload []byte) {
	if c.config.Overhear != nil {
		c.config.Overhear(payload)
	}
	rest, err := c.channel.Read(payload)
	if err == nil && len(rest) == 0 {
		return // a spectator is told to wait for the delay to fill
	}
	r := bitio.NewReader(rest)
	head := wire.ReadUpdateHead(&r, c.ack.Tick, c.predict.newest)
	if err != nil || r.Failed() {
		c.stats.DroppedPackets++
		return
	}
	c.queueEvents(max(head.Tick, c.ack.Tick))
	if c.hasSnapshot && head.Tick <= c.ack.Tick {
		// It was overtaken. Its successor says all that it does, but its lateness is worth knowing.
		c.timeArrival(arrival, &head)
		return
	}
	held := c.exacts.Read(&r, &head, c.incoming)
	coverage, err := c.decoder.Read(&r, head.Tick, head.Age)
	if err == nil && !held {
		err = snapshot.ErrBaseline
	}
	if err != nil {
		c.refuseUpdate(err)
		return
	}
	c.accept(arrival, &head, coverage)
}

// refuseUpdate leaves an update unacknowledged, and asks once for a full snapshot: the next deltas
// would build on the same fault.
func (c *Client) refuseUpdate(err error) {
	if errors.Is(err, snapshot.ErrChecksum) {
		c.stats.ChecksumMismatches++
	} else {
		c.stats.DroppedPackets++
	}
	if !c.broken {
		c.resyncs, c.broken = c.resyncs+1, true
	}
}

func (c *Client) accept(arrival time.Duration, head *wire.UpdateHead, coverage snapshot.Coverage) {
	c.stats.Snapshots++
	if head.Age == 0 {
		c.player, c.broken = head.Player, false
		if c.head.Age != 0 {
			c.stats.FullSnapshots++
		}
	}
	if c.redialing {
		c.redialing = false
		c.stats.Reconnects++
	}
	c.timeArrival(arrival, head)
	c.timeInputs(arrival, head.Echo)
	c.addSnapshot(head, coverage)
	for _, u := range c.decoder.Commit(c.view.oldest()) {
		c.mirror.wake(u.Index)
	}
	if c.hasSnapshot {
		c.ack = c.ack.With(head.Tick, c.rate)
	} else {
		c.ack = snapshot.Ack{Tick: head.Tick}
	}
	c.exacts.Keep(head.Tick, c.incoming)
	c.exact, c.incoming = c.incoming, c.exact
	c.hasSnapshot, c.unreconciled, c.arrived, c.head, c.lossUp = true, true, arrival, *head, head.LossPercent
	c.confirmStandIns(head)
}

// BaselineAge is how many ticks older than the newest update its baseline was, or zero if it had none.
func (c *Client) BaselineAge() history.Tick { return c.head.Age }
