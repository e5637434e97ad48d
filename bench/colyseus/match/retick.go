//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/server"
)

const (
	// serveVariable makes this program the server, for the number of players that it holds.
	serveVariable = "RETICK_MATCH_SERVE"
	frame         = time.Second / 60
	// joinEvery keeps the crowd within the server's allowance of handshakes.
	joinEvery  = 10 * time.Millisecond
	udpHeaders = 20 + 8 // IPv4 and UDP
)

var retick = side{name: "retick", join: joinRetick, server: func(players int) *exec.Cmd {
	command := exec.Command("/proc/self/exe")
	command.Env = append(os.Environ(), fmt.Sprint(serveVariable, "=", players))
	return command
}}

func serve(players int) error {
	slog.SetLogLoggerLevel(slog.LevelWarn)
	s, err := server.Start(server.Config{Setup: setup, Listen: "127.0.0.1:0", HTTP: "127.0.0.1:0", TickRate: tickRate, MaxPlayers: players})
	if err != nil {
		return err
	}
	_ = json.NewEncoder(os.Stdout).Encode(s.URL()) // if the parent cannot hear, the input has ended too
	_, _ = io.Copy(io.Discard, os.Stdin)
	return s.Close()
}

type retickCrowd struct {
	url     string
	players []player
	stop    context.CancelFunc
	running sync.WaitGroup
}

type player struct {
	mu     sync.Mutex
	client *client.Client
	// seen and snapshots are as of the last look.
	seen      map[ecs.Entity]geom.Vec2
	snapshots uint64
}

func joinRetick(url string, players int) (crowd, error) {
	ctx, stop := context.WithCancel(context.Background())
	c := &retickCrowd{url: url, players: make([]player, players), stop: stop}
	joins := make(chan error, players)
	for n := range c.players {
		time.Sleep(joinEvery)
		c.running.Go(func() {
			p := &c.players[n]
			err := p.join(ctx, url)
			if joins <- err; err == nil {
				p.run(ctx, float64(n)/float64(players))
			}
		})
	}
	for range players {
		if err := <-joins; err != nil {
			c.close()
			return nil, fmt.Errorf("a player could not join: %w", err)
		}
	}
	return c, nil
}

func (p *player) join(ctx context.Context, url string) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	p.seen = map[ecs.Entity]geom.Vec2{}
	p.client, err = client.Dial(ctx, url, client.Config{Setup: setup})
	return err
}

// run draws frames until the context ends. The phase, from 0 to 1, gives each player its own moment in a
// frame and its own heading.
func (p *player) run(ctx context.Context, phase float64) {
	defer func() { _ = p.client.Close() }()
	time.Sleep(time.Until(time.Now().Truncate(frame).Add(frame + time.Duration(phase*float64(frame)))))
	frames := time.NewTicker(frame)
	defer frames.Stop()
	for began := time.Now(); ctx.Err() == nil; <-frames.C {
		p.mu.Lock()
		client.SetInput(p.client, input{Heading: geom.Radians(float32(2*math.Pi*phase + time.Since(began).Seconds()))})
		p.client.Update()
		p.mu.Unlock()
	}
}

func (c *retickCrowd) look() (sight, error) {
	all := sight{Moving: len(c.players)}
	for n := range c.players {
		all.add(c.players[n].look())
	}
	return all, nil
}

func (p *player) look() (s sight) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.client.Status() == client.Playing {
		s.Connected = 1
	}
	snapshots := p.client.Stats().Snapshots
	s.Updates, p.snapshots = int(snapshots-p.snapshots), snapshots
	for e, r := range ecs.NewView[runner](p.client.World()).All() {
		if was, known := p.seen[e]; known {
			metres := float64(was.Distance(r.Body.At))
			if s.Metres += metres; metres >= 1 {
				s.Moving++
			}
		}
		p.seen[e] = r.Body.At
	}
	return s
}

func (c *retickCrowd) traffic() (t traffic, err error) {
	for n := range c.players {
		p := &c.players[n]
		p.mu.Lock()
		stats := p.client.Stats()
		p.mu.Unlock()
		t.down.add(float64(stats.BytesDown), float64(stats.PacketsDown), udpHeaders)
		t.up.add(float64(stats.BytesUp), float64(stats.PacketsUp), udpHeaders)
	}
	t.due, t.deferred, err = c.entityUpdates()
	return t, err
}

func (c *retickCrowd) entityUpdates() (due, deferred float64, err error) {
	response, err := http.Get(c.url + "/metrics")
	if err != nil {
		return 0, 0, err
	}
	defer func() { _ = response.Body.Close() }()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		// A line of another metric changes nothing.
		_, _ = fmt.Sscanf(lines.Text(), "retick_due_total %g", &due)
		_, _ = fmt.Sscanf(lines.Text(), "retick_deferred_total %g", &deferred)
	}
	if due == 0 {
		return 0, 0, fmt.Errorf("%s/metrics counts no entity updates", c.url)
	}
	return due, deferred, nil
}

func (c *retickCrowd) close() {
	c.stop()
	c.running.Wait()
}
