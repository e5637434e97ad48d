package cli

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/replica/dial"
	"github.com/retick/retick/netsys"
)

// A trial is one measured run of bots. It begins when the last has joined.
type trial struct {
	meters       []*botMeter
	joined, gone atomic.Int64
	// start may be read once begun is closed.
	start time.Time
	begun chan struct{}
	// clock is the live session's time, as the players know it, less the time since epoch.
	clock atomic.Int64
	epoch time.Time
}

func newTrial(players, spectators int) *trial {
	t := &trial{begun: make(chan struct{}), epoch: time.Now()}
	for i := range players + spectators {
		t.meters = append(t.meters, &botMeter{trial: t, spectator: i >= players})
	}
	return t
}

func (t *trial) join() {
	if t.joined.Add(1) == int64(len(t.meters)) {
		t.start = time.Now()
		close(t.begun)
	}
}

func (t *trial) hasBegun() bool {
	select {
	case <-t.begun:
		return true
	default:
		return false
	}
}

// failure is an error unless every bot was connected at the end.
func (t *trial) failure() error {
	missing, cause := 0, errors.New("no updates were arriving")
	for _, m := range t.meters {
		if !m.connected() {
			missing++
		}
		if m.err != nil {
			cause = m.err
		}
	}
	return notConnected(missing, len(t.meters), cause)
}

func notConnected(missing, bots int, cause error) error {
	if missing == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d bots were not connected at the end: %w", missing, bots, cause)
}

// A botMeter measures one bot. It belongs to the bot's goroutine until that has ended.
type botMeter struct {
	trial             *trial
	spectator         bool
	joined, measuring bool
	// first and last are the client's figures when the trial began and in the latest frame.
	first, last client.Stats
	status      client.Status
	err         error
	// joinedAs is the player that the bot first was, and playsAs the one that it is now.
	joinedAs, playsAs netsys.PlayerID

	// delayMS is a player's view delay, or how far a spectator's picture is behind the live session.
	delayMS, datagramBytes measure.Series
	updatesSent            uint64
	queue                  benchmark.QueueMeter
}

func (m *botMeter) connected() bool { return m.err == nil && m.status == client.Playing }

func (m *botMeter) observe(d dial.Datagram) {
	if !m.measuring {
		return
	}
	m.datagramBytes.Add(float64(d.Size))
	if d.Update {
		m.updatesSent++
	}
}

func (m *botMeter) observeQueue(wait time.Duration, dropped bool) {
	if m.measuring {
		m.queue.Add(wait, dropped)
	}
}

// frame is called after each of the bot's frames.
func (m *botMeter) frame(conn *dial.Conn) {
	player := (*client.Client)(conn.Client)
	m.last, m.status = player.Stats(), player.Status()
	if !m.spectator && m.status == client.Playing {
		m.joinedAs, m.playsAs = cmp.Or(m.joinedAs, player.Player()), player.Player()
		m.trial.clock.Store(int64(player.ServerTime() - time.Since(m.trial.epoch)))
	}
	if !m.joined {
		m.joined = true
		m.trial.join()
	}
	if !m.measuring {
		m.first = m.last
		if m.measuring = m.trial.hasBegun(); m.measuring {
			conn.ScheduleOutages(m.trial.start)
		}
	}
	if m.measuring && m.status == client.Playing {
		delay := m.last.ViewDelay
		if m.spectator {
			delay = time.Duration(m.trial.clock.Load()) + time.Since(m.trial.epoch) - player.ViewTime()
		}
		m.delayMS.Add(float64(delay) / float64(time.Millisecond))
	}
}
