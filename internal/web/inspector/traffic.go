package inspector

import (
	"cmp"
	"slices"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/serialize"
)

const (
	keptSamples = 64
	// maxByteMeters is how many players can be chosen at once, over all pages.
	maxByteMeters = 32
)

// A byteMeter is a ring of one player's itemized updates, or with zero of everyone's in turn.
type byteMeter struct {
	player  wire.PlayerID
	samples [keptSamples]serialize.Sample
	sampled int
	// asked is when a page last wanted it.
	asked history.Tick
}

// byteMeters shares the one update that is itemized in each snapshot among the players that pages have chosen.
type byteMeters struct {
	sampler serialize.Sampler
	all     []*byteMeter
	// due is the meter that gets the next snapshot's sample, and fed says that it has got it.
	due *byteMeter
	fed bool
	// phase picks the meters in an order that has no period, since traffic often has one.
	phase uint32
}

func newByteMeters() *byteMeters {
	b := &byteMeters{}
	b.sampler.Keep = func(s serialize.Sample) {
		b.due.samples[b.due.sampled%keptSamples], b.fed = s, true
		b.due.sampled++
	}
	return b
}

// of returns a player's meter, and starts one if there is none.
func (b *byteMeters) of(player wire.PlayerID, now history.Tick) *byteMeter {
	if i := slices.IndexFunc(b.all, func(m *byteMeter) bool { return m.player == player }); i >= 0 {
		b.all[i].asked = now
		return b.all[i]
	}
	if len(b.all) == maxByteMeters {
		slices.SortFunc(b.all, func(x, y *byteMeter) int { return cmp.Compare(y.asked, x.asked) })
		b.all = b.all[:maxByteMeters-1]
	}
	m := &byteMeter{player: player, asked: now}
	if b.all = append(b.all, m); b.due == nil {
		b.due, b.sampler.Player = m, player
	}
	return m
}

// afterSnapshot passes the turn on, and drops the meters that no page has wanted since a tick.
func (b *byteMeters) afterSnapshot(since history.Tick) {
	if !b.fed {
		b.due.sampled = 0 // nothing is being sent, so the old samples no longer tell the truth
	}
	b.fed = false
	if b.all = slices.DeleteFunc(b.all, func(m *byteMeter) bool { return m.asked < since }); len(b.all) > 0 {
		const goldenRatio = 0x9e3779b9
		b.phase += goldenRatio
		b.due = b.all[uint64(b.phase)*uint64(len(b.all))>>32]
		b.sampler.Player = b.due.player
	}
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

func (m *byteMeter) traffic(s *schema.Schema, rate history.Rate, tail wire.TailParts) *traffic {
	samples := m.samples[:min(m.sampled, keptSamples)]
	mean := func(name string, bits func(*serialize.Sample) int) cost {
		total := 0
		for i := range samples {
			total += bits(&samples[i])
		}
		return cost{name, float64(total) / 8 / float64(max(len(samples), 1)) * float64(rate.Hz) / float64(rate.Every)}
	}
	lists, reliable := "indexes, code tables", "events"
	if tail.MaxBits() > 0 {
		lists = "indexes, tables, tail"
	}
	if tail.Events {
		reliable = "events, cues"
	}
	t := &traffic{Player: m.player, Updates: len(samples), Components: []cost{}, Overheads: []cost{
		mean("entity identity", func(s *serialize.Sample) int { return s.Identity }),
		mean(lists, func(s *serialize.Sample) int { return s.Lists }),
		mean("head, prediction", func(s *serialize.Sample) int { return s.Head }),
		mean(reliable, func(s *serialize.Sample) int { return s.Reliable }),
		mean("seal, UDP, IP", func(s *serialize.Sample) int { return s.Envelope }),
	}}
	if s.Bulky {
		t.Overheads = append(t.Overheads, mean("slices, maps", func(s *serialize.Sample) int { return s.Bulk }))
	}
	for i, component := range s.Components {
		t.Components = append(t.Components, mean(componentName(component), func(s *serialize.Sample) int { return s.Components[i] }))
	}
	slices.SortStableFunc(t.Components, func(a, b cost) int { return cmp.Compare(b.BytesPerSecond, a.BytesPerSecond) })
	return t
}
