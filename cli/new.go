package cli

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/retick/retick/cli/internal/scaffold"
)

type newCommand struct {
	Dir    string `arg:"" help:"A new or empty folder. The game is named after it."`
	Engine string `type:"path" placeholder:"PATH" help:"Your clone of retick, which the game builds on. By default it is the one around the working folder, or the one that this program was built from."`
}

const nextSteps = `Made the module %s, on the engine in %s. Next:

  cd %s
  go test ./...
  go run . serve --bots 3

Then open the address that it prints. The rules are in game/game.go, and the page is in page/.
The tutorial goes on from here: %s
`

func (c *newCommand) Run(env *environment) error {
	engine, err := c.engine()
	if err != nil {
		return err
	}
	module, err := scaffold.Write(c.Dir, engine)
	if err != nil {
		return usageError{err}
	}
	_, err = fmt.Fprintf(env.stdout, nextSteps, module, engine, forShell(c.Dir), filepath.Join(string(engine), "docs", "tutorial.md"))
	return err
}

func (c *newCommand) engine() (scaffold.Engine, error) {
	if c.Engine != "" {
		engine, err := scaffold.OpenEngine(c.Engine)
		if err != nil {
			return "", usagef("--engine: %w", err)
		}
		return engine, nil
	}
	if engine, found := scaffold.FindEngine(); found {
		return engine, nil
	}
	return "", usagef("a game builds on retick's source, which is not on a public host yet, and no clone of it was found; "+
		"name yours, as in: retick new %s --engine path/to/retick", forShell(c.Dir))
}

var plainPath = regexp.MustCompile(`^[\w./:-]+$`)

// forShell writes a folder so that it can be pasted into a command.
func forShell(dir string) string {
	if strings.HasPrefix(dir, "-") {
		dir = "./" + dir
	}
	switch {
	case plainPath.MatchString(dir):
		return dir
	case runtime.GOOS == "windows":
		return `"` + dir + `"`
	}
	return "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
}
