package agones

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/retick/retick/internal/cluster/agones/agonestest"
	"github.com/retick/retick/internal/cluster/extension"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type gameServer = agonestest.GameServer

// A rig is an agent between a sidecar and a server that is only a list of sessions.
type rig struct {
	*agonestest.Sidecar
	extension.Host
	agent  *Agent
	points extension.Points

	mu       sync.Mutex
	sessions []extension.Session
}

func testConfig(port string) Config {
	return Config{Port: port, Idle: time.Hour, Logger: slog.New(slog.DiscardHandler), pulse: 2 * time.Millisecond}
}

func start(t *testing.T, idle time.Duration, prepare func(*gameServer)) *rig {
	r := &rig{Sidecar: agonestest.Start(t)}
	if prepare != nil {
		r.Change(prepare)
	}
	config := testConfig(r.Port)
	config.Idle = cmp.Or(idle, config.Idle)
	var err error
	r.agent, err = Connect(t.Context(), config)
	require.NoError(t, err)
	assert.Zero(t, r.Calls("/ready")+r.Calls("/health"), "not before the server runs")
	r.run(mainWith(0))
	r.agent.Plug(&r.points)
	r.points.Started(r)
	t.Cleanup(func() { r.agent.Close(t.Context()) })
	return r
}

func mainWith(players int) extension.Session {
	return extension.Session{Name: extension.Main, Tick: 1, Players: players}
}

func (r *rig) run(sessions ...extension.Session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sessions = sessions
}

func (r *rig) Load(string) extension.Load {
	r.mu.Lock()
	defer r.mu.Unlock()
	return extension.Load{Sessions: r.sessions}
}

// settle waits until the agent has looked at least that many more times.
func (r *rig) settle(pulses int) {
	before := r.Calls("/gameserver")
	r.Until("the agent has looked again", func(g *gameServer) bool { return g.Calls["/gameserver"] > before+pulses+1 })
}

func (r *rig) finished() bool {
	r.settle(2)
	select {
	case <-r.agent.Finished():
		return true
	default:
		return false
	}
}

func (r *rig) reaches(state string, players int64) {
	r.Until(state, func(g *gameServer) bool { return g.State == state && g.Players == players })
}

func TestAServerIsReadyThenAllocatedThenFinished(t *testing.T) {
	r := start(t, 0, nil)
	r.reaches("Ready", 0)
	r.points.Ended(extension.Main)
	assert.False(t, r.finished(), "a main that nobody played is no match")
	assert.Equal(t, extension.Public{UDP: "node-1.invalid:7003", WebTransport: "node-1.invalid:7002", URL: "http://node-1.invalid:7001"}, r.agent.Public())

	r.run(mainWith(1), extension.Session{Name: "cup", Tick: 1, Players: 2})
	r.reaches("Allocated", 3)
	r.run(mainWith(1))
	r.points.Ended("cup")
	r.reaches("Allocated", 1)
	assert.False(t, r.finished(), "someone still plays")
	r.run(mainWith(0), extension.Session{Name: "final", Spectators: 1, Relayed: true})
	assert.False(t, r.finished(), "someone still watches")
	r.run(mainWith(0))
	assert.True(t, r.finished())
	assert.Equal(t, 1, r.Calls("/ready"))
	assert.Zero(t, r.Calls("/shutdown"), "not before the server has stopped")
	r.agent.Close(t.Context())
	r.reaches("Shutdown", 0)
}

func TestTheEndOfAMainThatWasPlayedFinishesTheServer(t *testing.T) {
	r := start(t, 0, nil)
	r.run(mainWith(2))
	r.reaches("Allocated", 2)
	r.run(mainWith(0))
	assert.False(t, r.finished())
	r.points.Ended(extension.Main)
	assert.True(t, r.finished())
}

