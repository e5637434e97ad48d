package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
)

// An App is a game, as the commands need to know it.
type App struct {
	// Name is the program's, for help and error messages. Empty means the name of its file.
	Name string
	// Version is the game's. A server refuses a client with another.
	Version string
	// Setup declares the game. It is required.
	Setup func(*netsys.Game)
	// Bot plays it. Without one, bots join and stand still.
	Bot client.Bot
	// MaxPlayers is the game's own default for serve's --max-players, and for the benchmarks' --players. It also
	// caps the default of bots' --players. Zero means 64.
	MaxPlayers int
	// TickRate is the game's own default for --tick-rate, from 1 to 128. Zero means 20.
	TickRate int
	// SnapshotEvery is the game's own default for --snapshot-every, from 1 to the tick rate. Zero means 1. A lower
	// --tick-rate lowers it in proportion.
	SnapshotEvery int
	// OnResult receives, in serve, each session that the game ends; see server.Config.
	OnResult func(context.Context, server.SessionResult) error
	// Start, if set, is what serve calls in place of server.Start, and no other command calls it. It is the place to open a
	// database, add Handlers to the config, and keep the running server. The context ends when serve is told to stop,
	// which is before the last handlers run. Serve stops the server.
	Start func(context.Context, server.Config) (*server.Server, error)
	// Web makes it playable in a browser.
	Web server.Web
}

// Main runs the command that the program's arguments name, and exits. An interrupt or SIGTERM stops the
// command cleanly, and a second one stops the program at once. After SIGTERM, serve first lets matches finish.
func Main(app App) {
	app.Name = cmp.Or(app.Name, strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"))
	ctx, _ := untilSignal(context.Background())
	os.Exit(run(ctx, app, os.Args[1:], os.Stdout, os.Stderr))
}

// engineName is that of the engine's own program, which alone has the command new.
const engineName = "retick"

// commands is the root of the command line.
type commands struct {
	Version versionFlag `help:"Print the versions of the engine, the game and the protocol."`

	Serve    serveCommand    `cmd:"" help:"Host the game."`
	Bots     botsCommand     `cmd:"" help:"Play on a server with real clients over UDP, and report how they fared."`
	Bench    benchCommand    `cmd:"" help:"Measure the engine with this game."`
	Wasm     wasmCommand     `cmd:"" help:"Build the browser client into a folder, for a release to embed."`
	Library  libraryCommand  `cmd:"" help:"Build the game's client as a shared library with its C header, for other engines."`
	Bindings bindingsCommand `cmd:"" help:"Write the game's types for C, C# or TypeScript."`
	Replay   replayCommand   `cmd:"" help:"Read a recording, or check that it replays."`
	Shots    shotsCommand    `cmd:"" help:"List a recording's shots, or explain and draw one."`
	Inspect  inspectCommand  `cmd:"" help:"Look through a recording in a browser."`
	Schema   schemaCommand   `cmd:"" help:"Print what the game sends, and its hash."`
	Level    levelCommand    `cmd:"" help:"Check a glTF level as a game would read it, or draw it."`
}

// environment is what kong passes to each command's Run.
type environment struct {
	ctx            context.Context
	app            App
	stdout, stderr io.Writer
	log            *slog.Logger
}

func (e *environment) printJSON(v any) error {
	encoder := json.NewEncoder(e.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// The exit statuses.
const (
	exitOK = iota
	exitFailed
	exitUsage
)

// usageError marks a fault in what the user typed or supplied, as opposed to a run that failed.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func run(ctx context.Context, app App, args []string, stdout, stderr io.Writer) int {
	app.Name = cmp.Or(app.Name, engineName)
	env := &environment{ctx: ctx, app: app, stdout: stdout, stderr: stderr, log: slog.New(slog.NewTextHandler(stderr, nil))}
	env.app.Bot = env.withHints(app.Bot)
	err := env.execute(args)
	if err == nil {
		return exitOK
	}
	_, _ = fmt.Fprintf(stderr, "%s: %v\n", app.Name, err)
	if _, ok := errors.AsType[usageError](err); ok {
		return exitUsage
	}
	return exitFailed
}

func (e *environment) execute(args []string) (err error) {
	defer catchMistake(&err)
	if err := e.app.validate(); err != nil {
		return err
	}
	// Kong exits after it prints help or the version. Here it parses on instead, and what it then finds is ignored.
	helped := false
	parser, err := e.parser(func(int) { helped = true })
	if err != nil {
		return err
	}
	command, err := parser.Parse(args)
	switch {
	case helped:
		return nil
	case err != nil:
		return usagef("%w (see %s --help)", err, e.app.Name)
	}
	return command.Run()
}

// catchMistake spares the user a stack trace where a benchmark, which runs the game on this goroutine, meets a
// mistake whose message already says what to do.
func catchMistake(err *error) {
	switch cause := recover().(type) {
	case nil:
	case game.Mistake:
		*err = cause
	default:
		panic(cause)
	}
}

func (e *environment) parser(exit func(status int)) (*kong.Kong, error) {
	options := []kong.Option{
		kong.Name(e.app.Name), kong.Writers(e.stdout, e.stderr), kong.Exit(exit), kong.Bind(e), e.app.flagDefaults(),
		kong.Help(printHelp), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.WithHyphenPrefixedParameters(true), // so that "--loss -5%" is told its range
	}
	if e.app.Name == engineName {
		options = append(options, kong.DynamicCommand("new", "Start a game of your own, in a module of its own.", "", &newCommand{}))
	}
	return kong.New(&commands{}, options...)
}
