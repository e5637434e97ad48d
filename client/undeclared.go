package client

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
)

// undeclared is the error for a type that is not among the game's of a kind.
func undeclared(t reflect.Type, kind string, declared []*schema.Type, remedy string) error {
	if t.Kind() == reflect.Pointer && game.Find(declared, t.Elem()) >= 0 {
		remedy = "pass the value, not a pointer"
	}
	names := make([]string, len(declared))
	for i, other := range declared {
		names[i] = other.Go.String()
	}
	return fmt.Errorf("%v is not %s of this game; %s; it has %s", t, kind, remedy, cmp.Or(strings.Join(names, ", "), "none"))
}
