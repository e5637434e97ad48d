package rewind

import "github.com/retick/retick/geom"

// A Trail is where a player's entity was after its last steps. A client draws its entity between two
// of those, so that is where an honest shot starts.
type Trail struct {
	points [3]geom.Vec3 // the newest first
	// Slack is how far the entity was lately pushed, and so how wrong its client may honestly be.
	Slack float32
	// doubt is the seconds for which its client may not yet know of a teleport, a lost input or a solid in
	// the way. An origin that is wrong meanwhile is replaced like any other, but is not counted as cheating.
	doubt float32
}

const (
	// doubtSeconds covers a round trip, the input queue and the blend of a correction.
	doubtSeconds = 1
	// slackSeconds is how long a client may need to learn of a push and blend it in.
	slackSeconds = 0.75
)

// Restart begins the trail anew after a teleport.
func (t *Trail) Restart(at geom.Vec3) {
	*t = Trail{points: [3]geom.Vec3{at, at, at}, doubt: doubtSeconds}
}

// Add notes where a step ended.
func (t *Trail) Add(at geom.Vec3) { t.points = [3]geom.Vec3{at, t.points[0], t.points[1]} }

// Push notes that something other than a step has moved the entity.
func (t *Trail) Push(to geom.Vec3) {
	t.Slack += to.Distance(t.points[0])
	t.points[0] = to
}

// Fade ends a tick, in which something may have happened that the client could not predict.
func (t *Trail) Fade(dt float32, disturbed bool) {
	if t.doubt = max(t.doubt-dt, 0); disturbed {
		t.doubt = doubtSeconds
	}
	if t.Slack = geom.Mul(t.Slack, max(1-dt/slackSeconds, 0)); !(t.Slack > 0.001) {
		t.Slack = 0
	}
}

// InDoubt reports whether the client may not yet know where its entity is.
func (t *Trail) InDoubt() bool { return t.doubt > 0 }

// Nearest is the point of the trail that is closest to a place.
func (t *Trail) Nearest(to geom.Vec3) geom.Vec3 {
	nearest := t.points[0]
	for i := range len(t.points) - 1 {
		leg := Path{From: t.points[i], Move: t.points[i+1].Sub(t.points[i])}
		if near := leg.Nearest(to); near.Distance(to) < nearest.Distance(to) {
			nearest = near
		}
	}
	return nearest
}
