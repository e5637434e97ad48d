package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/retick/retick/internal/transport/browser"
	"github.com/retick/retick/internal/web/inspector"
)

type inspectCommand struct {
	File string `arg:"" help:"A recording, as --record writes."`
	HTTP string `name:"http" default:"127.0.0.1:0" placeholder:"ADDR" help:"Loopback address for the page. By default it takes a free port."`
}

func (c *inspectCommand) Run(env *environment) error {
	host, port, _ := net.SplitHostPort(c.HTTP)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || !browser.IsLocalhost(host) {
		return usagef("--http must be a loopback HOST:PORT, such as 127.0.0.1:8081, since the page shows everything and asks for no key; %q is not", c.HTTP)
	}
	recordings, err := inspector.File(c.File)
	if err != nil {
		return usageError{err}
	}
	listener, err := net.Listen("tcp", c.HTTP)
	if err != nil {
		return fmt.Errorf("cannot serve the page; choose another --http: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", http.RedirectHandler(inspector.Path+"/", http.StatusFound))
	mux.Handle("/", inspector.New(inspector.Config{Recordings: recordings}))
	server := &http.Server{
		Handler: thisMachineOnly(mux), MaxHeaderBytes: 16 << 10,
		ReadTimeout: 10 * time.Second, WriteTimeout: 20 * time.Second, IdleTimeout: 30 * time.Second,
	}
	defer context.AfterFunc(env.ctx, func() { _ = server.Close() })() // nothing is being written
	_, _ = fmt.Fprintf(env.stdout, "Open http://%s%s/ in a browser. Ctrl-C stops.\n", listener.Addr(), inspector.Path)
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// thisMachineOnly refuses what a loopback listener still hears: the pages of other sites, and above all one
// whose own name has been pointed at 127.0.0.1. A link from elsewhere may be followed.
func thisMachineOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site := r.Header.Get("Sec-Fetch-Site")
		foreign := (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
		if foreign || !browser.IsLocalhost((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "this is served only at localhost, and not to the pages of other sites", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
