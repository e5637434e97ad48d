package fleet

import (
	"maps"
	"net/url"
	"time"
)

const (
	// sightingLife is about a match. In an outage, a name that was found elsewhere so lately is not started again.
	sightingLife = 10 * time.Minute
	maxSightings = 4096
	// maxAddress bounds a server's address or URL, in bytes.
	maxAddress = 512
)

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
