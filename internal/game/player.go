package game

import (
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/tick/relevance"
)

// ChangeKind is a step in a player's life cycle.
type ChangeKind uint8

// The steps. Recordings store the numbers.
const (
	Join ChangeKind = iota
	Disconnect
	Reconnect
	Leave
	changeKinds
)

// A Change is one step of one player.
type Change struct {
	Kind   ChangeKind
	Player wire.PlayerID
	// Account and Data come from the token of a Join.
	Account, Data string
	// Kicked marks a Leave that was not the player's choice. Data is then the reason.
	Kicked bool
}

// A Player is one seat in a session. Its fields are unexported because netsys.Player has the same ones.
type Player struct {
	game          *Game
	id            wire.PlayerID
	account, data string
	connected     bool
	team          Team
	kicked        bool
	kickReason    string
	// lookAgain is set when relevance cannot wait for the player's turn, since its team or view has changed.
	lookAgain bool

	controlled, viewpoint ecs.Entity
	owned                 []ecs.Entity
	viewer                relevance.Viewer

	// exact is the controlled entity at the end of the last tick, and stepped is the same after its
	// last step. Where they differ, something happened that the client could not predict.
	exact, stepped []int32
	tick           history.Tick // of the last step
	disturbed      bool
	trail          trail
	// rtt and loss are the link as of the last move, for the record of a projectile that lands later.
	rtt  time.Duration
	loss float32
	// frame is the time that the last step was aimed at. The inputs of one slow frame share it.
	frame history.Instant
}

func (g *Game) change(c *Change) {
	p := g.byID[c.Player]
	if (p == nil) != (c.Kind == Join) || c.Kind >= changeKinds {
		return
	}
	if c.Kind == Join {
		p = &Player{
			game: g, id: c.Player, account: c.Account, data: c.Data, owned: make([]ecs.Entity, 0, 8),
			exact: make([]int32, g.exactWords), stepped: make([]int32, g.exactWords),
		}
		g.players, g.byID[p.id] = append(g.players, p), p
	}
	p.connected = c.Kind == Join || c.Kind == Reconnect
	if c.Kicked {
		p.Kick(c.Data)
	}
	for _, hook := range g.hooks[c.Kind] {
		hook(p)
	}
	if c.Kind != Leave {
		return
	}
	for _, e := range p.owned {
		if g.Owner(e) == p {
			g.world.Despawn(store.Entity(e))
		}
	}
	delete(g.byID, p.id)
	g.players = slices.DeleteFunc(g.players, func(other *Player) bool { return other == p })
}

// Players lists the players in order of joining. The caller must not change it.
func (g *Game) Players() []*Player { return g.players }

// Player finds a player, or returns nil.
func (g *Game) Player(id wire.PlayerID) *Player { return g.byID[id] }

// Game is the game that the player is in.
func (p *Player) Game() *Game { return p.game }

// ID names the player.
func (p *Player) ID() wire.PlayerID { return p.id }

// Account is who the token says that the player is.
func (p *Player) Account() string { return p.account }

// Data is the game's own claims in the token.
func (p *Player) Data() string { return p.data }

// Connected is false while the player is frozen, and once it has left.
func (p *Player) Connected() bool { return p.connected }

// Controlled is the entity that the player's inputs move, or zero.
func (p *Player) Controlled() ecs.Entity {
	if !p.game.world.Alive(store.Entity(p.controlled)) {
		return 0
	}
	return p.controlled
}

// Control makes the player own an entity and move it with its inputs. Zero is none.
func (p *Player) Control(e ecs.Entity) {
	p.game.SetOwner(e, p)
	p.controlled = e
}

// Owned yields what the player owns, in the order in which it got them.
func (p *Player) Owned(yield func(ecs.Entity) bool) {
	// The list is tidied once a tick, so until then it can hold what is gone.
	for _, e := range p.owned {
		if p.game.Owner(e) == p && !yield(e) {
			return
		}
	}
}

// disown strikes an entity from the list, which would otherwise hold it twice if it came back in this tick.
// The others keep their places, since the game may be in a loop over them.
func (p *Player) disown(e ecs.Entity) {
	if i := slices.Index(p.owned, e); i >= 0 {
		p.owned[i] = 0
	}
	if p.controlled == e {
		p.controlled = 0
	}
}

