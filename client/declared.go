package client

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
)

// declared returns the index of T among the game's types of a kind. If it is not there, the caller fails.
func declared[T any](types []*schema.Type, caller, kind, remedy string) int {
	t := reflect.TypeFor[T]()
	index := game.Find(types, t)
	if index < 0 {
		if t.Kind() == reflect.Pointer && game.Find(types, t.Elem()) >= 0 {
			remedy = "pass the value, not a pointer"
		}
		names := make([]string, len(types))
		for i, other := range types {
			names[i] = other.Go.String()
		}
		game.Fail("%s: %v is not %s of this game; %s; it has %s", caller, t, kind, remedy, cmp.Or(strings.Join(names, ", "), "none"))
	}
	return index
}
