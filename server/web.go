package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"github.com/retick/retick/internal/transport/browser"
	"github.com/retick/retick/internal/web/page"
	"github.com/retick/retick/internal/web/wasm"
)

// Web is what a game needs to be played in a browser. docs/drawing/browser.md has the whole story.
type Web struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	// Page is served at /. It holds index.html, at its root or in a lone folder as go:embed leaves it. The
	// page imports /retick/retick.js. It may be nil if the page is hosted elsewhere; see Config.Origins.
	Page fs.FS
	// Main is the main package that calls client.Main: an import path, or a path such as "./wasm" from the
	// root of the module that holds Setup. The server builds it with the go command when a browser first
	// asks, and caches the result.
	Main string
	// Built, if set, is served in place of building Main, for a program that must run without Go. It holds
	// the files that the cli's wasm command writes, at its root or in a lone folder.
	Built fs.FS
	// ExplainShots lets a page fetch the server's account of its own player's shots. That says where the
	// bodies near each shot are now, so leave it off if weapons can hit what a player may not see.
	ExplainShots bool
}

func (w Web) enabled() bool { return w.Main != "" || w.Built != nil }

func (c Config) validateWeb() error {
	switch {
	case c.Web.Page != nil && !c.Web.enabled():
		return errors.New(`server.Web has a Page but no Main; set it to the package that calls client.Main, as in "./wasm"`)
	case (c.CertFile == "") != (c.KeyFile == ""):
		return errors.New("a certificate and its key go together; give both files")
	case c.HTTPS != "" && c.CertFile == "":
		return errors.New("HTTPS needs a certificate and its key; give both files")
	case slices.ContainsFunc(c.TrustedProxies, func(network netip.Prefix) bool { return !network.IsValid() }):
		return errors.New(`a trusted proxy is not a network; make each as in netip.MustParsePrefix("10.0.0.0/8")`)
	}
	_, err := browser.NewOrigins(c.Origins)
	if err == nil && c.HTTPS != "" {
		err = checkAddr("HTTPS", c.HTTPS)
	}
	if err == nil && c.WebTransport != "" && c.WebTransport != webTransportOff {
		err = checkAddr("WebTransport", c.WebTransport)
	}
	return err
}

func (c Config) loadClient(ctx context.Context) (wasm.Client, error) {
	if c.Web.Built != nil {
		return wasm.Read(c.Web.Built)
	}
	return wasm.Build(ctx, wasm.SourceOf(c.Web.Main, c.Setup))
}

// A site is what browsers load from a server, and what they trust it by.
type site struct {
	origins     *browser.Origins
	certificate browser.Certificate
	client      *page.Client
	// page may be nil.
	page *page.Files
}

func newSite(c *Config) (s *site, err error) {
	s = &site{client: page.NewClient(c.loadClient, c.Logger), certificate: &browser.SelfSigned{}}
	s.origins, err = browser.NewOrigins(c.Origins)
	if err == nil && c.CertFile != "" {
		s.certificate, err = browser.LoadFiles(c.CertFile, c.KeyFile)
	}
	if err == nil && c.Web.Page != nil {
		s.page, err = page.NewFiles(c.Web.Page)
	}
	return s, err
}

func (s *site) servePage(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/" {
		_ = s.client.Await(r.Context(), 0) // to start the build while the player reads the page
	}
	s.page.ServeHTTP(w, r)
}

// statusPatience is how long a question about the build waits for news.
const statusPatience = time.Second

func (s *site) serveStatus(w http.ResponseWriter, r *http.Request) {
	state, message := "ready", ""
	switch err := s.client.Await(r.Context(), statusPatience); {
	case errors.Is(err, page.ErrBuilding):
		state, message = "building", "The server is building the browser client. That takes up to a minute, once."
	case err != nil:
		state, message = "failed", adviseOnBuild(err, isLocal(r))
	}
	writeJSON(w, http.StatusOK, map[string]string{"state": state, "message": message})
}

// adviseOnBuild gives the compiler's words, which show paths and code, only to the server's own machine.
func adviseOnBuild(err error, local bool) string {
	const rest = "and reload this page; or run a release build, which has the client inside. Clients on UDP can play meanwhile."
	switch {
	case errors.Is(err, wasm.ErrNoToolchain):
		return "The server cannot build the browser client, since it cannot find Go. Install Go on its machine, restart it " + rest
	case local:
		return fmt.Sprintf("The server cannot build the browser client. Mend the cause below, or start the server in the game's source folder, %s\n\n%v", rest, err)
	}
	return "The server cannot build the browser client, and its log says why. Mend that, or start the server in the game's source folder, " + rest
}
