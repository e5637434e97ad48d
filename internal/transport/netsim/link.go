package netsim

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"
)

// Link is the two directions between a client and a server. Different goroutines may use the two
// pipes, but Set needs both to itself.
type Link struct {
	Up, Down *Pipe
}

// NewLink returns an empty link. The config should have passed [Config.Validate].
func NewLink(config Config, seed uint64) *Link {
	// Each pipe draws its own numbers, so that traffic one way does not change the fate of the other.
	seeds := rand.NewPCG(seed, 0x6e657473696d)
	l := &Link{Up: &Pipe{}, Down: &Pipe{}}
	l.Up.random.Seed(seeds.Uint64(), seeds.Uint64())
	l.Down.random.Seed(seeds.Uint64(), seeds.Uint64())
	l.Set(config)
	return l
}

// Narrowed is the pipe whose queue is worth watching: the way down, unless only the way up has a rate.
func (l *Link) Narrowed() *Pipe {
	if l.Down.rate == 0 && l.Up.rate > 0 {
		return l.Up
	}
	return l.Down
}

// Set changes the link for datagrams sent from now on.
func (l *Link) Set(config Config) {
	config.Outages = slices.Clone(config.Outages)
	up := time.Duration(float64(config.RTT) * cmp.Or(config.UpShare, 0.5))
	l.Up.config, l.Up.delay = config, up
	l.Down.config, l.Down.delay = config, config.RTT-up
	l.Up.rate, l.Down.rate = config.UpRate, config.DownRate
}