// View makes relevance follow an entity other than the controlled one. Zero undoes that.
func (p *Player) View(e ecs.Entity) { p.viewpoint, p.lookAgain = e, p.lookAgain || e != p.viewpoint }

// Viewpoint is the entity that the player looks from, or zero.
func (p *Player) Viewpoint() ecs.Entity {
	if p.game.world.Alive(store.Entity(p.viewpoint)) {
		return p.viewpoint
	}
	return p.Controlled()
}

// Exact is the controlled entity at the end of the tick, bit for bit.
func (p *Player) Exact() []int32 { return p.exact }

// Interest is what the player is to be sent.
func (p *Player) Interest() snapshot.Interest {
	return snapshot.Interest{Relevant: p.viewer.Relevant, Near: p.viewer.Near, Player: int32(p.id), Team: int32(p.team)}
}

// noticeOutsideChanges runs before a tick's first step, for what hooks did since the last tick ended.
func (p *Player) noticeOutsideChanges() {
	p.tick = p.game.tick
	p.game.SaveExact(p.controlled, p.stepped)
	switch {
	case ExactEntity(p.exact) != p.controlled || p.exact[ExactJumps] != p.game.marks.word(p.controlled, schema.JumpsWord):
		p.trail.restart(p.game.position(p.controlled))
	case !slices.Equal(p.exact[ExactHeader:], p.stepped[ExactHeader:]):
		p.disturbed = true
		p.trail.push(p.game.position(p.controlled))
	}
}

// mayBeAstray reports whether an honest client could have aimed a move from far off its trail.
func (p *Player) mayBeAstray(move *Move) bool {
	return p.trail.doubt > 0 || p.disturbed || move.Unforeseen || move.Aim.Requested == p.frame
}

func (p *Player) noteStep(move *Move) {
	if !move.MadeUp {
		p.rtt, p.loss = move.Aim.RTT, move.Aim.Loss
	}
	p.frame = move.Aim.Requested
	p.game.SaveExact(p.controlled, p.stepped)
	p.trail.add(p.game.position(p.controlled))
}

// settle takes the exact state at the end of a tick.
func (p *Player) settle() {
	g, e := p.game, p.Controlled()
	jumps := g.marks.word(e, schema.JumpsWord)
	jumped := ExactEntity(p.exact) != e || p.exact[ExactJumps] != jumps
	SetExactEntity(p.exact, e)
	p.exact[ExactJumps] = jumps
	p.settleSeat()
	g.SaveExact(e, p.exact)
	pushed := !slices.Equal(p.exact[ExactHeader:], p.stepped[ExactHeader:])
	if pushed || p.disturbed {
		p.exact[ExactDisturbances]++
		copy(p.stepped, p.exact)
	}
	p.trail.fade(g.config.Rate.Dt())
	if p.disturbed {
		p.trail.doubt = doubtSeconds
	}
	p.disturbed = false
	switch {
	case jumped:
		p.trail.restart(g.position(e))
	case pushed:
		p.trail.push(g.position(e))
	}
}

// A trail is where a player's entity was after its last steps. A client draws its entity between two
// of those, so that is where an honest shot starts.
type trail struct {
	points [3]geom.Vec3 // the newest first
	// slack is how far the entity was lately pushed, and so how wrong its client may honestly be.
	slack float32
	// doubt is the seconds for which its client may not yet know of a teleport, a lost input or a solid in
	// the way. An origin that is wrong meanwhile is replaced like any other, but is not counted as a lie.
	doubt float32
}

// doubtSeconds covers a round trip, the input queue and the blend of a correction.
const doubtSeconds = 1

// slackSeconds is how long a client may need to learn of a push and blend it in.
const slackSeconds = 0.75

func (t *trail) restart(at geom.Vec3) {
	*t = trail{points: [3]geom.Vec3{at, at, at}, doubt: doubtSeconds}
}

func (t *trail) add(at geom.Vec3) { t.points = [3]geom.Vec3{at, t.points[0], t.points[1]} }

func (t *trail) push(to geom.Vec3) {
	t.slack += to.Distance(t.points[0])
	t.points[0] = to
}

func (t *trail) fade(dt float32) {
	t.doubt = max(t.doubt-dt, 0)
	if t.slack = geom.Mul(t.slack, max(1-dt/slackSeconds, 0)); !(t.slack > 0.001) {
		t.slack = 0
	}
}
