package agonestest

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Address is the node's. Nothing is ever sent to it.
const Address = "node-1.invalid"

// A GameServer is what the fake sidecar knows.
type GameServer struct {
	State string
	// Players and Capacity are the counter's. With no capacity there is no counter.
	Players, Capacity int64
	// Ports are the names of the node's ports, which are numbered from 7001.
	Ports []string
	// Calls counts them by their path, those that failed too.
	Calls map[string]int
	// Absent drops each connection. Deaf takes calls that then have no effect.
	Absent, Deaf bool
}

// A Sidecar listens on loopback until the test ends.
type Sidecar struct {
	// Port is for AGONES_SDK_HTTP_PORT.
	Port string
	// probes stands for the pod's port 8080.
	probes string
	t      *testing.T
	mu     sync.Mutex
	game   GameServer
}

// Start returns the sidecar of a GameServer that is scheduled, and has a counter for 1,000 players.
func Start(t *testing.T) *Sidecar {
	s := &Sidecar{t: t, game: GameServer{State: "Scheduled", Capacity: 1000, Ports: []string{"http", "webtransport", "default"}, Calls: map[string]int{}}}
	mux := http.NewServeMux()
	for path, state := range map[string]string{"/ready": "Ready", "/allocate": "Allocated", "/shutdown": "Shutdown", "/health": ""} {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) { s.signal(w, r, state) })
	}
	mux.HandleFunc("GET /gameserver", s.describe)
	mux.HandleFunc("PATCH /v1beta1/counters/{name}", s.count)
	mux.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the sidecar has no %s %s", r.Method, r.URL) })
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Change(func(g *GameServer) {
			if g.Calls[r.URL.Path]++; g.Absent {
				panic(http.ErrAbortHandler)
			}
			mux.ServeHTTP(w, r)
		})
	}))
	t.Cleanup(listening.Close)
	root, _ := url.Parse(listening.URL)
	s.Port = root.Port()
	probes := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(probes.Close)
	s.probes = probes.Listener.Addr().String()
	return s
}

// Loopback returns the address that stands for one of the pod's TCP ports, so that a test needs no fixed port of
// its machine. It is in use if the real sidecar holds that port: 8080 for its probes, and 9357 and 9358 for the SDK.
func (s *Sidecar) Loopback(podPort string) string {
	s.t.Helper()
	if podPort == "8080" || podPort == "9357" || podPort == "9358" {
		return s.probes
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s.t, err)
	require.NoError(s.t, free.Close())
	return free.Addr().String()
}

// Change lets a test be the cluster, or read it.
func (s *Sidecar) Change(change func(*GameServer)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.game)
}

// Calls is how often a path has been called.
func (s *Sidecar) Calls(path string) (n int) {
	s.Change(func(g *GameServer) { n = g.Calls[path] })
	return n
}

// Until waits for a condition.
func (s *Sidecar) Until(what string, holds func(*GameServer) bool) {
	s.t.Helper()
	require.Eventually(s.t, func() (held bool) {
		s.Change(func(g *GameServer) { held = holds(g) })
		return held
	}, 30*time.Second, 5*time.Millisecond, "gave up waiting until "+what)
}

func (s *Sidecar) read(r *http.Request, into any) bool {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return false // the caller has hung up
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	return assert.Equal(s.t, "application/json", r.Header.Get("Content-Type")) && assert.NoError(s.t, decoder.Decode(into))
}

func (s *Sidecar) signal(w http.ResponseWriter, r *http.Request, state string) {
	if s.read(r, &struct{}{}) && state != "" && !s.game.Deaf && s.game.State != "Shutdown" {
		s.game.State = state
	}
	_, _ = io.WriteString(w, "{}")
}

type object = map[string]any

func (g *GameServer) counter() object {
	return object{"count": strconv.FormatInt(g.Players, 10), "capacity": strconv.FormatInt(g.Capacity, 10)}
}

// describe withholds the address until the server is ready, which is all that the guide promises.
func (s *Sidecar) describe(w http.ResponseWriter, _ *http.Request) {
	status := object{"state": s.game.State}
	if s.game.State != "Scheduled" {
		status["address"], status["addresses"] = Address, []object{{"type": "ExternalDNS", "address": Address}}
		var ports []object
		for i, name := range s.game.Ports {
			ports = append(ports, object{"name": name, "port": 7001 + i})
		}
		status["ports"] = ports
	}
	if s.game.Capacity > 0 {
		status["counters"] = object{"players": s.game.counter()}
	}
	_ = json.NewEncoder(w).Encode(object{"object_meta": object{"name": "retick-1", "generation": "1"}, "spec": object{}, "status": status})
}

func (s *Sidecar) count(w http.ResponseWriter, r *http.Request) {
	var update struct {
		Count int64 `json:"count,string"`
	}
	switch {
	case !s.read(r, &update):
	case r.PathValue("name") != "players" || s.game.Capacity == 0:
		http.Error(w, `{"code": 5, "message": "counter not found"}`, http.StatusNotFound)
	case update.Count < 0 || update.Count > s.game.Capacity:
		http.Error(w, `{"code": 11, "message": "out of range"}`, http.StatusBadRequest)
	default:
		s.game.Players = update.Count
		_ = json.NewEncoder(w).Encode(s.game.counter())
	}
}
