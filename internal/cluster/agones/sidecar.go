package agones

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
)

const (
	callTimeout = 2 * time.Second
	// maxAnswer is far above a GameServer, whose annotations Kubernetes limits to 256 KiB.
	maxAnswer = 2 << 20
	// counterName is the counter that the Fleet declares for players.
	counterName = "players"
)

// A sidecar is the REST API of the SDK server in the same pod, as sdk.swagger.json and beta.swagger.json give it.
type sidecar struct {
	root string
	// client has a transport of its own, so that it uses no proxy.
	client http.Client
}

// status is the part of a GameServer that a server needs.
type status struct {
	State   string `json:"state"`
	Address string `json:"address"`
	Ports   []struct {
		Name string `json:"name"`
		Port uint16 `json:"port"`
	} `json:"ports"`
	Counters map[string]struct {
		// Capacity is a string, as are all of the API's 64-bit numbers.
		Capacity json.Number `json:"capacity"`
	} `json:"counters"`
}

func (s *sidecar) call(ctx context.Context, method, path, body string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, s.root+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s gave status %d: %.200q", method, path, response.StatusCode, answer)
	}
	return answer, err
}

// signal makes one of the calls that have nothing to say but their name.
func (s *sidecar) signal(ctx context.Context, path string) error {
	_, err := s.call(ctx, http.MethodPost, path, "{}")
	return err
}

func (s *sidecar) status(ctx context.Context) (*status, error) {
	answer, err := s.call(ctx, http.MethodGet, "/gameserver", "")
	if err != nil {
		return nil, err
	}
	var gameServer struct {
		Status status `json:"status"`
	}
	if err := json.Unmarshal(answer, &gameServer); err != nil {
		return nil, fmt.Errorf("GET /gameserver gave no GameServer: %w", err)
	}
	return &gameServer.Status, nil
}

func (s *sidecar) setPlayers(ctx context.Context, count int64) error {
	_, err := s.call(ctx, http.MethodPatch, "/v1beta1/counters/"+counterName, fmt.Sprintf(`{"count": "%d"}`, count))
	return err
}

// public takes the ports named https, http and webtransport for those, and for the game the one named default, or
// else the first other. If a secure server has no port named https, the one named http must lead to its HTTPS.
func (s *status) public(secure bool) (public extension.Public) {
	var httpsAddr, httpAddr string
	for _, port := range s.Ports {
		switch addr := net.JoinHostPort(s.Address, strconv.Itoa(int(port.Port))); {
		case s.Address == "" || port.Port == 0:
		case port.Name == "https":
			httpsAddr = addr
		case port.Name == "http":
			httpAddr = addr
		case port.Name == "webtransport":
			public.WebTransport = addr
		case port.Name == "default" || public.UDP == "":
			public.UDP = addr
		}
	}
	switch {
	case httpsAddr != "" || httpAddr != "" && secure:
		public.URL = "https://" + cmp.Or(httpsAddr, httpAddr)
	case httpAddr != "":
		public.URL = "http://" + httpAddr
	}
	return public
}

// fit keeps a count within the counter's capacity, beyond which the sidecar refuses it.
func (s *status) fit(players int64) int64 {
	if capacity, err := s.Counters[counterName].Capacity.Int64(); err == nil {
		return min(players, capacity)
	}
	return players
}
