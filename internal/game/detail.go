package game

import (
	"math"
	"reflect"
	"time"

	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// Detail is what a game has chosen to send less of.
type Detail struct {
	// Beyond is the distance past which motion is sent to a Step in metres. Both are zero if all is sent in full.
	Beyond, Step float32
	Slow         []SlowKind
}

// A SlowKind is the entities with a component, which are sent once in a period.
type SlowKind struct {
	Component int
	Period    history.Tick

	marker   reflect.Type
	interval time.Duration
}

// maxSendInterval keeps an entity's last state among the baselines.
const maxSendInterval = time.Second

// SetDetail sets the lower precision of what is far.
func (r *Rules) SetDetail(beyond, step float32) {
	r.declaring("SetDetail")
	if !(beyond > 0 && step > 0 && step <= 100) {
		Fail("SetDetail needs a distance above zero and a step of up to 100 m, not %v and %v", beyond, step)
	}
	r.Detail.Beyond, r.Detail.Step = beyond, step
}

// SendEvery slows down the entities with a component.
func (r *Rules) SendEvery(marker reflect.Type, interval time.Duration) {
	r.declaring("SendEvery")
	if interval <= 0 || interval > maxSendInterval {
		Fail("SendEvery: the interval for %v can be up to %v, not %v", marker, maxSendInterval, interval)
	}
	r.Detail.Slow = append(r.Detail.Slow, SlowKind{marker: marker, interval: interval})
}

func (r *Rules) sealDetail(config Config) {
	if config.FullDetail {
		r.Detail.Beyond, r.Detail.Step = 0, 0
	}
	for i := range r.Detail.Slow {
		kind := &r.Detail.Slow[i]
		if kind.Component = r.find(kind.marker); kind.Component < 0 {
			Fail("SendEvery: %s is not replicated; add netsys.Replicate[%[1]s](g)", kind.marker.Name())
		}
		kind.Period = max(config.Rate.Ticks(kind.interval), 1)
	}
}

// NeedsAll reports whether a client may predict with an entity that has a set of components, and so needs every state of it in full.
func (r *Rules) NeedsAll(components schema.Mask) bool {
	return components.Has(r.Solid) || r.Rollback.On && (r.Simulated(components) || r.Rollback.Within(components) > 0)
}

// WireHash is what both ends must agree on to read each other's packets.
func (r *Rules) WireHash() uint64 {
	return r.Schema.Hash() + uint64(math.Float32bits(r.Detail.Step)) + r.Levels.hash()
}
