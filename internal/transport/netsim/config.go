package netsim

import (
	"cmp"
	"fmt"
	"math"
	"time"
)

const (
	// DefaultQueue is the Queue that a zero value means.
	DefaultQueue = 200 * time.Millisecond
	// maxDelay keeps sums of delays far from overflowing.
	maxDelay = time.Hour
	// minRate does that for the time that a datagram takes to send.
	minRate = 1000
)

// Config describes a link. The zero value is a perfect one. Shares run from 0 to 1 and apply to
// each direction on its own.
type Config struct {
	RTT time.Duration
	// Jitter moves each datagram's delay evenly by up to this much either way, but not below zero.
	Jitter time.Duration
	// Loss is the share of datagrams that never arrive.
	Loss float64
	// Duplicate is the share of surviving datagrams that arrive twice.
	Duplicate float64
	// Reorder is the share of datagrams held back by 20 to 80 ms, to land behind later ones.
	Reorder float64
	// Burst is the mean length of a run of losses, at the same overall Loss. With 0 or 1, losses
	// are independent.
	Burst float64
	// UpShare is the part of the RTT spent going up. Zero means a half.
	UpShare float64
	Outages []Outage
	// DownRate and UpRate are in bits a second, with IP and UDP headers counted. Zero means no limit.
	DownRate, UpRate int
	// Queue is how long a datagram may wait for its turn at that rate. One that would wait longer is dropped.
	Queue time.Duration
	// MTU is the largest UDP payload that gets through. Zero means any.
	MTU int
}

// Outage is a time during which everything sent, either way, is lost.
type Outage struct {
	Start, Length time.Duration
}

// Validate names the first setting that makes no sense.
func (c Config) Validate() error {
	return cmp.Or(
		checkDelay("rtt", c.RTT),
		checkDelay("jitter", c.Jitter),
		checkShare("loss", c.Loss),
		checkShare("duplicate", c.Duplicate),
		checkShare("reorder", c.Reorder),
		checkShare("up-share", c.UpShare),
		checkRate("down-rate", c.DownRate),
		checkRate("up-rate", c.UpRate),
		checkDelay("queue", c.Queue),
		c.checkMTU(),
		c.checkBurst(),
		c.checkOutages(),
	)
}

func checkDelay(name string, d time.Duration) error {
	if d < 0 || d > maxDelay {
		return fmt.Errorf("%s is %v, and must be from 0s to %v", name, d, maxDelay)
	}
	return nil
}

func checkShare(name string, share float64) error {
	if math.IsNaN(share) || share < 0 || share > 1 {
		return fmt.Errorf("%s is %.4g%%, and must be from 0%% to 100%%", name, 100*share)
	}
	return nil
}

func checkRate(name string, bits int) error {
	if bits != 0 && bits < minRate {
		return fmt.Errorf("%s is %d bits a second, and must be at least %d, or 0 for no limit", name, bits, minRate)
	}
	return nil
}

func (c Config) checkMTU() error {
	if c.MTU < 0 {
		return fmt.Errorf("mtu is %d, and must be a number of bytes, or 0 for no limit", c.MTU)
	}
	return nil
}

func (c Config) checkBurst() error {
	if math.IsNaN(c.Burst) || math.IsInf(c.Burst, 0) || c.Burst != 0 && c.Burst < 1 {
		return fmt.Errorf("burst is %g, and must be at least 1 packet, or 0 for independent losses", c.Burst)
	}
	// Runs of losses are at least one delivery apart, which caps the loss.
	if most := c.Burst / (c.Burst + 1); c.Burst > 1 && c.Loss < 1 && c.Loss > most {
		return fmt.Errorf("bursts of %g packets allow a loss of at most %.4g%%: raise burst or lower loss", c.Burst, 100*most)
	}
	return nil
}

func (c Config) checkOutages() error {
	for _, o := range c.Outages {
		if o.Start < 0 || o.Length <= 0 {
			return fmt.Errorf("outage %v+%v must start at 0s or later and last longer than 0s", o.Start, o.Length)
		}
	}
	return nil
}

func (c *Config) inOutage(now time.Duration) bool {
	for _, o := range c.Outages {
		if now >= o.Start && now-o.Start < o.Length {
			return true
		}
	}
	return false
}

// lossChance is a two-state Markov chain: a run of losses ends with chance 1/Burst, and starts just
// often enough to keep the overall share at Loss.
func (c *Config) lossChance(afterLoss bool) float64 {
	switch {
	case c.Burst <= 1 || c.Loss <= 0 || c.Loss >= 1:
		return c.Loss
	case afterLoss:
		return 1 - 1/c.Burst
	}
	return c.Loss / (c.Burst * (1 - c.Loss))
}
