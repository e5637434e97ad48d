package compat

import (
	"fmt"
	"go/types"
	"iter"
	"slices"
	"strings"
)

// spell writes a type as Go does, less what is free to change: aliases and the names of parameters. Type
// parameters are T0, T1 and so on.
func (d *description) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return d.named(t)
	case *types.TypeParam:
		return fmt.Sprintf("T%d", t.Index())
	case *types.Pointer:
		return "*" + d.spell(t.Elem())
	case *types.Slice:
		return "[]" + d.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), d.spell(t.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", d.spell(t.Key()), d.spell(t.Elem()))
	case *types.Chan:
		return map[types.ChanDir]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + d.spell(t.Elem())
	case *types.Signature:
		return "func" + d.signature(t)
	case *types.Struct:
		return "struct{" + join(t.Fields(), "; ", func(f *types.Var) string { return f.Name() + " " + d.spell(f.Type()) }) + "}"
	case *types.Interface:
		return d.methodsOf(t)
	case *types.Basic:
		return types.Typ[t.Kind()].Name() // byte is uint8
	default:
		return t.String()
	}
}

func (d *description) named(t *types.Named) string {
	name, pkg := t.Obj().Name(), t.Obj().Pkg()
	if pkg == nil {
		return name
	}
	if !t.Obj().Exported() || slices.Contains(strings.Split(pkg.Path(), "/"), "internal") {
		d.leaks = append(d.leaks, fmt.Sprintf("%s.%s shows the hidden type %s.%s", d.pkg.Name(), d.subject, pkg.Name(), name))
	}
	if pkg != d.pkg {
		name = pkg.Name() + "." + name
	}
	if t.TypeArgs().Len() > 0 {
		name += "[" + join(t.TypeArgs().Types(), ", ", d.spell) + "]"
	}
	return name
}

func (d *description) signature(s *types.Signature) string {
	variable := func(v *types.Var) string {
		if s.Variadic() && v == s.Params().At(s.Params().Len()-1) {
			return "..." + strings.TrimPrefix(d.spell(v.Type()), "[]")
		}
		return d.spell(v.Type())
	}
	results := join(s.Results().Variables(), ", ", variable)
	if s.Results().Len() > 1 {
		results = "(" + results + ")"
	}
	return strings.TrimSpace(d.typeParameters(s.TypeParams()) + "(" + join(s.Params().Variables(), ", ", variable) + ") " + results)
}

func (d *description) typeParameters(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	return "[" + join(list.TypeParams(), ", ", func(p *types.TypeParam) string { return d.spell(p) + " " + d.spell(p.Constraint()) }) + "]"
}

func (d *description) methodsOf(t *types.Interface) string {
	switch {
	case t.Empty():
		return "any"
	case !t.IsMethodSet():
		return types.TypeString(t, (*types.Package).Name)
	}
	return "interface{" + join(t.Methods(), "; ", func(m *types.Func) string { return m.Name() + d.signature(m.Signature()) }) + "}"
}

func join[T any](items iter.Seq[T], separator string, text func(T) string) string {
	var texts []string
	for item := range items {
		texts = append(texts, text(item))
	}
	return strings.Join(texts, separator)
}
