package schema

import (
	"cmp"
	"slices"
)

// MaxEntityBits is the most that one entity's words may take, so that they fit in any packet beside the reliable
// messages, the predicted state and a code table.
const MaxEntityBits = 4000

// MaxSpilledBits leaves room beyond that for what cannot be spilled: versions, roles and the engine's own components. Those
// are far shorter in practice than at their longest.
const MaxSpilledBits = 2 * MaxEntityBits

// identityBits is the most that goes before an entity's words.
const identityBits = 64 + MaxComponents + 1

// Fits reports whether an entity with these words fits in a packet whatever their values.
func Fits(words []Word) bool { return identityBits+MaxFullBits(words) <= MaxEntityBits }

// spilledForm is a component with all but its roles made bulk, or nil if that would not make it smaller.
func (t *Type) spilledForm() *Type {
	if t.IsBulk() || t.Inline {
		return nil
	}
	form := &Type{Name: t.Name, Audience: t.Audience, Predicted: t.Predicted, Go: t.Go}
	for _, f := range t.Fields {
		if f.Role == "" {
			form.Bulk = append(form.Bulk, f)
		} else {
			form.Fields = append(form.Fields, f)
		}
	}
	if form.Build() != nil || MaxFullBits(form.Words) >= MaxFullBits(t.Words) {
		return nil
	}
	return form
}

// formsOf returns the form in which each of one audience's components follows some words, or nil for one that is not
// among them. Where they are too large together, it spills those that save the most, the predicted ones last. It never
// looks at a narrower audience, so both ends decide alike. Recordings depend on this rule.
func (s *Schema) formsOf(mask Mask, audience Audience, before []Word) []*Type {
	forms, total := make([]*Type, len(s.Components)), identityBits+MaxFullBits(before)
	var candidates []int
	for i, t := range s.Components {
		if mask.Has(i) && t.Audience == audience {
			if forms[i], total = t, total+MaxFullBits(t.Words); s.spilled[i] != nil {
				candidates = append(candidates, i)
			}
		}
	}
	saving := func(i int) int { return MaxFullBits(s.Components[i].Words) - MaxFullBits(s.spilled[i].Words) }
	claim := func(i int) int {
		if forms[i].Predicted {
			return saving(i)
		}
		return saving(i) + MaxEntityBits
	}
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(claim(b), claim(a)) })
	for _, i := range candidates {
		if total > MaxEntityBits {
			forms[i], total = s.spilled[i], total-saving(i)
		}
	}
	return forms
}

// BulkForm is the form that a component has wherever it has a bulk, or nil if it never does. Any index may be asked for.
func (s *Schema) BulkForm(component int) *Type {
	if component >= len(s.Components) {
		return nil
	}
	if t := s.Components[component]; t.IsBulk() {
		return t
	}
	return s.spilled[component]
}

// planSpills follows the building of the components.
func (s *Schema) planSpills() {
	all := engineWords()
	for _, t := range s.Components {
		all = append(all, t.Words...)
	}
	spills := !Fits(all)
	s.Bulky, s.spilled = spills || slices.ContainsFunc(s.Components, (*Type).IsBulk), make([]*Type, len(s.Components))
	for i, t := range s.Components {
		if spills {
			s.spilled[i] = t.spilledForm()
		}
	}
}
