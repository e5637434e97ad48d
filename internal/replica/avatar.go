package replica

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/tick/movement"
)

// An avatar is the simulation of a game that predicts only the controlled entity. It needs no world of its own: it steps
// that entity in the picture, among the others as they are drawn, and starts from the exact state in each update.
type avatar struct {
	game    *game.Game
	stepper *movement.Stepper
	decoder *snapshot.Decoder
	blobs   *receivedBlobs
	entity  ecs.Entity
	// header is that of the last exact state.
	header [game.ExactHeader]int32
}

func (a *avatar) receive(*update) {}

func (a *avatar) confirm(u *update, into *scene) (news news) {
	header := [game.ExactHeader]int32(u.exact)
	news.explained, a.header = header != a.header, header
	a.entity, into.entities = game.ExactEntity(u.exact), into.entities[:0]
	// An entity that has not come yet cannot hold the state, so the update that brings it starts the prediction.
	state := newestOf(a.decoder, a.entity)
	if state == nil || !a.game.State().Alive(a.entity) && a.blobs.missing(a.entity.Index(), state) != 0 {
		a.entity = 0
		return news
	}
	components := a.game.Schema().Layout(state.LayoutID()).Mask
	into.entities = append(into.entities, posed{identity: identity{a.entity, components, header[game.ExactJumps]}})
	into.allot(a.game)
	copy(into.words, u.exact)
	a.blobs.fill(into, &a.game.Rules().Predicted, a.decoder)
	return news
}

func (a *avatar) step(own *game.Move, replay bool) (unsure bool) {
	return !a.game.State().Alive(a.entity) || a.stepper.Predict(own, a.entity, replay)
}
