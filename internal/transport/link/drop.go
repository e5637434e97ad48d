package link

import (
	"fmt"
	"sync/atomic"
)

// Drop says why a datagram was discarded.
type Drop uint8

// The causes of a drop.
const (
	DropMalformed    Drop = iota // truncated, of an unknown type, or with a body that does not parse
	DropOversized                // over the datagram limit, coming in or going out
	DropUnknown                  // for a connection or handshake that this end does not have
	DropForged                   // failed authentication
	DropReplayed                 // seen before, or older than the replay window
	DropBadToken                 // a hello whose token no key opens
	DropRateLimited              // a hello over the token's or the gate's allowance
	DropOtherVersion             // a hello in another protocol version
	DropUnverified               // not sent, because the peer has not proved any address yet
	DropNoRandomness             // the gate's random source failed or repeated itself
	DropUndecided                // a hello that Admit could not decide on yet
	dropCauses

	// kept is what a check returns for a datagram that passes it.
	kept = dropCauses
)

// String returns a name that is fit for a metric's label.
func (d Drop) String() string {
	if d >= dropCauses {
		return fmt.Sprintf("drop_%d", uint8(d))
	}
	return [dropCauses]string{
		"malformed", "oversized", "unknown_connection", "forged", "replayed", "bad_token",
		"rate_limited", "other_version", "unverified_address", "no_randomness", "undecided",
	}[d]
}

// Drops counts discarded datagrams. It is indexed by [Drop].
type Drops [dropCauses]uint64

// Total returns the sum over all causes.
func (d Drops) Total() uint64 {
	var total uint64
	for _, n := range d {
		total += n
	}
	return total
}

type dropCounters [dropCauses]atomic.Uint64

func (c *dropCounters) count(cause Drop) { c[cause].Add(1) }

func (c *dropCounters) load() Drops {
	var d Drops
	for i := range c {
		d[i] = c[i].Load()
	}
	return d
}
