package inspector

import (
	"cmp"
	"slices"
	"time"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick"
	"github.com/retick/retick/internal/tick/serialize"
)

const (
	// tickBudget is the time that a whole tick should take at most.
	tickBudget  = 8 * time.Millisecond
	keptTicks   = 100
	keptSamples = 64
)

// meters hold a session's latest timings and itemized updates, as rings.
type meters struct {
	// systems names the laps, which are the same in every tick.
	systems []string
	spent   []time.Duration // for each tick, for each system
	ticks   int

	player  wire.PlayerID
	samples [keptSamples]serialize.Sample
	sampled int
}

func (m *meters) addLaps(laps []tick.Lap) {
	if len(laps) != len(m.systems) {
		m.systems, m.spent, m.ticks = make([]string, len(laps)), make([]time.Duration, keptTicks*len(laps)), 0
		for i, lap := range laps {
			m.systems[i] = lap.Name
		}
	}
	row := m.row(m.ticks)
	for i, lap := range laps {
		row[i] = lap.Spent
	}
	m.ticks++
}

func (m *meters) row(tick int) []time.Duration {
	return m.spent[tick%keptTicks*len(m.systems):][:len(m.systems)]
}

func (m *meters) addSample(s serialize.Sample) {
	m.samples[m.sampled%keptSamples] = s
	m.sampled++
}

func (m *meters) restartSamples(player wire.PlayerID) { m.player, m.sampled = player, 0 }

// set makes m a copy. The names are shared, since they are replaced and never changed.
func (m *meters) set(other *meters) {
	m.systems, m.spent, m.ticks = other.systems, append(m.spent[:0], other.spent...), other.ticks
	m.player, m.samples, m.sampled = other.player, other.samples, other.sampled
}

type timing struct {
	BudgetMS float64 `json:"budget_ms"`
	// TicksMS is the whole of each recent tick, oldest first.
	TicksMS []float64    `json:"ticks_ms"`
	Systems []systemTime `json:"systems"`
}

type systemTime struct {
	Name    string  `json:"name"`
	MeanMS  float64 `json:"mean_ms"`
	WorstMS float64 `json:"worst_ms"`
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// timing is nil for a session that has no clock.
func (m *meters) timing() *timing {
	if len(m.systems) == 0 {
		return nil
	}
	t, kept := &timing{BudgetMS: millis(tickBudget)}, min(m.ticks, keptTicks)
	for _, name := range m.systems {
		t.Systems = append(t.Systems, systemTime{Name: name})
	}
	for tick := m.ticks - kept; tick < m.ticks; tick++ {
		var total time.Duration
		for i, spent := range m.row(tick) {
			s := &t.Systems[i]
			s.MeanMS, s.WorstMS = s.MeanMS+millis(spent)/float64(kept), max(s.WorstMS, millis(spent))
			total += spent
		}
		t.TicksMS = append(t.TicksMS, millis(total))
	}
	return t
}

// traffic is what a client is sent, as the mean of some updates.
type traffic struct {
	// Player is whose they were, or zero if the players took turns.
	Player     wire.PlayerID `json:"player"`
	Updates    int           `json:"updates"`
	Components []cost        `json:"components"`
	Overheads  []cost        `json:"overheads"`
}

type cost struct {
	Name           string  `json:"name"`
	BytesPerSecond float64 `json:"bytes_per_second"`
}

func (m *meters) traffic(s *schema.Schema, rate history.Rate) *traffic {
	samples := m.samples[:min(m.sampled, keptSamples)]
	mean := func(name string, bits func(*serialize.Sample) int) cost {
		total := 0
		for i := range samples {
			total += bits(&samples[i])
		}
		return cost{name, float64(total) / 8 / float64(max(len(samples), 1)) * float64(rate.Hz) / float64(rate.Every)}
	}
	t := &traffic{Player: m.player, Updates: len(samples), Components: []cost{}, Overheads: []cost{
		mean("entity identity", func(s *serialize.Sample) int { return s.Identity }),
		mean("indexes, code tables", func(s *serialize.Sample) int { return s.Lists }),
		mean("head, prediction", func(s *serialize.Sample) int { return s.Head }),
		mean("events", func(s *serialize.Sample) int { return s.Reliable }),
		mean("seal, UDP, IP", func(s *serialize.Sample) int { return s.Envelope }),
	}}
	for i, component := range s.Components {
		t.Components = append(t.Components, mean(component.Name, func(s *serialize.Sample) int { return s.Components[i] }))
	}
	slices.SortStableFunc(t.Components, func(a, b cost) int { return cmp.Compare(b.BytesPerSecond, a.BytesPerSecond) })
	return t
}
