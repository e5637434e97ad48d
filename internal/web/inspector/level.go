package inspector

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/web/floorplan"
)

// keptPlans bounds the levels whose pictures are remembered.
const keptPlans = 8

// plans draws meshes from above, one at a time. A large one can take longer than a request may, so the drawing goes on
// by itself, and the page asks again.
type plans struct {
	mu sync.Mutex
	// list is newest first. Only the first can be unfinished.
	list []*plan
}

type plan struct {
	hash uint64
	done chan struct{}
	// These are set before done is closed.
	answer answer
	err    error
}

func (h *handler) level(r *http.Request) (answer, error) {
	// The source is given back before the wait, since other requests need it.
	var mesh *geom.Mesh
	_, err := h.withSource(false, func(_ context.Context, s source, q query) (answer, error) {
		mesh = s.overview(q.level).mesh
		return answer{}, nil
	})(r)
	if err != nil {
		return answer{}, err
	}
	if mesh.Len() == 0 {
		return answer{}, refusef(http.StatusNotFound, "there is no mesh to draw")
	}
	for {
		p := h.plans.find(mesh)
		select {
		case <-p.done:
			if p.hash == mesh.Hash() {
				return p.answer, p.err
			}
		case <-r.Context().Done():
			return answer{}, refusef(http.StatusServiceUnavailable, "the level is still being drawn; try again")
		}
	}
}

// find returns a mesh's plan, or another that must be finished first.
func (ps *plans) find(mesh *geom.Mesh) *plan {
	hash := mesh.Hash()
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if i := slices.IndexFunc(ps.list, func(p *plan) bool { return p.hash == hash }); i >= 0 {
		return ps.list[i]
	}
	if len(ps.list) > 0 {
		select {
		case <-ps.list[0].done:
		default:
			return ps.list[0]
		}
	}
	p := &plan{hash: hash, done: make(chan struct{})}
	ps.list = append([]*plan{p}, ps.list[:min(len(ps.list), keptPlans-1)]...)
	go p.draw(mesh)
	return p
}

func (p *plan) draw(mesh *geom.Mesh) {
	defer close(p.done)
	// A mesh may come from a file, and no HTTP server guards this goroutine.
	defer func() {
		if cause := recover(); cause != nil {
			p.err = refusef(http.StatusUnprocessableEntity, "the level cannot be drawn: %v", cause)
		}
	}()
	p.answer, p.err = asJSON(floorplan.NewMap(mesh))
}
