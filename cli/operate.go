package cli

import (
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/retick/retick/cli/internal/settings"
	"github.com/retick/retick/server"
	"github.com/retick/retick/ticket"
)

// operatorFlags are those of serve that concern a backend or an operator. Keys are plain strings here, because
// kong quotes a value that it cannot parse.
type operatorFlags struct {
	MaxSessions int           `default:"64" range:"1..4096" help:"Sessions that may run at once."`
	SessionIdle time.Duration `default:"1m" range:"1s..24h" help:"How long a session other than main lasts without a player."`
	TokenKey    []string      `secret:"" placeholder:"ID:HEX" help:"A key that the backend issues tickets with. Any turns guests away. May be repeated."`
	OperatorKey string        `secret:"" placeholder:"TEXT" help:"Opens the operator's routes. Without one they answer only on this machine."`
	Drain       time.Duration `default:"30s" range:"0s..24h" help:"How long matches may go on after SIGTERM."`
	LogFormat   string        `default:"text" enum:"text,json" help:"Form of the log: text or json."`
	LogLevel    string        `default:"info" enum:"debug,info,warn,error" help:"Least level to log: debug, info, warn or error."`
	Config      string        `placeholder:"FILE" help:"TOML file whose keys are these flags' names. Variables such as RETICK_TICK_RATE beat it, and flags beat those."`
	Check       bool          `help:"Print the settings in force and where each came from, and exit."`
}

// settle fills in what the file and the environment say, checks the whole, and sets the log up.
func (c *serveCommand) settle(env *environment, parsed *kong.Context) (*settings.Settings, error) {
	inForce, err := settings.Load(parsed, os.Environ())
	if err != nil {
		return nil, usageError{err}
	}
	if inForce.IsDefault(snapshotEveryFlag) {
		c.fitSnapshots(&env.app)
	}
	env.log = c.logger(env)
	for _, warning := range inForce.Warnings {
		env.log.Warn(warning)
	}
	return inForce, inForce.Validate(func() error {
		_, err := c.config(env)
		return err
	})
}

func (f *operatorFlags) logger(env *environment) *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(f.LogLevel)) // it is one of the flag's choices
	options := &slog.HandlerOptions{Level: level}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(env.stderr, options))
	}
	return slog.New(slog.NewTextHandler(env.stderr, options))
}

func (f *operatorFlags) operate(config *server.Config) error {
	config.MaxSessions, config.SessionIdle, config.OperatorKey = f.MaxSessions, f.SessionIdle, f.OperatorKey
	for _, text := range f.TokenKey {
		key, err := ticket.ParseKey(text)
		if err != nil {
			return usageError{fmt.Errorf("token-key: %w", err)}
		}
		config.TokenKeys = append(config.TokenKeys, key)
	}
	return nil
}
