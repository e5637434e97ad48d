package inspector

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"net/http"
	"path"
	"time"
)

// Path is where the handler expects to be mounted, both as it is and with a slash after it.
const Path = "/inspect"

const (
	// patience bounds a request. It covers a few turns at the slowest tick rate.
	patience = 5 * time.Second
	// maxRequests bounds those that are being answered at once, and so the memory in answers.
	maxRequests = 32

	pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
	// An SVG opened by itself is a page, and a shot's holds players' text.
	shotPolicy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
)

//go:embed page
var page embed.FS

// Config says what there is to inspect. Either field may be nil.
type Config struct {
	// Sessions returns those that are running, in the order in which they are offered.
	Sessions   func() []Session
	Recordings *Recordings
}

type handler struct {
	Config
	routes   *http.ServeMux
	requests chan struct{}
	ended    endedSessions
	plans    plans
}

// An answer is a whole body. It is made before any of it is sent, so a slow reader holds up no source.
type answer struct {
	contentType string
	body        []byte
}

const svgType = "image/svg+xml"

// New returns the page and its routes.
func New(config Config) http.Handler {
	if config.Sessions == nil {
		config.Sessions = func() []Session { return nil }
	}
	h := &handler{Config: config, routes: http.NewServeMux(), requests: make(chan struct{}, maxRequests)}
	const api = "GET " + Path + "/api/{kind}/{name}"
	h.routes.HandleFunc("GET "+Path+"/{$}", h.serve(pageFile))
	h.routes.HandleFunc("GET "+Path+"/{file}", h.serve(pageFile))
	h.routes.HandleFunc("GET "+Path+"/api/sources", h.serve(h.sources))
	h.routes.HandleFunc(api, h.serve(h.withSource(true, answerOverview)))
	h.routes.HandleFunc(api+"/level", h.serve(h.level))
	h.routes.HandleFunc(api+"/picture", h.serve(h.withSource(false, answerPicture)))
	h.routes.HandleFunc(api+"/players", h.serve(h.withSource(false, answerPlayers)))
	h.routes.HandleFunc(api+"/shots", h.serve(h.withSource(false, answerShots)))
	h.routes.HandleFunc(api+"/shot.svg", h.serve(h.withSource(false, answerShot)))
	return h.routes
}

func (h *handler) serve(route func(*http.Request) (answer, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case h.requests <- struct{}{}:
			defer func() { <-h.requests }()
		default:
			fail(w, busy())
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		if a, err := route(r.WithContext(ctx)); err != nil {
			fail(w, err)
		} else {
			a.send(w, http.StatusOK)
		}
	}
}

func (a answer) send(w http.ResponseWriter, status int) {
	header := w.Header()
	header.Set("Content-Type", a.contentType)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Content-Security-Policy", pagePolicy)
	if a.contentType == svgType {
		header.Set("Content-Security-Policy", shotPolicy)
	}
	w.WriteHeader(status)
	_, _ = w.Write(a.body) // if it fails, nobody is listening
}

func fail(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if r, ok := errors.AsType[refusal](err); ok {
		status = r.status
	}
	a, _ := asJSON(map[string]string{"error": err.Error()}) // strings always can be
	a.send(w, status)
}

func asJSON(v any) (answer, error) {
	body, err := json.Marshal(v)
	return answer{"application/json", body}, err
}

// pageFile names the types itself, since the system's table has been known to call a script plain text.
func pageFile(r *http.Request) (answer, error) {
	name := r.PathValue("file")
	if name == "" {
		name = "index.html"
	}
	body, err := page.ReadFile("page/" + name)
	if err != nil {
		return answer{}, refusef(http.StatusNotFound, "the inspector has no such file")
	}
	types := map[string]string{".html": "text/html; charset=utf-8", ".css": "text/css", ".js": "text/javascript", ".svg": svgType}
	return answer{types[path.Ext(name)], body}, nil
}

func (h *handler) sources(*http.Request) (answer, error) {
	return asJSON(struct {
		Sessions   []offeredSession `json:"sessions"`
		Recordings []listed         `json:"recordings"`
	}{h.sessions(), h.Recordings.list()})
}

// withSource finds what a route's path names. See Recordings.use for fresh.
func (h *handler) withSource(fresh bool, route func(context.Context, source, query) (answer, error)) func(*http.Request) (answer, error) {
	return func(r *http.Request) (a answer, err error) {
		q, err := parseQuery(r.URL.Query())
		if err != nil {
			return a, err
		}
		ctx, kind, name := r.Context(), r.PathValue("kind"), r.PathValue("name")
		if kind == "recordings" {
			err = h.Recordings.use(ctx, name, fresh, func(s source) (err error) {
				a, err = route(ctx, s, q)
				return err
			})
			return a, err
		}
		if kind != "sessions" {
			return a, refusef(http.StatusNotFound, "the inspector shows only sessions and recordings")
		}
		s, err := h.session(name)
		if err != nil {
			return a, err
		}
		return route(ctx, s, q)
	}
}

func answerOverview(_ context.Context, s source, q query) (answer, error) {
	return asJSON(s.overview(q.level))
}

func answerPicture(ctx context.Context, s source, q query) (answer, error) {
	p, err := s.picture(ctx, q)
	if err != nil {
		return answer{}, err
	}
	body, err := p.encode()
	return answer{"application/octet-stream", body}, err
}

func answerPlayers(_ context.Context, s source, q query) (answer, error) {
	return asJSON(s.players().search(q.name))
}
