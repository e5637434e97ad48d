package fleet

import (
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
)

const (
	// sightingLife is about a match. In an outage, a name that was found elsewhere so lately is not started again.
	sightingLife = 10 * time.Minute
	maxSightings = 4096
	// maxAddress bounds a server's address or URL, in bytes.
	maxAddress = 512
)

// names is what this server knows of who owns which.
type names struct {
	// turn is held to release names, and shared to take one and start its session. A name is so never released
	// between the two.
	turn sync.RWMutex

	mu sync.Mutex
	// held may be this server's in Redis. Disputed ones run here, but another server owns them.
	held, disputed map[string]bool
	// sightings are where other servers' sessions were last found.
	sightings map[string]sighting
}

func (n *names) hold(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.held[name] = true
}

func (n *names) isDisputed(name string) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.disputed[name]
}

func (n *names) ended(load extension.Load) (ended []string) {
	hosted := hostedNames(load)
	n.mu.Lock()
	defer n.mu.Unlock()
	for name := range n.held {
		if _, runs := slices.BinarySearch(hosted, name); !runs {
			ended = append(ended, name)
		}
	}
	return ended
}

type sighting struct {
	url string
	at  time.Time
}

func (s sighting) stale() bool { return time.Since(s.at) > sightingLife }

func (n *names) sight(name, at string) {
	if u, err := url.Parse(at); err != nil || u.Scheme != "http" && u.Scheme != "https" || len(at) > maxAddress {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.sightings) >= maxSightings {
		maps.DeleteFunc(n.sightings, func(_ string, s sighting) bool { return s.stale() })
	}
	if _, known := n.sightings[name]; known || len(n.sightings) < maxSightings {
		n.sightings[name] = sighting{at, time.Now()}
	}
}

func (n *names) lastSighting(name string) (url string, ok bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	s, ok := n.sightings[name]
	return s.url, ok && !s.stale()
}

func (n *names) forget(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.sightings, name)
}
