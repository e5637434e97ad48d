package settings

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const (
	variablePrefix = "RETICK_"
	// fileFlag names the file.
	fileFlag = "config"
)

// Settings are the flags of one command, with where each got its value.
type Settings struct {
	all []*setting
	// Warnings are about variables that look like misspelt settings.
	Warnings []string
}

type setting struct {
	flag *kong.Flag
	// typed is the value from the command line, if there was one.
	typed reflect.Value
	// origins is empty for a default. Only a table, which sources add to, has more than one.
	origins []string
}

const commandLine = "the command line"

// Load sets the flags of the command that kong has parsed. A flag that was typed beats a variable, which beats
// the file. A value that is beaten must still be a good one.
func Load(parsed *kong.Context, environ []string) (*Settings, error) {
	s := &Settings{}
	for _, flag := range parsed.Selected().Flags {
		one := &setting{flag: flag}
		if slices.ContainsFunc(parsed.Path, func(p *kong.Path) bool { return p.Flag == flag }) {
			one.typed = one.take()
		}
		s.all = append(s.all, one)
	}
	variables := s.variables(environ)
	if err := s.loadFile(s.filePath(variables)); err != nil {
		return nil, err
	}
	for _, one := range s.all {
		if err := one.loadVariable(variables); err != nil {
			return nil, err
		}
		if err := one.restoreTyped(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// IsDefault reports whether no source has set the flag of that name, which must exist.
func (s *Settings) IsDefault(name string) bool { return len(s.find(name).origins) == 0 }

// fold makes tick-rate, TICK_RATE and tickRate one name.
func fold(name string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
}

func (s *Settings) find(name string) *setting {
	for _, one := range s.all {
		if fold(one.flag.Name) == fold(name) {
			return one
		}
	}
	return nil
}

func (s *Settings) names() (names []string) {
	for _, one := range s.all {
		names = append(names, one.flag.Name)
	}
	return names
}

func (one *setting) secret() bool { return one.flag.Tag.Has("secret") }

func (one *setting) kind() reflect.Kind { return one.flag.Target.Kind() }

// take returns the flag's value, and leaves its default.
func (one *setting) take() reflect.Value {
	value := reflect.ValueOf(one.flag.Target.Interface())
	_ = one.flag.Reset() // kong has parsed the default before
	return value
}

// begin readies the flag for a source that beats those so far.
func (one *setting) begin(origin string) {
	if one.kind() != reflect.Map {
		one.flag.Target.SetZero()
		one.origins = nil
	}
	one.origins = append(one.origins, origin)
}

func (one *setting) restoreTyped() error {
	if !one.typed.IsValid() {
		return nil
	}
	one.begin(commandLine)
	if target := one.flag.Target; one.kind() == reflect.Map && !target.IsNil() {
		for key, value := range one.typed.Seq2() {
			target.SetMapIndex(key, value)
		}
	} else {
		target.Set(one.typed)
	}
	if err := one.check(); err != nil {
		return fmt.Errorf("--%s %w", one.flag.Name, err)
	}
	return nil
}

// Validate runs a check of the settings as a whole. If that fails, it finds a setting whose default would change
// the result, and says where in the file or the environment that one was set.
func (s *Settings) Validate(check func() error) error {
	fault := check()
	if fault == nil {
		return nil
	}
	for _, one := range s.all {
		if len(one.origins) == 0 {
			continue
		}
		value := one.take()
		without := check()
		one.flag.Target.Set(value)
		if origin := one.origins[len(one.origins)-1]; origin != commandLine && (without == nil || without.Error() != fault.Error()) {
			return fmt.Errorf("%s: %w", origin, fault)
		}
	}
	return fault
}
