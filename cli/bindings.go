package cli

import (
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/retick/retick/cli/internal/bindings"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica/flat"
	"github.com/retick/retick/netsys"
)

type bindingsCommand struct {
	Lang  string            `required:"" enum:"c,csharp,typescript" placeholder:"LANGUAGE" help:"c, csharp or typescript."`
	Out   string            `required:"" placeholder:"DIR" help:"Folder to write the file to."`
	Name  string            `default:"game" help:"The name of the file, the prefix in C and the namespace in C#."`
	Param map[string]string `placeholder:"KEY=VALUE" help:"A public parameter to set the game up with, if its types depend on one. May be repeated."`
}

var bindingsName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,63}$`)

func (c *bindingsCommand) Run(env *environment) error {
	if !bindingsName.MatchString(c.Name) || bindings.Reserved(c.Name) {
		return usagef("--name: %.70q will not do; use letters, digits and _, begin with a letter, and avoid retick and system", c.Name)
	}
	flags, config := sessionFlags{Param: c.Param}, env.app.defaults()
	if err := flags.serverConfig(&env.app).Validate(); err != nil {
		return usageError{err}
	}
	config.Params = c.Param
	g, err := game.New(config.Config, func(g *game.Game) { env.app.Setup((*netsys.Game)(g)) })
	if err != nil {
		return err
	}
	catalog := flat.NewCatalog(g.Schema())
	file, text, err := bindings.Write(c.Lang, c.Name, catalog)
	if err != nil {
		return err
	}
	if err := makeFolder(c.Out); err != nil {
		return err
	}
	if err := replaceFile(c.Out, file, text, 0o644); err != nil {
		return err
	}
	_, err = fmt.Fprintf(env.stdout, "Wrote %d types to %s.\n", len(catalog.Types), filepath.Join(c.Out, file))
	return err
}
