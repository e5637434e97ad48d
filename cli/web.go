package cli

import (
	"errors"
	"fmt"

	"github.com/retick/retick/internal/web/wasm"
	"github.com/retick/retick/server"
)

// webFlags are those of serve that concern browsers.
type webFlags struct {
	Origins      []string `placeholder:"URL" help:"Origins of other sites' pages that may use this server, such as https://games.example."`
	HTTPS        string   `name:"https" placeholder:"HOST:PORT" help:"Also serve HTTPS at this address. Needs --cert-file and --key-file."`
	CertFile     string   `placeholder:"FILE" help:"Certificate chain in PEM, for HTTPS and WebTransport. Without one, WebTransport signs its own."`
	KeyFile      string   `placeholder:"FILE" help:"The certificate's private key in PEM."`
	WebTransport string   `name:"webtransport" placeholder:"HOST:PORT" help:"UDP address for browsers, or off. By default it is that of HTTPS, or else of HTTP."`
}

func (f *webFlags) applyTo(config *server.Config, app App) {
	config.Web, config.Origins, config.WebTransport = app.Web, f.Origins, f.WebTransport
	config.HTTPS, config.CertFile, config.KeyFile = f.HTTPS, f.CertFile, f.KeyFile
}

func announcePage(env *environment, host *server.Server) {
	if env.app.Web.Page != nil {
		_, _ = fmt.Fprintf(env.stdout, "Play in a browser at %s/\n", host.URL())
	}
}

type wasmCommand struct {
	Dir string `arg:"" help:"Folder to write client.wasm.gz and wasm_exec.js to."`
}

func (c *wasmCommand) Run(env *environment) error {
	if env.app.Web.Main == "" {
		return errors.New("this game has no browser client; set cli.App.Web.Main to the package that calls client.Main")
	}
	built, err := wasm.Build(env.ctx, wasm.SourceOf(env.app.Web.Main, env.app.Setup))
	if err != nil {
		return fmt.Errorf("cannot build the browser client: %w", err)
	}
	if err := built.Write(c.Dir); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(env.stdout, "Wrote the browser client to %s: %d bytes, compressed.\n", c.Dir, len(built.Module))
	return nil
}
