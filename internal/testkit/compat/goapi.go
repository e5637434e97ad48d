package compat

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// GoAPI describes all that a program can use of a package, so that an incompatible change takes a line away.
// It asks the type checker and not the source, and so sees what comes through an alias, an embedded field or a
// definition such as "type Game game.Game". The structs named as closed may never gain a field.
//
// It is an error if any of that names a type which a program cannot.
func GoAPI(pkg *types.Package, closed ...string) ([]string, error) {
	d := description{pkg: pkg, closed: closed}
	for _, name := range pkg.Scope().Names() {
		if object := pkg.Scope().Lookup(name); object.Exported() {
			d.subject = name
			d.object(object)
		}
	}
	if len(d.leaks) > 0 {
		return d.lines, fmt.Errorf("%s; wrap it in a public type", strings.Join(without(d.leaks, nil), ", "))
	}
	return d.lines, nil
}

type description struct {
	pkg          *types.Package
	closed       []string
	subject      string
	lines, leaks []string
}

func (d *description) add(format string, args ...any) {
	d.lines = append(d.lines, d.pkg.Name()+"."+d.subject+fmt.Sprintf(format, args...))
}

func (d *description) object(object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		d.add(" const %s = %s", d.spell(object.Type()), object.Val().ExactString())
	case *types.Var:
		d.add(" var %s", d.spell(object.Type()))
	case *types.Func:
		d.add(" %s", d.spell(object.Type()))
	case *types.TypeName:
		d.declaration(object)
	}
}

func (d *description) declaration(name *types.TypeName) {
	t := types.Unalias(name.Type())
	head := " type" + d.typeParameters(name.Type().(interface{ TypeParams() *types.TypeParamList }).TypeParams())
	if name.IsAlias() {
		d.add("%s = %s", head, d.spell(t))
	}
	if s, ok := t.Underlying().(*types.Struct); ok {
		d.add("%s struct", head)
		d.structure(t, s)
	} else {
		// An interface is one line, so a method that is added to it changes that.
		d.add("%s %s", head, d.spell(t.Underlying()))
	}
	byValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if m := method.Obj(); m.Exported() {
			receiver := "pointer method"
			if byValue.Lookup(nil, m.Name()) != nil {
				receiver = "method"
			}
			d.add(".%s %s %s", m.Name(), receiver, d.spell(m.Type()))
		}
	}
}

func (d *description) structure(t types.Type, s *types.Struct) {
	before := len(d.lines)
	d.fields(t, s, "field", map[*types.Struct]bool{})
	// A handle, with neither fields nor methods on its value, is only ever used through a pointer.
	if handle := len(d.lines) == before && types.NewMethodSet(t).Len() == 0; !handle && types.Comparable(t) {
		d.add(" is comparable")
	}
	if slices.Contains(d.closed, d.subject) {
		d.add(" is exactly %s", d.spell(s))
	}
}

// fields adds those of s that a selector on t reaches.
func (d *description) fields(t types.Type, s *types.Struct, kind string, seen map[*types.Struct]bool) {
	if seen[s] {
		return
	}
	seen[s] = true
	for i := range s.NumFields() {
		f := s.Field(i)
		if reached, _, _ := types.LookupFieldOrMethod(t, true, nil, f.Name()); f.Exported() && reached == f {
			d.add(".%s %s %s", f.Name(), kind, strings.TrimSpace(d.spell(f.Type())+" "+s.Tag(i)))
		}
		inner := f.Type()
		if pointer, ok := types.Unalias(inner).(*types.Pointer); ok {
			inner = pointer.Elem()
		}
		if embedded, ok := inner.Underlying().(*types.Struct); ok && f.Embedded() {
			d.fields(t, embedded, "promoted field", seen)
		}
	}
}
