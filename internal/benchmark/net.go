package benchmark

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/benchmark/cputime"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/tick/congestion"
	"github.com/retick/retick/internal/tick/lockstep"
	"github.com/retick/retick/internal/transport/netsim"
)

// NetConfig describes a run of Net.
type NetConfig struct {
	Workload
	// Session may set the rate, the parameters and the rewind limits.
	Session session.Config
	Link    netsim.Config
	// Duration includes the warm-up.
	Duration time.Duration
	FPS      int
	Switches replica.Switches
	// Record, if set, gets a recording of the run, without the drain at its end.
	Record io.Writer
}

// NetReport is the result of Net.
type NetReport struct {
	Players           int             `json:"players"`
	DownBytesPerS     float64         `json:"down_bytes_per_s"`
	UpBytesPerS       float64         `json:"up_bytes_per_s"`
	DatagramBytes     measure.Summary `json:"datagram_bytes"`
	DeferredShare     float64         `json:"deferred_share"`
	RelevantPerClient float64         `json:"relevant_per_client"`
	MeanSpeed         float64         `json:"mean_speed_mps"`
	QueueReport

	InputsSent         int             `json:"inputs_sent"`
	InputsLost         int             `json:"inputs_lost"`
	InputsAppliedTwice int             `json:"inputs_applied_twice"`
	HeldShare          float64         `json:"held_share"`
	InputQueueMS       measure.Summary `json:"input_queue_ms"`
	ViewDelayMS        measure.Summary `json:"view_delay_ms"`

	Corrections uint64 `json:"corrections"`
	// CorrectionsUnexplained is nil with shared prediction, where another player's input can explain any.
	CorrectionsUnexplained *uint64         `json:"corrections_unexplained"`
	RemoteError            measure.Summary `json:"remote_error_m"`
	ArtifactShare          float64         `json:"artifact_share"`
	UnevenStepShare        float64         `json:"uneven_step_share"`
	ExtrapolatedShare      float64         `json:"extrapolated_share"`
	MissingShare           float64         `json:"missing_share"`

	PredictedPerClient float64         `json:"predicted_per_client"`
	MispredictedShare  float64         `json:"mispredicted_share"`
	Correction         measure.Summary `json:"correction_m"`
	DrawnJump          measure.Summary `json:"drawn_jump_m"`
	PredictedError     measure.Summary `json:"predicted_error_m"`
	RollbackTicks      measure.Summary `json:"rollback_ticks"`
	InputDelayMS       measure.Summary `json:"input_delay_ms"`
	ClientFrameMS      measure.Summary `json:"client_frame_ms"`

	// These are zero but in the input-only mode. Findings explains the desyncs.
	StalledShare float64  `json:"stalled_share"`
	Desyncs      uint64   `json:"desyncs"`
	Findings     []string `json:"-"`
	// Ended is set if the game ended during the run.
	Ended bool `json:"-"`

	EventsSent       int `json:"events_sent"`
	EventsLost       int `json:"events_lost"`
	EventsDuplicated int `json:"events_duplicated"`
	EventsOutOfOrder int `json:"events_out_of_order"`

	ChecksumMismatches uint64 `json:"checksum_mismatches"`
	FullSnapshots      uint64 `json:"full_snapshots"`
	Reconnects         uint64 `json:"reconnects"`
	ConnectedAtEnd     int    `json:"connected_at_end"`

	ShotsFired    int           `json:"shots_fired"`
	ShotsScored   int           `json:"shots_scored"`
	ShotsUnscored UnscoredShots `json:"shots_unscored"`
	// Shots is the older name of ShotsScored.
	Shots                      int     `json:"shots"`
	ShotsClamped               int     `json:"shots_clamped"`
	HitAgreement               float64 `json:"hit_agreement"`
	HitsConfirmed              float64 `json:"hits_confirmed"`
	HitsConfirmedWithoutRewind float64 `json:"hits_confirmed_without_rewind"`
	HitsApplied                float64 `json:"hits_applied"`
}

const (
	// NetWarmUp is the start of a run that is not measured. The handshakes are in it.
	NetWarmUp = 2 * time.Second
	// After the measured time the run goes on until what was sent has arrived, within these bounds.
	minDrain = time.Second
	maxDrain = 20 * time.Second
)

