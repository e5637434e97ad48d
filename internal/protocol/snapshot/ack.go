package snapshot

import "github.com/retick/retick/internal/state/history"

// AckBits is the number of earlier snapshots that an acknowledgement covers.
const AckBits = 16

// An Ack names the newest snapshot that a client has, and in bit i of Earlier the i+1'th before it.
type Ack struct {
	Tick    history.Tick
	Earlier uint16
}

// Has reports whether the acknowledgement covers the snapshot of a tick.
func (a Ack) Has(tick history.Tick, rate history.Rate) bool {
	back := (a.Tick - tick) / history.Tick(rate.Every)
	return tick == a.Tick || back >= 1 && back <= AckBits && a.Earlier>>uint(back-1)&1 != 0
}

// With returns the acknowledgement once a newer snapshot has come.
func (a Ack) With(tick history.Tick, rate history.Rate) Ack {
	ahead := uint(min((tick-a.Tick)/history.Tick(rate.Every), AckBits+1))
	return Ack{Tick: tick, Earlier: uint16((uint32(a.Earlier)<<1 | 1) << ahead >> 1)}
}
