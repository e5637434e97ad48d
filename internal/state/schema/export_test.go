package schema

import "reflect"

// ParseFields is Parse for a struct that reflection has made, which cannot have a name.
func ParseFields(t reflect.Type) error {
	_, err := (&parser{typ: &Type{}, flat: true}).walk(nil, t, Field{})
	return err
}
