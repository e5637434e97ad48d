package cli

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"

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

	TrustedProxies []network `placeholder:"CIDR" help:"Proxies whose X-Forwarded-For header says where a browser is, such as 10.0.0.0/8."`
}

// A network is written in CIDR notation, or as one address.
type network struct{ netip.Prefix }

func (n *network) UnmarshalText(text []byte) (err error) {
	written := strings.TrimSpace(string(text))
	if addr, err := netip.ParseAddr(written); err == nil {
		n.Prefix = netip.PrefixFrom(addr, addr.BitLen())
		return nil
	}
	if n.Prefix, err = netip.ParsePrefix(written); err != nil {
		return fmt.Errorf("%.60q is not a network such as 10.0.0.0/8, or an address", written)
	}
	return nil
}

func (f *webFlags) applyTo(config *server.Config, app App) {
	config.Web, config.Origins, config.WebTransport = app.Web, f.Origins, f.WebTransport
	config.HTTPS, config.CertFile, config.KeyFile = f.HTTPS, f.CertFile, f.KeyFile
	for _, proxy := range f.TrustedProxies {
		config.TrustedProxies = append(config.TrustedProxies, proxy.Prefix)
	}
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