// netMeter watches a run from outside: the server's turns and true positions, and the clients' frames.
type netMeter struct {
	sim  *sim.Sim
	game *game.Game
	// on is set during the measured time.
	on        bool
	watchers  []*watcher
	byPlayer  map[wire.PlayerID]*watcher
	byAccount map[string]*watcher

	truth      truth
	frames     frameMeter
	inputs     inputMeter
	shots      shotMeter
	prediction predictionMeter
	queue      QueueMeter

	bytes, relevance, frameTimes measure.Series
	before                       session.Stats
	words                        []int32
	findings                     []string
}

// A watcher is the meter's notes on one client.
type watcher struct {
	*sim.Client
	before  replica.Stats
	inputs  inputLedger
	events  eventLedger
	cues    cueLedger
	picture pictureLedger
	sighted sightings
	scenes  scenes
}

// Net plays a match on a virtual clock and measures what its players would see. The same settings give
// the same report, but for ClientFrameMS.
func Net(ctx context.Context, config NetConfig) (*NetReport, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	s, err := config.start(config.Session)
	if err != nil {
		return nil, err
	}
	recorder, err := config.record(s)
	if err != nil {
		return nil, err
	}
	m := &netMeter{sim: s, game: s.Session.Game(), byPlayer: map[wire.PlayerID]*watcher{}, byAccount: map[string]*watcher{}}
	for range config.Players {
		c, err := config.join(s, sim.ClientConfig{Config: replica.Config{Switches: config.Switches}, Link: config.Link, FPS: config.FPS})
		if err != nil {
			return nil, err
		}
		m.watch(c)
		c.Link.Narrowed().OnQueue = m.observeQueue
	}
	s.AroundTick, s.OnSend = m.aroundTick, m.onSend
	if turns := s.Session.Pipeline().Lockstep; turns != nil {
		turns.OnDesync = func(d lockstep.Desync) { m.findings = append(m.findings, d.String()) }
	}

	s.Run(NetWarmUp)
	m.begin()
	for s.Now() < config.Duration {
		s.Run(min(config.Duration-s.Now(), 250*time.Millisecond))
		if err := config.advance(ctx, float64(s.Now())/float64(config.Duration)); err != nil {
			return nil, err
		}
	}
	r := m.end(config.Duration - NetWarmUp)
	_, r.Ended = s.Session.Result()
	if s.Session.Record(nil); recorder != nil {
		if err := recorder.Close(); err != nil {
			return nil, fmt.Errorf("recording: %w", err)
		}
	}
	for s.Run(minDrain); !m.drained() && s.Now() < config.Duration+maxDrain; {
		s.Run(minDrain / 4)
	}
	m.settle(r)
	return r, nil
}

// record starts the recording, or returns nil if none is wanted.
func (c *NetConfig) record(s *sim.Sim) (*recording.Writer, error) {
	if c.Record == nil {
		return nil, nil
	}
	header := recording.HeaderOf("bench", s.Session.Config().Version, s.Session.Game())
	header.Props = c.Props
	recorder, err := recording.NewWriter(c.Record, header)
	if err != nil {
		return nil, fmt.Errorf("recording: %w", err)
	}
	s.Session.Record(recorder)
	return recorder, nil
}

func (m *netMeter) watch(c *sim.Client) {
	w := &watcher{Client: c, cues: cueLedger{leeway: int(m.game.Terms().Rate.Ticks(time.Second))}}
	m.watchers, m.byAccount[c.Account] = append(m.watchers, w), w
	var before replica.Status
	var began time.Duration
	c.BeforeFrame = func() {
		w.scenes.capture(c.Core)
		before, began = c.Status(), cputime.Thread()
	}
	c.AfterFrame = func() {
		// In any other frame the simulator also lets the server answer handshakes.
		if m.on && before == replica.Playing {
			m.frameTimes.Add(milliseconds(cputime.Thread() - began))
		}
		// Cues of the frame in which play begins are listed again in the next, which is the first that a program sees.
		if before != replica.Connecting {
			w.cues.receive(c.Core, m.on)
		}
		if c.Player() != 0 {
			m.afterFrame(w)
		}
	}
}

func (m *netMeter) observeQueue(wait time.Duration, dropped bool) {
	if m.on {
		m.queue.Add(wait, dropped)
	}
}

