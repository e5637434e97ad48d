package cli

import (
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/retick/retick/internal/transport/link"
)

// versionFlag is kong's, but it prints the game's version as it is and not as a template.
type versionFlag bool

func (versionFlag) BeforeReset(parser *kong.Kong, env *environment) error {
	info, _ := debug.ReadBuildInfo()
	_, _ = fmt.Fprintf(env.stdout, "retick %s, game %q, protocol %d, %s %s/%s\n",
		engineVersion(info), env.app.Version, link.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	parser.Exit(exitOK)
	return nil
}

// engineVersion is the tag or the commit that the go command recorded for the module of this package.
func engineVersion(info *debug.BuildInfo) string {
	const unknown = "(devel)"
	if info == nil {
		return unknown
	}
	for _, module := range slices.Concat(info.Deps, []*debug.Module{&info.Main}) {
		if module.Path != strings.TrimSuffix(reflect.TypeFor[App]().PkgPath(), "/cli") {
			continue
		}
		if module.Replace != nil {
			module = module.Replace
		}
		if module.Version != "" {
			return module.Version
		}
	}
	return unknown
}
