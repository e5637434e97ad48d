package replica

import "github.com/retick/retick/internal/protocol/wire"

// drawConfirmed draws the player's entity where the server last put it, as a client without prediction
// would. The prediction goes on unseen, so it can be switched back on at any moment.
func (c *Client) drawConfirmed() {
	p := &c.predict
	fraction := min(max(float32(c.now-c.arrived)/float32(c.rate.Interval()), 0), 1)
	c.game.BlendExact(c.mirror.controlled, p.at(p.applied-int64(c.rate.Every)).exact, p.at(p.applied).exact, fraction)
}

// obeySwitches keeps an input honest about what is switched off.
func (c *Client) obeySwitches(in *wire.Input) {
	in.Present = c.config.NoLagCompensation
	// The entity is drawn a round trip behind where the server will have it, which is no origin to claim.
	in.Placed = in.Placed && !c.config.NoPrediction
}