func (m *netMeter) afterFrame(w *watcher) {
	w.events.receive(w.Core)
	w.sighted.noteAhead(w.Core, &m.truth, m.sim.Now())
	if m.on {
		w.inputs.note(w.Core)
		m.frames.measure(w, &m.truth, m.sim.Now())
		m.prediction.measure(w.Core)
		m.shots.fire(w)
		w.picture.check(w.Core)
	}
}

func (m *netMeter) aroundTick(tick func()) {
	tick()
	for _, change := range m.sim.Session.Turn().Changes {
		if change.Kind == game.Join {
			m.byPlayer[change.Player] = m.byAccount[m.sim.Session.Account(change.Account)]
		}
	}
	m.truth.record(m.game, m.on)
	m.prediction.score(m.game, &m.truth)
	m.inputs.measure(m)
	m.noteEvents()
	m.notePictures()
	m.shots.register(m.game)
	if m.on {
		m.relevance.Add(relevant(m.sim.Session))
	}
}

func (m *netMeter) onSend(_ *sim.Client, datagram []byte) {
	if m.on {
		m.bytes.Add(float64(len(datagram)))
	}
}

func (m *netMeter) begin() {
	m.on, m.before = true, m.sim.Session.Status().Stats
	for _, w := range m.watchers {
		w.before, w.inputs.after, w.inputs.until = w.Stats(), w.Inputs(), w.Inputs()
	}
}

// end closes the measured time, and reports what needs no draining.
func (m *netMeter) end(measured time.Duration) *NetReport {
	m.on = false
	after, perPlayerSecond := m.sim.Session.Status().Stats, 1/(measured.Seconds()*float64(len(m.watchers)))
	r := &NetReport{
		Players:       len(m.watchers),
		DownBytesPerS: (m.bytes.Sum() + float64(m.bytes.Count()*congestion.HeaderBytes)) * perPlayerSecond,
		DatagramBytes: m.bytes.Summary(), DeferredShare: measure.Share(after.Deferred-m.before.Deferred, after.Due-m.before.Due),
		RelevantPerClient: m.relevance.Summary().Mean, MeanSpeed: m.truth.speeds.Summary().Mean, ClientFrameMS: m.frameTimes.Summary(),
	}
	r.QueueReport = m.queue.Report()
	var unexplained uint64
	var pairs, missing int
	for _, w := range m.watchers {
		now := w.Stats()
		r.UpBytesPerS += float64(now.BytesUp-w.before.BytesUp+(now.PacketsUp-w.before.PacketsUp)*congestion.HeaderBytes) * perPlayerSecond
		r.Corrections += now.Corrections - w.before.Corrections
		unexplained += now.UnexplainedCorrections - w.before.UnexplainedCorrections
		r.FullSnapshots += now.FullSnapshots - w.before.FullSnapshots
		pairs, missing = pairs+w.picture.pairs, missing+w.picture.missing
	}
	r.MissingShare = measure.Share(missing, pairs)
	if !m.game.Rules().Rollback.On {
		r.CorrectionsUnexplained = &unexplained
	}
	m.frames.report(r)
	return r
}

func (m *netMeter) drained() bool {
	for _, w := range m.watchers {
		if w.Status() != replica.Closed && (w.Status() != replica.Playing || w.events.missing > 0 || !w.cues.balanced() || w.inputs.newest < w.inputs.until) {
			return false
		}
	}
	return true
}

// settle reports the rest. Mismatches and reconnects count over the whole run, the warm-up too.
func (m *netMeter) settle(r *NetReport) {
	for _, w := range m.watchers {
		stats := w.Stats()
		r.ChecksumMismatches += stats.ChecksumMismatches
		r.Reconnects += stats.Reconnects
		w.inputs.report(r)
		w.events.report(r)
		w.cues.report(r)
	}
	if m.game.Rules().Lockstep.On {
		r.Desyncs, r.Findings = r.ChecksumMismatches, m.findings
	}
	r.HeldShare, r.InputQueueMS = measure.Share(m.inputs.held, m.inputs.pairs), m.inputs.queue.Summary()
	r.ConnectedAtEnd = playing(m.sim)
	m.shots.report(r, m.byPlayer)
	m.prediction.report(r)
}
