package server

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
	"time"
)

const maxProfileSeconds = 60

// A profiler answers go tool pprof. Importing net/http/pprof would put its routes, unguarded, on the default
// mux of every program that embeds a server, and one of them shows the command line with its keys.
type profiler struct {
	// stopping cuts a timed profile short.
	stopping context.Context
}

func (p profiler) serve(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	switch profile := pprof.Lookup(name); {
	case name == "":
		listProfiles(w)
	case name == "profile":
		p.serveTimed(w, r, "30", pprof.StartCPUProfile, pprof.StopCPUProfile)
	case name == "trace":
		p.serveTimed(w, r, "1", trace.Start, trace.Stop)
	case profile == nil:
		refuse(w, http.StatusNotFound, "no profile", "there is no such profile; GET /debug/pprof/ lists them")
	default:
		debug, _ := strconv.Atoi(r.URL.Query().Get("debug")) // anything but a number means the binary form
		setContentType(w, "application/octet-stream")
		if debug != 0 {
			setContentType(w, "text/plain; charset=utf-8")
		}
		_ = profile.WriteTo(w, debug) // only the write can fail, and then nobody is listening
	}
}

func listProfiles(w http.ResponseWriter) {
	setContentType(w, "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, "profile?seconds=30\ntrace?seconds=1\n")
	for _, profile := range pprof.Profiles() {
		_, _ = fmt.Fprintln(w, profile.Name())
	}
}

func (p profiler) serveTimed(w http.ResponseWriter, r *http.Request, usual string, start func(io.Writer) error, stop func()) {
	seconds, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("seconds"), usual))
	if err != nil || seconds < 1 || seconds > maxProfileSeconds {
		refuse(w, http.StatusBadRequest, "bad request", "seconds must be a whole number from 1 to %d", maxProfileSeconds)
		return
	}
	length := time.Duration(seconds) * time.Second
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(length + writeTimeout))
	setContentType(w, "application/octet-stream")
	if err := start(w); err != nil {
		refuse(w, http.StatusConflict, "busy", "%v", err)
		return
	}
	defer stop()
	select {
	case <-time.After(length):
	case <-r.Context().Done():
	case <-p.stopping.Done():
	}
}
