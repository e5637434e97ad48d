package lockstep

import (
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/lockstep/turns"
)

const (
	// keptTime is how long the news of a desync may take, and still find the state of its tick.
	keptTime = 1500 * time.Millisecond
	// sharedTime is how much older a state may be than a client that joins has asked for. Those who join together share one.
	sharedTime = time.Second
)

// states keeps a copy of the state after each of the last ticks, and packs one at a time on another goroutine.
type states struct {
	game    *game.Game
	virtual bool
	ring    []*checkpoint

	// packing is the checkpoint that the goroutine reads, or nil.
	packing *checkpoint
	done    chan *packedState
	packed  *packedState
}

type checkpoint struct {
	state    game.SavedState
	baseline turns.Baseline
}

type packedState struct {
	tick  history.Tick
	bytes []byte
	err   error
}

// A span is the ticks from one to another.
type span struct{ from, to history.Tick }

func newStates(g *game.Game, virtual bool) states {
	return states{game: g, virtual: virtual, ring: make([]*checkpoint, g.Terms().Rate.Ticks(keptTime)+1), done: make(chan *packedState, 1)}
}

func (ss *states) at(tick history.Tick) **checkpoint { return &ss.ring[int(tick)%len(ss.ring)] }

func (ss *states) oldest() history.Tick {
	return max(ss.game.Now()-history.Tick(len(ss.ring))+1, ss.game.Config().Start)
}

// save follows each tick.
func (ss *states) save(baseline *turns.Baseline) {
	place := ss.at(ss.game.Now())
	if *place == nil || *place == ss.packing {
		*place = &checkpoint{}
	}
	ss.game.State().Save(&(*place).state)
	(*place).baseline.Set(baseline)
}

// upTo is the ticks that a client can start from, if it is to see all that comes after one.
func (ss *states) upTo(tick history.Tick) *span {
	return &span{tick - ss.game.Terms().Rate.Ticks(sharedTime), tick}
}

// within returns a packed state of one of the ticks, or else nil, and sees to it that a later call finds one. If they are all too
// old, it takes in later ones.
func (ss *states) within(wanted *span) *packedState {
	if p := ss.packed; p != nil && p.tick >= wanted.from && p.tick <= wanted.to {
		return p
	}
	if ss.packing != nil {
		return nil
	}
	wanted.to = max(wanted.to, ss.oldest())
	ss.packing = *ss.at(wanted.to)
	go func(c *checkpoint, tick history.Tick, rules *game.Rules, name string, done chan<- *packedState) {
		bytes, err := turns.PackState(&c.state, rules, name, c.baseline)
		done <- &packedState{tick, bytes, err}
	}(ss.packing, wanted.to, ss.game.Rules(), ss.game.Config().Name, ss.done)
	return nil
}

// collect takes what the goroutine has finished, and lets go of a state that is too old to be asked for.
func (ss *states) collect() {
	if ss.packed != nil && ss.packed.tick < ss.upTo(ss.oldest()).from {
		ss.packed = nil
	}
	if ss.packing == nil || !ss.virtual && len(ss.done) == 0 {
		return
	}
	if ss.packed, ss.packing = <-ss.done, nil; ss.packed.err != nil {
		game.Fail("a client cannot be sent the state: %w", ss.packed.err)
	}
}
