package settings

import (
	"fmt"
	"strings"
)

func variableFor(name string) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// variables picks out ours. An unknown one is no error: Kubernetes sets RETICK_PORT and more beside a service
// called retick.
func (s *Settings) variables(environ []string) map[string]string {
	ours := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		rest, prefixed := strings.CutPrefix(strings.ToUpper(name), variablePrefix)
		if !prefixed {
			continue
		}
		switch meant, distance := nearest(rest, s.names()); {
		case name == variableFor(meant):
			ours[name] = strings.TrimSpace(value)
		case distance <= slip:
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s is not a setting, and is ignored; did you mean %s?", name, variableFor(meant)))
		}
	}
	return ours
}

func (s *Settings) filePath(variables map[string]string) string {
	if one := s.find(fileFlag); one != nil && one.typed.IsValid() {
		return one.typed.String()
	}
	return variables[variableFor(fileFlag)]
}

// loadVariable takes an empty variable to be unset, as Compose leaves them. An empty secret is a fault, or a
// deployment that lost its key would run open.
func (one *setting) loadVariable(variables map[string]string) error {
	name := variableFor(one.flag.Name)
	text, set := variables[name]
	if !set || text == "" && !one.secret() {
		return nil
	}
	one.begin(name)
	if err := one.add(text); err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	return nil
}
