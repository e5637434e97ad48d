package load

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/benchmark/cputime"
	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/tick/congestion"
)

// Costs are what a server spent while it was measured.
type Costs struct {
	Seconds float64 `json:"duration_s"`
	Ticks   int     `json:"ticks"`
	// TickMS is on the wall clock, up to the last sealed packet.
	TickMS measure.Summary `json:"tick_ms"`
	// MissedTickShare counts the ticks that began a whole period late, and those given up after a stall.
	MissedTickShare float64 `json:"missed_tick_share"`
	CPUShare        float64 `json:"server_cpu_share"`
	// RSSBytes is the peak since the process began.
	RSSBytes uint64 `json:"server_rss_bytes"`

	// These are the mean CPU times of a tick, of sending its packets, and of the floor for as many packets.
	TickCPUMS     float64 `json:"tick_cpu_ms"`
	SendCPUMS     float64 `json:"send_cpu_ms"`
	FloorCPUMS    float64 `json:"floor_cpu_ms"`
	CostOverFloor float64 `json:"cost_over_floor"`
	// ProcessOverFloor adds all else that the server does: receiving, opening, waking, collecting garbage.
	ProcessOverFloor float64 `json:"process_over_floor"`

	// DownBytesPerS is the mean for a player, with IP and UDP headers.
	DownBytesPerS float64 `json:"down_bytes_per_s"`
}

// A Meter watches the ticks of a server's sessions.
type Meter struct {
	players int
	// floorEvery is about the time between a session's snapshots, so the floor's caches go as cold as a session's
	// do. It is not quite that time, so that the floor meets every moment of it.
	floorEvery time.Duration

	mu       sync.Mutex
	sessions map[string]*watched
	// tally is nil outside a measurement.
	tally *tally
	// sizes are those of the datagrams of the latest tick that sent any. Those between snapshots send none.
	sizes []int
}

type watched struct {
	// began and sealed are the thread's clock when this tick began, and before it sent.
	began, sealed time.Duration
	// due is when the last tick should have begun, and late whether it missed that by a period.
	due  time.Time
	late bool
}

type tally struct {
	tickMS           measure.Series
	late, givenUp    int
	packets, bytes   int
	tick, send       time.Duration
	floorPackets     int
	floor, floorPlus time.Duration
}

// NewMeter returns a meter for sessions of that many players each, with that time between snapshots.
func NewMeter(players int, interval time.Duration) *Meter {
	return &Meter{players: players, floorEvery: interval * 94 / 100, sessions: map[string]*watched{}}
}

// Attach plugs the meter into a server that has yet to start.
func (m *Meter) Attach(points *extension.Points) {
	points.BeforeTick, points.BeforeSend = m.beforeTick, m.beforeSend
	points.OnTick(m.afterSend)
}

// beforeTick keeps the session's goroutine on its thread until afterSend, so that one clock times it all.
func (m *Meter) beforeTick(name string) {
	runtime.LockOSThread()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sessions[name] == nil {
		m.sessions[name] = &watched{}
	}
	m.sessions[name].began = cputime.Thread()
}

func (m *Meter) beforeSend(name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sessions[name].sealed = cputime.Thread()
}

func (m *Meter) afterSend(t extension.Tick) {
	cpu, due := cputime.Thread(), time.Now().Add(-t.Send-t.Work-t.Late)
	runtime.UnlockOSThread()
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.sessions[t.Session]
	sizes := m.sizes[:0]
	for i := range t.Batch.Len() {
		_, datagram := t.Batch.At(i)
		sizes = append(sizes, len(datagram))
	}
	if len(sizes) > 0 {
		m.sizes = sizes
	}
	if m.tally != nil {
		m.tally.add(t, s.sealed-s.began, cpu-s.sealed, sizes)
		if s.late { // only after a late tick does a session move its deadlines on
			m.tally.givenUp += max(int(due.Sub(s.due).Round(t.Period)/t.Period)-1, 0)
		}
	}
	s.due, s.late = due, t.Late >= t.Period
}

func (y *tally) add(t extension.Tick, tick, send time.Duration, sizes []int) {
	y.tickMS.Add(milliseconds(t.Work))
	if t.Late >= t.Period {
		y.late++
	}
	y.tick, y.send, y.packets = y.tick+tick, y.send+send, y.packets+len(sizes)
	for _, size := range sizes {
		y.bytes += size + congestion.HeaderBytes
	}
}

// Measure counts until the context ends. All the while the floor repeats the latest tick's packets, so that a
// change in the machine's speed falls on both alike. What the floor costs is not charged to the server.
func (m *Meter) Measure(ctx context.Context) (Costs, error) {
	f, err := newFloor(m.players)
	if err != nil {
		return Costs{}, err
	}
	defer f.close()
	ticker := time.NewTicker(m.floorEvery)
	defer ticker.Stop()
	y, began, cpu := &tally{}, time.Now(), ProcessCPU()
	m.count(y)
	var sizes []int
	for ctx.Err() == nil {
		select {
		case <-ticker.C:
			sizes = m.latest(sizes[:0])
			bare, total := f.repeat(sizes)
			y.floor, y.floorPlus, y.floorPackets = y.floor+bare, y.floorPlus+total, y.floorPackets+len(sizes)
		case <-ctx.Done():
		}
	}
	sessions := m.count(nil)
	return y.costs(time.Since(began), ProcessCPU()-cpu-y.floorPlus, sessions*m.players), nil
}

// count has ticks go to y from now on, and returns the number of sessions.
func (m *Meter) count(y *tally) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tally = y
	return len(m.sessions)
}

func (m *Meter) latest(sizes []int) []int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return append(sizes, m.sizes...)
}

func (y *tally) costs(lasted, process time.Duration, players int) Costs {
	ticks := int(y.tickMS.Count())
	floor := time.Duration(float64(y.floor) * measure.Share(y.packets, y.floorPackets))
	perTick := func(d time.Duration) float64 { return milliseconds(d) / float64(max(ticks, 1)) }
	return Costs{
		Seconds: lasted.Seconds(), Ticks: ticks, TickMS: y.tickMS.Summary(),
		MissedTickShare: measure.Share(y.late+y.givenUp, ticks+y.givenUp),
		CPUShare:        measure.Share(process, lasted), RSSBytes: peakResident(),

		TickCPUMS: perTick(y.tick), SendCPUMS: perTick(y.send), FloorCPUMS: perTick(floor),
		CostOverFloor: measure.Share(y.tick+y.send, floor), ProcessOverFloor: measure.Share(process, floor),
		DownBytesPerS: measure.Share(y.bytes, players) / lasted.Seconds(),
	}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
