package history

import "time"

// A Tick numbers one advance of the simulation. It has 64 bits everywhere but on the wire, so that no
// comparison has to think about wrapping.
type Tick int64

// An Instant is a time on the tick line, in 1,024ths of a tick.
type Instant int64

// PerTick is the number of instants in a tick.
const PerTick Instant = 1 << instantBits

const instantBits = 10

// Instant is the moment of the tick's state.
func (t Tick) Instant() Instant { return Instant(t) << instantBits }

// Tick is the last tick at or before the instant.
func (i Instant) Tick() Tick { return Tick(i >> instantBits) }

// Expand returns the number nearest to near whose low 32 bits are low.
func Expand[N ~int64](low uint32, near N) N { return near + N(int32(low-uint32(near))) }

// A Rate is how often a session ticks and sends. Every window is derived from it, in time, so that
// the engine behaves alike from 1 to 128 Hz.
type Rate struct {
	// Hz is the number of ticks in a second.
	Hz int
	// Every is the number of ticks between snapshots.
	Every int
}

// MaxHz is the highest tick rate.
const MaxHz = 128

// Valid reports whether the engine runs at this rate: at least one snapshot a second.
func (r Rate) Valid() bool { return r.Hz >= 1 && r.Hz <= MaxHz && r.Every >= 1 && r.Every <= r.Hz }

// Dt is the length of a tick in seconds.
func (r Rate) Dt() float32 { return 1 / float32(r.Hz) }

// Period is the length of a tick. Use Time for many, since a period may not be whole nanoseconds.
func (r Rate) Period() time.Duration { return r.Time(1) }

// Interval is the time between snapshots.
func (r Rate) Interval() time.Duration { return r.Time(Tick(r.Every)) }

// Time is the length of n ticks.
func (r Rate) Time(n Tick) time.Duration {
	hz := Tick(r.Hz)
	return time.Duration(n/hz)*time.Second + time.Duration(n%hz)*time.Second/time.Duration(hz)
}

// Duration is the length of n instants.
func (r Rate) Duration(n Instant) time.Duration {
	return r.Time(n.Tick()) + r.Time(Tick(n&(PerTick-1)))>>instantBits
}

// Instants is the number of whole instants in d.
func (r Rate) Instants(d time.Duration) Instant {
	perSecond := time.Duration(r.Hz) << instantBits
	return Instant(d/time.Second*perSecond + d%time.Second*perSecond/time.Second)
}

// Seconds is the length of n instants.
func (r Rate) Seconds(n Instant) float32 { return float32(n) / float32(r.Hz<<instantBits) }

// Ticks is the number of ticks that cover d.
func (r Rate) Ticks(d time.Duration) Tick { return (r.Instants(d) + PerTick - 1).Tick() }

// Baselines is how long a state is kept, as a baseline and for rewinding.
func (r Rate) Baselines() Tick { return max(32, r.Ticks(1600*time.Millisecond), Tick(8*r.Every)) }

// Redundancy is how many inputs a packet repeats, and so how far a player can fall behind and catch up.
func (r Rate) Redundancy() int { return max(8, int(r.Ticks(400*time.Millisecond))) }

// Reckoning is how far past its last known state an entity is carried, and the longest gap between
// snapshots that is drawn across. However rare snapshots are, that covers the loss of one.
func (r Rate) Reckoning() Instant {
	return max(r.Instants(500*time.Millisecond), Tick(2*r.Every).Instant())
}

// MaxViewDelay is the most that a client draws behind a snapshot's expected arrival. At high rates
// it leaves room for jitter, which does not shrink with the interval.
func (r Rate) MaxViewDelay() time.Duration {
	return 2*r.Interval() + max(r.Interval(), 50*time.Millisecond)
}

// Silence is how long the other side may say nothing before it counts as disconnected.
func (r Rate) Silence() time.Duration { return max(2*time.Second, 4*r.Interval()) }
