package game

import (
	"fmt"
	"math/bits"
	"reflect"
	"strings"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// Lockstep is what a game has declared of the input-only mode, in which every client simulates all of each tick.
type Lockstep struct {
	On bool
	// Wait is how long the session stands still for a late input.
	Wait time.Duration
}

// maxRelayedCommand is in bytes. Every client waits for a tick's commands, so one player's must not take long to send.
const maxRelayedCommand = 4 << 10

// sealLockstep refuses what the mode cannot keep secret.
func (r *Rules) sealLockstep() {
	if !r.Lockstep.On {
		return
	}
	const why = "in an input-only mode every client simulates the whole game, so nothing can be hidden"
	if r.Visible != nil {
		Fail("SetVisibility: %s; remove the rule, and leave out of the drawing what a player should not see", why)
	}
	for _, t := range r.Schema.Components {
		if t.Audience != schema.Everyone {
			Fail("%s is replicated to its owner or its team, but %s; use netsys.Replicate, or another mode", t.Name, why)
		}
	}
	for _, t := range r.Schema.Inputs {
		if f := t.Private(); f != nil {
			Fail("%s.%s is private, but %s; remove the tag, or use another mode", t.Name, f.Name, why)
		}
	}
	for _, t := range r.Schema.Commands {
		if size := t.MaxPackedBytes(); size > maxRelayedCommand {
			Fail("the command %s can take %d bytes, and in an input-only mode the limit is %d, since every client waits for it; "+
				"lower its bounds, or send it in parts", t.Name, size, maxRelayedCommand)
		}
	}
	// The history is still kept, for recordings and the inspector, and should show that all see all.
	r.Distances, r.Detail = Distances{Radius: 1e9}, Detail{}
}

// beginLockstep follows the sealing.
func (g *Game) beginLockstep() {
	if g.rules.Lockstep.On {
		g.config.Secret = ^g.config.Seed // which clients know, and no step's source has
		g.RequireSendable()
	}
}

// RequireSendable fails unless a client could be sent the state.
func (g *Game) RequireSendable() {
	if err := g.CheckSavable(); err != nil {
		Fail("in an input-only mode a client that joins is sent the state, in the form of a saved session: %w", err)
	}
}

// TurnsHash takes the place of WireHash in the input-only mode, where the messages from outside reach clients too.
func (r *Rules) TurnsHash() uint64 {
	return r.WireHash() ^ (bits.RotateLeft64(r.Schema.MessagesHash(), 1) | 1)
}

// SimulateAll makes a client's game run as the server's does. Its picture must have been made already.
func (g *Game) SimulateAll() { g.config.Client, g.state.client = false, false }

// Tidy empties the lists that only a server's replication reads. A client that simulates all does so after each tick.
func (s *State) Tidy() {
	s.Marks.Touched, s.Marks.Urgent = s.Marks.Touched[:0], s.Marks.Urgent[:0]
	for _, p := range s.Players {
		p.TidyOwned()
	}
}

// AimAfter is the aim of an input that does without lag compensation, in the tick after one.
func AimAfter(tick history.Tick) Aim {
	return Aim{RenderTime: history.RenderTimeAt(tick.Instant(), tick), Requested: tick.Instant()}
}

// Brief folds the checksum for a packet. A difference that it misses is still there in the next tick.
func (c Checksum) Brief() uint16 {
	sum := c.World + 3*c.Marks + 5*c.Players + 7*c.Events + 11*c.Shots
	return uint16(sum ^ sum>>16 ^ sum>>32 ^ sum>>48)
}

// Events is those of the saved tick.
func (s *SavedState) Events() *Events { return &s.rest.Events }

// Difference names the first thing in which one save of the game is not as another, with both values.
func (g *Game) Difference(this, other *SavedState) string {
	if d, found := this.world.Difference(&other.world); found {
		return fmt.Sprintf("entity %v, %v", ecs.Entity(d.Entity), d.Values)
	}
	a, b := this.stored(g.rules), other.stored(g.rules)
	a.Sanitized = b.Sanitized // which replication adds to
	if m, found := store.Compare(reflect.ValueOf(a), reflect.ValueOf(b)); found {
		return "the engine's " + strings.TrimPrefix(m.String(), ".")
	}
	return "the tick's events or shots"
}
