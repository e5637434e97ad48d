package game

import (
	"cmp"
	"reflect"

	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A View is the components that a step, a spawner or the predicted systems work on. Clients run that code too, so they
// must all be replicated. Its sets are known once the rules are sealed.
type View struct {
	Go reflect.Type
	// Writes is the components that the view reaches.
	Writes             schema.Mask
	required, excluded schema.Mask
}

// Fits reports whether the view selects an entity with a set of components.
func (v *View) Fits(components schema.Mask) bool {
	return components&(v.required|v.excluded) == v.required
}

// Views are those of one piece of predicted code.
type Views []*View

// Writable is the components that the views reach on an entity with a set of them.
func (views Views) Writable(components schema.Mask) (reached schema.Mask) {
	for _, v := range views {
		if v.Fits(components) {
			reached |= v.Writes & components
		}
	}
	return reached
}

func (r *Rules) addView(t reflect.Type) *View {
	r.views = append(r.views, &View{Go: t})
	return r.views[len(r.views)-1]
}

func (v *View) resolve(r *Rules) {
	for _, field := range must(store.ParseView(v.Go)) {
		component := r.find(field.Type)
		switch {
		case component < 0:
			Fail("%s.%s: clients predict this view, but %s", cmp.Or(v.Go.Name(), v.Go.String()), field.Name, notReplicated(field.Type))
		case field.Without:
			v.excluded |= 1 << component
		case field.Optional:
			v.Writes |= 1 << component
		default:
			v.Writes, v.required = v.Writes|1<<component, v.required|1<<component
		}
	}
}