func TestAnAllocatedServerThatNobodyComesToFinishes(t *testing.T) {
	r := start(t, time.Nanosecond, nil)
	r.reaches("Ready", 0)
	assert.False(t, r.finished(), "one that is only ready waits for ever")
	r.Change(func(g *gameServer) { g.State = "Allocated" })
	assert.True(t, r.finished())
	assert.Zero(t, r.Calls("/allocate"))
}

func TestAServerThatIsTakenAlreadyIsNotOfferedAgain(t *testing.T) {
	r := start(t, 0, func(g *gameServer) { g.State = "Allocated" })
	r.settle(2)
	assert.Zero(t, r.Calls("/ready"))
}

func TestAllocationIsRepeatedUntilItShows(t *testing.T) {
	r := start(t, 0, nil)
	r.reaches("Ready", 0)
	r.Change(func(g *gameServer) { g.Deaf = true })
	r.run(mainWith(1))
	r.Until("it is repeated", func(g *gameServer) bool { return g.Calls["/allocate"] >= 2 })
	r.Change(func(g *gameServer) { g.Deaf = false })
	r.reaches("Allocated", 1)
}

func TestTheCounterStaysWithinItsCapacityAndMayBeMissing(t *testing.T) {
	r := start(t, 0, func(g *gameServer) { g.Capacity = 0 })
	r.run(mainWith(9))
	r.reaches("Allocated", 0)
	r.Change(func(g *gameServer) { g.Capacity = 4 })
	r.reaches("Allocated", 4)
}

func TestASidecarThatIsLateOrGoesAwayIsWaitedFor(t *testing.T) {
	sidecar := agonestest.Start(t)
	sidecar.Change(func(g *gameServer) { g.Absent = true })
	_, err := Connect(t.Context(), testConfig(sidecar.Port))
	require.ErrorContains(t, err, "the Agones sidecar does not answer")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	before, connected := sidecar.Calls("/gameserver"), make(chan *Agent)
	go func() {
		config := testConfig(sidecar.Port)
		config.pulse *= 20
		agent, err := Connect(ctx, config)
		assert.NoError(t, err)
		connected <- agent
	}()
	sidecar.Until("it has been tried", func(g *gameServer) bool { return g.Calls["/gameserver"] > before+1 })
	sidecar.Change(func(g *gameServer) { g.Absent = false })
	(<-connected).Close(ctx)
	assert.Zero(t, sidecar.Calls("/shutdown"), "a server that never started is left to be restarted")

	r := start(t, 0, nil)
	r.Change(func(g *gameServer) { g.Absent = true })
	r.run(mainWith(5))
	r.settle(3)
	r.Change(func(g *gameServer) { g.Absent = false })
	r.reaches("Allocated", 5)
}

func TestHealthNeedsATickThatAdvances(t *testing.T) {
	stuck, starting := extension.Session{Name: "cup", Tick: 9, Players: 3, Silence: 3 * time.Second}, extension.Session{Name: "final"}
	assert.True(t, healthy([]extension.Session{mainWith(0), starting}))
	assert.True(t, healthy([]extension.Session{mainWith(1), stuck}), "the other match may finish")
	assert.False(t, healthy([]extension.Session{mainWith(0), stuck}))
	assert.False(t, healthy([]extension.Session{starting, {Name: "cup", Tick: 9, Relayed: true}}))
}

func TestAnyPortServesTheGameUnlessOneIsNamedDefault(t *testing.T) {
	var s status
	require.NoError(t, json.Unmarshal([]byte(`{"address": "::1", "ports": [{"name": "game", "port": 7}, {"name": "other", "port": 8}]}`), &s))
	assert.Equal(t, extension.Public{UDP: "[::1]:7"}, s.public(false))
}

func TestThePortNamedHTTPSIsPreferredAndNeverTakenForTheGame(t *testing.T) {
	var s status
	require.NoError(t, json.Unmarshal([]byte(`{"address": "node", "ports": [{"name": "https", "port": 7}, {"name": "http", "port": 8}, {"name": "game", "port": 9}]}`), &s))
	assert.Equal(t, extension.Public{UDP: "node:9", URL: "https://node:7"}, s.public(false))
}
